"""Tables as booktabs LaTeX, in type of 8 or 9 points, for papers of one column or two."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from submissions.presenters.results import scopes
from submissions.presenters.results.latex_layout import (
    COLUMN_WIDTH,
    GAP,
    Float,
    Part,
    PrintedColumn,
    floats_for_narrow_page,
    floats_for_wide_page,
    printed_columns,
    width_of_part,
)
from submissions.presenters.results.latex_text import SMALLEST_TYPE, escape, escape_within, one_line, width_of
from submissions.presenters.results.sheets import Sheet

# LaTeX holds only so many floats at a time, so the page is cleared after this many.
TABLES_BETWEEN_CLEARS = 10
LONGEST_CAPTION = 2000
#: A table of more pages than this is not written a second time, for wide pages.
MOST_FLOATS_TWICE = 4

_OPENING = r"""% Compiles by itself, or \input it in a document that loads booktabs.
\makeatletter
\ifx\@nodocument\relax\def\resultsend{}\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\def\resultsend{\end{document}}
\begin{document}
\fi
\makeatother
% Sets a tabular in 9 or 8 points, as loosely as fits the line.
\providecommand{\resultstry}[3]{\ifdim\wd0>\linewidth\sbox0{\fontsize{#1}{#1}%
  \linespread{1.2}\selectfont\setlength{\tabcolsep}{#2}#3}\fi}
\providecommand{\resultsset}[1]{\sbox0{\hspace{2\linewidth}}\resultstry{9}{6pt}{#1}\resultstry{9}{3pt}{#1}%
  \resultstry{8}{3pt}{#1}\resultstry{8}{1.5pt}{#1}\usebox0\par\medskip}
\providecommand{\resultswrap}[3][t]{\parbox[#1]{#2}{\raggedright\strut#3\strut}}
\providecommand{\resultstick}{{\usefont{U}{msa}{m}{n}\symbol{88}}}
"""


def as_latex(sheets: Sequence[Sheet], label_prefix: str = "") -> str:
    """Return a file with these tables, which compiles by itself or inside a paper.

    A table's label is `tab:`, the prefix, and its file stem.
    """
    tables: list[str] = []
    for sheet in sheets:
        tables.extend(_tables(sheet, label_prefix))
    parts = [_OPENING]
    waiting = 0
    for table in tables:
        if waiting >= TABLES_BETWEEN_CLEARS:
            parts.append("\\clearpage\n")
            waiting = 0
        parts.append(table)
        waiting += table.count(r"\caption")
    if not tables:
        parts.append("No run was scored.\n")
    parts.append("\\resultsend\n")
    return "\n".join(parts)


def _tables(sheet: Sheet, label_prefix: str) -> list[str]:
    """Return the sheet's table environments.

    A table that a narrow page cuts up more than a wide one is written both ways, and LaTeX chooses by the paper.
    """
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]", lambda found: f"-{ord(found[0]):x}", label_prefix + sheet.file_stem)
    columns = printed_columns(sheet)
    narrow = floats_for_narrow_page(columns, sheet.key_columns)
    wide = floats_for_wide_page(columns)
    if wide is None or not _is_worth_writing(wide, narrow):
        return list(_environments(sheet, narrow, label))
    needed = math.ceil(width_of_part(wide[0][0].part))
    lines = [
        rf"\ifdim\textwidth>{needed}pt",
        *_environments(sheet, wide, label),
        r"\else % The same table, for a narrower page.",
        *_environments(sheet, narrow, label),
        "\\fi\n",
    ]
    return ["\n".join(lines)]


def _is_worth_writing(wide: Sequence[Float], narrow: Sequence[Float]) -> bool:
    """Whether the layout for a wide page has fewer cuts than the other, or more room for prose."""
    if len(wide) > MOST_FLOATS_TWICE:
        return False
    if len(wide) < sum(map(len, narrow)):
        return True
    columns = zip(wide[0][0].part, narrow[0][0].part, strict=False)
    return any(one.column.kind == "prose" and one.width > other.width for one, other in columns)


def _environments(sheet: Sheet, floats: Sequence[Float], label: str) -> Iterator[str]:
    """Yield a table environment for each float. If any is too wide for a column, all span a two-column page."""
    widest = max(width_of_part(tabular.part) for tabulars in floats for tabular in tabulars)
    environment = "table*" if widest > COLUMN_WIDTH else "table"
    for number, tabulars in enumerate(floats, 1):
        caption = sheet.caption
        own_label = label
        if number > 1:
            caption = scopes.caption(f"{sheet.title}, continued.", sheet.scope)
            own_label = f"{label}-part-{number}"
        lines = [
            rf"\begin{{{environment}}}[htbp]",
            r"\centering",
            rf"\caption{{{escape_within(one_line(caption, LONGEST_CAPTION), COLUMN_WIDTH)}}}",
            rf"\label{{{own_label}}}\smallskip",
            *(rf"\resultsset{{{_tabular(sheet, part, rows)}}}" for part, rows in tabulars),
            rf"\end{{{environment}}}",
            "",
        ]
        yield "\n".join(lines)


def _tabular(sheet: Sheet, part: Part, rows: range) -> str:
    """Return the tabular environment with these columns and rows of the sheet."""
    layout = "".join(_alignment(each) for each in part)
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule"]
    if any(each.column.group for each in part):
        lines.append(_line(_group_headings(part)))
    lines.append(_line([_heading(each.heading, each.width, _alignment(each)) for each in part]))
    lines.append(r"\midrule")
    for row in rows:
        if row == len(sheet.rows):  # The total.
            lines.append(r"\midrule")
        lines.append(_line([_cell(each, row) for each in part]))
    lines += [r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines)


def _alignment(printed: PrintedColumn) -> str:
    if printed.column.kind == "tick":
        return "c"
    return "r" if printed.column.is_number else "l"


def _group_headings(part: Part) -> list[str]:
    cells = []
    for group, grouped in groupby(part, key=lambda each: each.column.group):
        members = list(grouped)
        heading = _heading(one_line(group), width_of_part(members) - GAP, "c")
        cells.append(rf"\multicolumn{{{len(members)}}}{{c}}{{{heading}}}")
    return cells


def _heading(text: str, room: float, alignment: str) -> str:
    if width_of(text) <= room:
        return escape(text)
    command = {"l": "", "c": r"\centering ", "r": r"\raggedleft "}[alignment]
    return rf"\resultswrap[b]{{{_in_ems(room)}}}{{{command}{escape_within(text, room)}}}"


def _in_ems(width: float) -> str:
    """Return a width that grows with the type. An em of Computer Modern is a little more than its size."""
    return f"{width / SMALLEST_TYPE / 1.0625:.2f}em"


def _cell(printed: PrintedColumn, row: int) -> str:
    text = printed.texts[row]
    if printed.column.is_number or width_of(text) <= printed.width:
        return escape(text)
    return rf"\resultswrap{{{_in_ems(printed.width)}}}{{{escape_within(text, printed.width)}}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
