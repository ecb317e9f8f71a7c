"""Writes JSON whose lists and objects are too long to be held in memory."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

_ITEMS_PER_PIECE = 2_000


class Streamed:
    """Stands in a dict for a list, or for a dict, whose items come from an iterator. `kind` is `list` or `dict`."""

    def __init__(self, kind: Callable[[Any], Any], items: Iterator[Any]) -> None:
        self._kind = kind
        self._items = items

    def whole(self) -> Any:
        return self._kind(self._items)

    def pieces(self) -> Iterator[str]:
        brackets = json.dumps(self._kind(()))
        yield brackets[0]
        separator = ""
        while some := self._kind(islice(self._items, _ITEMS_PER_PIECE)):
            without_brackets = _compact(some)[1:-1]
            yield separator + without_brackets
            separator = ",\n"
        yield brackets[1]


def json_pieces(value: Any) -> Iterator[str]:
    """Yield the value as compact JSON, a piece at a time."""
    if isinstance(value, Streamed):
        yield from value.pieces()
    elif isinstance(value, dict):
        yield "{"
        separator = ""
        for key, item in value.items():
            yield f"{separator}{_compact(key)}:"
            yield from json_pieces(item)
            separator = ",\n"
        yield "}"
    else:
        yield _compact(value)


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
