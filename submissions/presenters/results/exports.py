"""Tables as CSV and as booktabs LaTeX. Whatever a team has typed stays text in both."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from submissions.presenters.results.sheets import Sheet, as_cell, groups_of, shown

# A longer or wider table is continued in another, as a float cannot break across pages.
ROWS_PER_TABLE = 45
COLUMNS_PER_TABLE = 16
LONGEST_CELL = 1000

_OPENING = r"""% Compiles by itself, or \input it in a document that loads booktabs and graphicx.
\makeatletter
\ifx\@nodocument\relax\def\resultsend{}\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\def\resultsend{\end{document}}
\begin{document}
\fi
\makeatother
% Shrinks a table that is wider than the text.
\providecommand{\resultsfit}[1]{\sbox0{#1}\ifdim\wd0>\linewidth
  \ifdefined\resizebox\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\else\usebox0\fi}
"""
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_"},
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "`": "{`}", "[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---", "−": "$-$", "‘": "{`}", "’": "'",
    "“": "``", "”": "''", "≥": r"$\geq$", "×": r"$\times$", "·": r"$\cdot$", "…": r"\dots{}", "ß": r"\ss{}",
    "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}",
    "Ł": r"\L{}", "ı": r"\i{}",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)


def download(sheets: Sequence[Sheet], name: str, kind: str) -> HttpResponse:
    """`kind` is csv, for one table, or tex."""
    content, media = (as_csv(sheets[0]), "text/csv") if kind == "csv" else (as_latex(sheets), "application/x-tex")
    return attachment(content, f"{media}; charset=utf-8", f"{name}.{kind}")


def attachment(content: str | bytes, media_type: str, file_name: str) -> HttpResponse:
    disposition = str(content_disposition_header(True, file_name))
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def as_csv(sheet: Sheet) -> str:
    header, rows = sheet.records()
    text = io.StringIO()
    csv.writer(text).writerows([_no_formula(value) for value in row] for row in [header, *rows])
    return text.getvalue()


def _no_formula(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_latex(sheets: Sequence[Sheet]) -> str:
    tables = [table for sheet in sheets for table in _tables(sheet)]
    # LaTeX holds only so many floats at a time.
    tables = [table + "\\clearpage\n" * (number % 10 == 0) for number, table in enumerate(tables, 1)]
    return "\n".join([_OPENING, *(tables or ["No run was scored.\n"]), "\\resultsend\n"])


def _tables(sheet: Sheet) -> Iterator[str]:
    keys, values = list(range(sheet.keys)), list(range(sheet.keys, len(sheet.columns)))
    rows = sheet.all_rows
    for left in range(0, len(values) or 1, COLUMNS_PER_TABLE):
        places = keys + values[left : left + COLUMNS_PER_TABLE]
        step = 12 if any(sheet.columns[at].kind == "prose" for at in places) else ROWS_PER_TABLE
        for top in range(0, len(rows) or 1, step):
            caption = f"{sheet.title} (continued)." if left or top else f"{sheet.title}. {sheet.note}"
            yield _table(sheet, places, rows[top : top + step], caption.strip())


def _table(sheet: Sheet, places: list[int], rows: Sequence[Sequence[Any]], caption: str) -> str:
    columns = [sheet.columns[at] for at in places]
    layout = "".join("r" if each.is_number else "p{4cm}" if each.kind == "prose" else "l" for each in columns)
    lines = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{latex(caption)}}}\smallskip"]
    lines += [rf"\resultsfit{{\begin{{tabular}}{{{layout}}}", r"\toprule"]
    if groups := groups_of(columns):
        lines.append(_line([rf"\multicolumn{{{span}}}{{c}}{{{latex(name)}}}" for name, span in groups]))
    lines += [_line([latex(column.heading) for column in columns]), r"\midrule"]
    for row in rows:
        if row is sheet.total:
            lines.append(r"\midrule")
        lines.append(_line([latex(shown(sheet.columns[at], as_cell(row[at]))) for at in places]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def latex(text: str) -> str:
    """ASCII that plain pdflatex sets. A character that its fonts lack is given by its code point."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(map(_character, text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"))


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii() and character.isprintable():
        return character
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"
