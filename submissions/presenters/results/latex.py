"""Tables as booktabs LaTeX, in type of 8 or 9 points, for papers of one column or two."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from submissions.presenters.results import scopes
from submissions.presenters.results.latex_layout import (
    COLUMN_WIDTH,
    GAP,
    LINES_PER_TABLE,
    PAGE_WIDTH,
    Part,
    PrintedColumn,
    cut_into_parts,
    printed_columns,
    row_heights,
    rows_by_page,
    width_of_part,
)
from submissions.presenters.results.latex_text import SMALLEST_TYPE, escape, escape_within, one_line, width_of
from submissions.presenters.results.sheets import Sheet

# LaTeX holds only so many floats at a time, so the page is cleared after this many.
TABLES_BETWEEN_CLEARS = 10
LONGEST_CAPTION = 2000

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
% \resultsset{TABULAR}{PARTS} sets the tabular in 9 or 8 points, as loosely as fits the line.
% If it is still too wide, the same columns are set in parts, one below the other.
\providecommand{\resultstry}[3]{\ifdim\wd0>\linewidth\sbox0{\fontsize{#1}{#1}%
  \linespread{1.2}\selectfont\setlength{\tabcolsep}{#2}#3}\fi}
\providecommand{\resultsset}[2]{\sbox0{\hspace{2\linewidth}}\resultstry{9}{6pt}{#1}\resultstry{9}{3pt}{#1}%
  \resultstry{8}{3pt}{#1}\resultstry{8}{1.5pt}{#1}%
  \ifdim\wd0>\linewidth\if\relax\detokenize{#2}\relax\usebox0\else#2\fi\else\usebox0\fi\par\medskip}
\providecommand{\resultswrap}[3][t]{\parbox[#1]{#2}{\raggedright\strut#3\strut}}
\providecommand{\resultstick}{{\usefont{U}{msa}{m}{n}\symbol{88}}}
"""


def as_latex(sheets: Sequence[Sheet], label_prefix: str = "") -> str:
    """Return a file with these tables, which compiles by itself or inside a paper.

    A table's label is `tab:`, the prefix, and its file stem.
    """
    tables: list[str] = []
    for sheet in sheets:
        tables.extend(_floats(sheet, label_prefix))
    parts = [_OPENING]
    for number, table in enumerate(tables, 1):
        if number % TABLES_BETWEEN_CLEARS == 0:
            table += "\\clearpage\n"
        parts.append(table)
    if not tables:
        parts.append("No run was scored.\n")
    parts.append("\\resultsend\n")
    return "\n".join(parts)


def _floats(sheet: Sheet, label_prefix: str) -> Iterator[str]:
    """Yield the sheet as table environments that each fit a page. A wide one spans both columns of a paper."""
    columns = printed_columns(sheet)
    is_wide = width_of_part(columns) > COLUMN_WIDTH
    environment = "table*" if is_wide else "table"
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]", lambda found: f"-{ord(found[0]):x}", label_prefix + sheet.file_stem)
    for number, body in enumerate(_bodies(sheet, columns), 1):
        if number == 1:
            caption = sheet.caption
            own_label = label
        else:
            caption = scopes.caption(f"{sheet.title}, continued.", sheet.scope)
            own_label = f"{label}-part-{number}"
        lines = [
            rf"\begin{{{environment}}}[htbp]",
            r"\centering",
            rf"\caption{{{escape_within(one_line(caption, LONGEST_CAPTION), COLUMN_WIDTH)}}}",
            rf"\label{{{own_label}}}\smallskip",
            body,
            rf"\end{{{environment}}}",
            "",
        ]
        yield "\n".join(lines)


def _bodies(sheet: Sheet, columns: Part) -> Iterator[str]:
    """Yield what each table environment holds.

    A table whose parts fit on one page is written both ways, and LaTeX takes the whole one if the paper has room.
    """
    parts = cut_into_parts(columns, sheet.key_columns)
    heights = [row_heights(part) for part in parts]
    all_rows = range(len(sheet.all_rows))
    if len(parts) > 1 and sum(map(sum, heights)) <= LINES_PER_TABLE:
        stacked = "%\n".join(_set(_tabular(sheet, part, all_rows)) for part in parts)
        yield _set(_tabular(sheet, columns, all_rows), stacked)
        return
    for part, part_heights in zip(parts, heights, strict=True):
        for rows in rows_by_page(part_heights):
            yield _set(_tabular(sheet, part, rows))


def _set(tabular: str, otherwise: str = "") -> str:
    if otherwise:
        otherwise = f"% The same in parts, for a narrow page.\n{otherwise}"
    return rf"\resultsset{{{tabular}}}{{{otherwise}}}"


def _tabular(sheet: Sheet, part: Part, rows: range) -> str:
    """Return the tabular environment with these columns and rows of the sheet."""
    layout = "".join(_alignment(each) for each in part)
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule"]
    if any(each.column.group for each in part):
        lines.append(_line(_group_headings(part)))
    lines.append(_line([_heading(each.heading, each.width, _alignment(each)) for each in part]))
    lines.append(r"\midrule")
    widths = [_box_width(each, part) for each in part]
    for row in rows:
        if row == len(sheet.rows):  # The total.
            lines.append(r"\midrule")
        lines.append(_line([_cell(each, row, width) for each, width in zip(part, widths, strict=True)]))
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


def _box_width(printed: PrintedColumn, part: Part) -> str:
    """Return the width at which a column's text wraps. In a table as wide as the page, prose grows with the page."""
    if printed.column.kind == "prose" and COLUMN_WIDTH < width_of_part(part) <= PAGE_WIDTH:
        return rf"{printed.width / PAGE_WIDTH:.3f}\linewidth"
    return _in_ems(printed.width)


def _in_ems(width: float) -> str:
    """Return a width that grows with the type. An em of Computer Modern is a little more than its size."""
    return f"{width / SMALLEST_TYPE / 1.0625:.2f}em"


def _cell(printed: PrintedColumn, row: int, box_width: str) -> str:
    text = printed.texts[row]
    if printed.column.is_number or width_of(text) <= printed.width:
        return escape(text)
    return rf"\resultswrap{{{box_width}}}{{{escape_within(text, printed.width)}}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
