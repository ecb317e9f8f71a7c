"""The flags that declare the parts of the gold or the texts."""

import argparse

from scoring.inputs.declarations import Declaration
from scoring.inputs.sources import Declared

# For each key of a declaration that takes a list: what its members are, and its help.
_LIST_FLAGS = {
    "inputs": ("PATTERNS", "the files that teams are given, such as '*.txt'"),
    "answers": ("PATTERNS", "the files that hold the answers"),
    "background": ("PATTERNS", "inputs that are checked like the rest, and never scored"),
    "input_columns": ("A,B", "the columns that teams are given"),
    "answer_columns": ("A,B", "the columns that hold answers"),
    "slice_columns": ("A,B", "columns that results can be split by"),
}
_COLUMN_FLAGS = {
    "id_column": "the column that names each document",
    "group_column": "rows with one value in this column are resampled together",
}


def add_declaration_flags(parser: argparse.ArgumentParser, taken: set[str]) -> None:
    """Add a flag for each key of a declaration, unless the format has `taken` that name for an option."""
    group = parser.add_argument_group("parts of the dataset (default: as recognized)")
    for key, (metavar, help) in _LIST_FLAGS.items():
        if _name(key) not in taken:
            group.add_argument(f"--{_name(key)}", metavar=metavar, help=help, action="extend", type=_split)
    for key, help in _COLUMN_FLAGS.items():
        if _name(key) not in taken:
            group.add_argument(f"--{_name(key)}", metavar="NAME", help=help)
    if "lines" not in taken:
        group.add_argument("--lines", action="store_true", help="parallel files with a document on each line")


def declared_data(arguments: argparse.Namespace) -> Declared:
    """Return the gold or the texts with the declaration that the flags make."""
    keys = (*_LIST_FLAGS, *_COLUMN_FLAGS, "lines")
    return Declared(arguments.data, Declaration.from_json({key: getattr(arguments, key, None) for key in keys}))


def _name(key: str) -> str:
    return key.replace("_", "-")


def _split(words: str) -> list[str]:
    return words.split(",")
