"""How an edition stores the tests of every two runs, and reads them back. `Edition` describes both forms."""

import io
from collections.abc import Iterator, Mapping, Sequence
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

from submissions.models import Edition

if TYPE_CHECKING:
    from scoring.analysis.scorers import Floats

#: The arrays that have a number for each pair.
_FIGURES = ("difference", "low", "high", "p", "p_holm")


class StoredPair(NamedTuple):
    """The test of two teams, by the keys of their runs. `a` is the better one."""

    a: str
    b: str
    difference: float
    interval: list[float]
    p: float
    p_holm: float


def pack_tests(keys: Sequence[str], squares: Mapping[str, "Floats"]) -> bytes:
    """Return an edition's `pair_tests`, given its runs' keys and a square array for each of the figures."""
    import numpy as np

    above_diagonal = np.triu_indices(len(keys), 1)
    figures = np.column_stack([squares[name][above_diagonal] for name in _FIGURES])
    packed = io.BytesIO()
    np.savez(packed, keys=np.array(keys), figures=figures)
    return packed.getvalue()


class PackedTests:
    """The tests in an edition's `pair_tests`."""

    def __init__(self, packed: bytes) -> None:
        import numpy as np

        with np.load(io.BytesIO(packed)) as arrays:
            self._keys: list[str] = arrays["keys"].tolist()
            self._figures = arrays["figures"]
        self._index_of = {key: index for index, key in enumerate(self._keys)}

    def _position(self, first: int, second: int) -> int:
        """Return the row of a pair, where the order is (0, 1), (0, 2), … (1, 2), …"""
        pairs_of_earlier_runs = first * (2 * len(self._keys) - first - 1) // 2
        return pairs_of_earlier_runs + second - first - 1

    def _pairs(self, keys: Sequence[str]) -> Iterator[tuple[str, str, list[float]]]:
        """Yield the keys and the figures of every two of these runs that were resampled, the better one first."""
        indices = sorted(self._index_of[key] for key in keys if key in self._index_of)
        for place, first in enumerate(indices):
            rivals = indices[place + 1 :]
            rows = self._figures[[self._position(first, second) for second in rivals]].tolist()
            for second, figures in zip(rivals, rows, strict=True):
                yield self._keys[first], self._keys[second], figures

    def team_pairs(self, track: str, keys: Sequence[str]) -> Iterator[StoredPair]:
        """Yield the test of every two of these teams, which are in one track."""
        for a, b, (difference, low, high, p, p_holm) in self._pairs(keys):
            assert not isnan(p_holm), f"{a} and {b} are not teams of the track {track}."
            yield StoredPair(a, b, difference, [low, high], p, p_holm)

    def p_values(self, track: str, key: str, rivals: Sequence[str]) -> list[list[float] | None]:
        """Return a team's raw and adjusted p against each of these teams of its track, and None against itself."""
        own = self._index_of[key]
        positions = [self._position(*sorted((own, self._index_of[rival]))) for rival in rivals if rival != key]
        found = iter(self._figures[positions, _FIGURES.index("p") :].tolist())
        return [None if rival == key else next(found) for rival in rivals]

    def differences(self, keys: Sequence[str]) -> Iterator[tuple[str, str, list[float]]]:
        """Yield the keys and [low, high, p] of every two of these runs that were resampled, the better one first."""
        for a, b, (_difference, low, high, p, _p_holm) in self._pairs(keys):
            yield a, b, [low, high, p]


class JsonTests:
    """The tests in an edition's `tests` and `differences`, where release 0.1 stored them. It reads as `PackedTests`."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._p_by_track: dict[str, dict[frozenset[str], list[float]]] = {}

    def team_pairs(self, track: str, keys: Sequence[str]) -> Iterator[StoredPair]:
        wanted = set(keys)
        for pair in map(StoredPair._make, self._edition.tests[track]["pairs"]):
            if pair.a in wanted and pair.b in wanted:
                yield pair

    def p_values(self, track: str, key: str, rivals: Sequence[str]) -> list[list[float] | None]:
        return [self._p_by_pair(track).get(frozenset((key, rival))) for rival in rivals]

    def _p_by_pair(self, track: str) -> dict[frozenset[str], list[float]]:
        if track not in self._p_by_track:
            pairs = map(StoredPair._make, self._edition.tests[track]["pairs"])
            self._p_by_track[track] = {frozenset((pair.a, pair.b)): [pair.p, pair.p_holm] for pair in pairs}
        return self._p_by_track[track]

    def differences(self, keys: Sequence[str]) -> Iterator[tuple[str, str, list[float]]]:
        wanted = set(keys)
        for pair, figures in sorted(self._edition.differences.items()):
            a, b = pair.split(":")
            if a in wanted and b in wanted:
                yield a, b, figures


def read_tests(edition: Edition) -> PackedTests | JsonTests:
    if edition.pair_tests:
        return PackedTests(bytes(edition.pair_tests))
    return JsonTests(edition)
