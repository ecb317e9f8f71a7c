"""Rows of a table that are made only when they are read, so that one page of a large table costs little."""

from collections.abc import Callable, Sequence
from typing import Any


class LazyRows(Sequence[Any]):
    """`count` rows, each of which `row_at` makes from its index."""

    def __init__(self, count: int, row_at: Callable[[int], Sequence[Any]]) -> None:
        self._indices = range(count)
        self._row_at = row_at

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self._row_at(each) for each in self._indices[index]]
        return self._row_at(self._indices[index])
