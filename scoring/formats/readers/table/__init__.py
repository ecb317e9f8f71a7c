"""Tables with a row for each document or answer, however they were saved.

delimited.py, records.py    the syntaxes: CSV and TSV; JSON, JSON Lines and the rows of a sheet
table.py                    a header and the rows under it, whatever the syntax
columns.py                  which column is the id, an input or the answer
ids.py                      which document an id names
writing.py                  tables as releases hold them
base.py                     `TableFormat`, which a format subclasses
"""

from scoring.formats.readers.table.base import COLUMN, Answer, TableFormat

__all__ = ["COLUMN", "Answer", "TableFormat"]
