"""Writes the CSV files of `--csv` and `--per-document`."""

import csv

from scoring.evaluation.results import Rows
from scoring.problems import UsageError
from scoring.spreadsheets import guard_cell

# The official n2c2 scorer's names, so that scripts written for its files read ours.
_CSV_HEADINGS = {"gold": "NT", "predicted": "NP", "correct": "TP", "precision": "P", "recall": "R", "f1": "F1"}


def write_csv(path: str, table: Rows) -> None:
    """Write a table to a file, with its text guarded against spreadsheets. Raises UsageError if that fails."""
    try:
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_CSV_HEADINGS.get(column, column) for column in table.columns)
            for row in table.rows:
                writer.writerow([guard_cell(cell) for cell in row])
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
