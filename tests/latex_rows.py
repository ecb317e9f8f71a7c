"""Compares the cells of LaTeX tables, however they are wrapped and split."""

import re

WRAPPED = re.compile(r"\\resultswrap(?:\[b\])?\{[\d.]+em\}\{(?:\\raggedleft )?(.*)\}")


def rows_of(latex):
    """The cells of each row below a table's heading."""
    rows = []
    for body in re.findall(r"\\midrule\n(.*?)\\bottomrule", latex.replace(r"\allowbreak{}", ""), re.DOTALL):
        for line in body.splitlines():
            if line.endswith(r" \\"):
                rows.append([WRAPPED.sub(r"\1", cell) for cell in line.removesuffix(r" \\").split(" & ")])
    return rows


def missing_rows(now, then):
    """The rows of `then` that `now` has neither whole nor in parts that each repeat the first cell."""
    present = rows_of(now)
    earlier = rows_of(then)
    assert bool(earlier) == ("\\midrule" in then)
    missing = []
    for row in earlier:
        cells = (cell for part in present if part[0] == row[0] for cell in part)
        # Searching an iterator uses it up, so the cells must come in order.
        if not all(cell in cells for cell in row):
            missing.append(row)
    return missing
