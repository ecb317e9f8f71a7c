"""Tables as booktabs LaTeX. Whatever a team has typed stays text."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from submissions.presenters.results.cells import Column, as_cell, cell_text, column_groups
from submissions.presenters.results.sheets import Sheet

# A longer or wider table is continued in another, as a float cannot break across pages.
ROWS_PER_TABLE = 45
ROWS_PER_TABLE_WITH_PROSE = 12
COLUMNS_PER_TABLE = 16
# LaTeX holds only so many floats at a time, so the page is cleared after this many.
TABLES_BETWEEN_CLEARS = 10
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
#: Characters that LaTeX would act on, or that plain pdflatex cannot read.
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_"},
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "`": "{`}", "[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---", "−": "$-$", "‘": "{`}", "’": "'",
    "“": "``", "”": "''", "≥": r"$\geq$", "×": r"$\times$", "·": r"$\cdot$", "…": r"\dots{}", "ß": r"\ss{}",
    "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}",
    "Ł": r"\L{}", "ı": r"\i{}",
}  # fmt: skip
#: For each combining accent, the LaTeX command that sets it.
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}


def as_latex(sheets: Sequence[Sheet]) -> str:
    """Return a file with these tables, which compiles by itself or inside a paper."""
    tables: list[str] = []
    for sheet in sheets:
        tables.extend(_tables(sheet))
    parts = [_OPENING]
    for number, table in enumerate(tables, 1):
        if number % TABLES_BETWEEN_CLEARS == 0:
            table += "\\clearpage\n"
        parts.append(table)
    if not tables:
        parts.append("No run was scored.\n")
    parts.append("\\resultsend\n")
    return "\n".join(parts)


def _tables(sheet: Sheet) -> Iterator[str]:
    """Cut the sheet into tables that fit a page. Each repeats the key columns, and an empty sheet gives one."""
    key_indexes = list(range(sheet.key_columns))
    value_indexes = list(range(sheet.key_columns, len(sheet.columns)))
    rows = sheet.all_rows
    for left in range(0, len(value_indexes) or 1, COLUMNS_PER_TABLE):
        indexes = key_indexes + value_indexes[left : left + COLUMNS_PER_TABLE]
        has_prose = any(sheet.columns[index].kind == "prose" for index in indexes)
        height = ROWS_PER_TABLE_WITH_PROSE if has_prose else ROWS_PER_TABLE
        for top in range(0, len(rows) or 1, height):
            is_first = left == 0 and top == 0
            caption = f"{sheet.title}. {sheet.note}" if is_first else f"{sheet.title} (continued)."
            yield _table(sheet, indexes, rows[top : top + height], caption.strip())


def _table(sheet: Sheet, column_indexes: list[int], rows: Sequence[Sequence[Any]], caption: str) -> str:
    """Return one table environment with these columns and rows of the sheet."""
    columns = [sheet.columns[index] for index in column_indexes]
    layout = "".join(_column_layout(column) for column in columns)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{_escape(caption)}}}\smallskip",
        rf"\resultsfit{{\begin{{tabular}}{{{layout}}}",
        r"\toprule",
    ]
    if groups := column_groups(columns):
        lines.append(_line([rf"\multicolumn{{{span}}}{{c}}{{{_escape(heading)}}}" for heading, span in groups]))
    lines.append(_line([_escape(column.heading) for column in columns]))
    lines.append(r"\midrule")
    for row in rows:
        if row is sheet.total:
            lines.append(r"\midrule")
        texts = [cell_text(sheet.columns[index], as_cell(row[index])) for index in column_indexes]
        lines.append(_line([_escape(text) for text in texts]))
    lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""]
    return "\n".join(lines)


def _column_layout(column: Column) -> str:
    if column.is_number:
        return "r"
    if column.kind == "prose":
        return "p{4cm}"
    return "l"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escape(text: str) -> str:
    """Return the text as one line of ASCII that plain pdflatex sets."""
    text = unicodedata.normalize("NFC", text)
    text = " ".join(text.split())
    if len(text) > LONGEST_CELL:
        text = text[:LONGEST_CELL] + "…"
    return "".join(_escape_character(character) for character in text)


def _escape_character(character: str) -> str:
    """Return the LaTeX for a character. One that the standard fonts lack is given by its code point."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii() and character.isprintable():
        return character
    decomposed = unicodedata.normalize("NFD", character)
    letter = decomposed[0]
    accent = decomposed[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"
