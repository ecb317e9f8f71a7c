"""One-to-one matchings of gold and predicted annotations, for formats to choose from.

Each takes a `key`: only annotations with equal keys can match. None compares all pairs of a long document.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import TypeVar

from scoring.format import Annotation

A = TypeVar("A", bound=Annotation)
Key = Callable[[A], Hashable]

same_label = attrgetter("label")
same_span = attrgetter("start", "end")
same_label_and_span = attrgetter("label", "start", "end")

# Up to this many, looking at each is quicker than building an index.
_FEW = 24


def overlap(one: Annotation, other: Annotation) -> bool:
    return one.start < other.end and other.start < one.end


def match_equal(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label_and_span) -> list[tuple[A, A]]:
    """Each gold annotation, in order, takes the first free prediction with its key."""
    pairs = []
    free = _grouped(predicted[::-1], key)
    for item in gold:
        if rivals := free.get(key(item)):
            pairs.append((item, rivals.pop()))
    return pairs


def match_first_overlap(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """Each gold annotation, in order, takes the first free prediction that it overlaps."""
    pairs = []
    groups = _grouped(predicted, key)
    indexes = {name: SpanIndex(group) for name, group in groups.items() if len(group) > _FEW}
    for item in gold:
        name = key(item)
        if index := indexes.get(name):
            position = min(index.overlapping(item), default=None)
            if position is not None:
                index.remove(position)
                pairs.append((item, groups[name][position]))
            continue
        for rival in groups.get(name, ()):
            if item.start < rival.end and rival.start < item.end:
                groups[name].remove(rival)
                pairs.append((item, rival))
                break
    return pairs


def match_nearest(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """Pairs in order of the distance between their midpoints, then of gold and predicted position."""
    pairs = []
    for wanted, offered in _sides(gold, predicted, key):
        free = sorted((item.start + item.end, position) for position, item in enumerate(offered))
        offers = sorted(_nearest(free, item, position) for position, item in enumerate(wanted))
        while offers and free:
            _, position, choice, middle = heapq.heappop(offers)
            slot = bisect_left(free, (middle, choice))
            if free[slot : slot + 1] == [(middle, choice)]:
                del free[slot]
                pairs.append((wanted[position], offered[choice]))
            else:
                heapq.heappush(offers, _nearest(free, wanted[position], position))
    return pairs


def _nearest(free: list[tuple[int, int]], item: Annotation, position: int) -> tuple[int, int, int, int]:
    middle = item.start + item.end
    after = bisect_left(free, (middle,))
    neighbours = free[after : after + 1]
    if after:
        neighbours.append(free[bisect_left(free, (free[after - 1][0],))])
    return min((abs(other - middle), position, choice, other) for other, choice in neighbours)


def match_most_overlaps(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """As many overlapping pairs as there can be, so that the order of lines does not matter.

    The span that ends first takes the free overlapping span that ends first. No other choice leaves more for
    the rest, since whatever overlaps that one and is still open also overlaps any that it could have taken.
    """
    pairs = []
    for sides in _sides(gold, predicted, key):
        spans = [(item.start, item.end, side, at) for side in (0, 1) for at, item in enumerate(sides[side])]
        waiting = sorted(spans, reverse=True)
        begun: tuple[list[tuple[int, int]], ...] = ([], [])
        closed = set()
        for _, end, side, at in sorted(spans, key=lambda span: span[1]):
            if (side, at) in closed:
                continue
            closed.add((side, at))
            while waiting and waiting[-1][0] < end:
                _, other_end, other_side, other_at = waiting.pop()
                heapq.heappush(begun[other_side], (other_end, other_at))
            while begun[1 - side]:
                _, partner = heapq.heappop(begun[1 - side])
                if (1 - side, partner) not in closed:
                    closed.add((1 - side, partner))
                    pairs.append((sides[0][partner], sides[1][at]) if side else (sides[0][at], sides[1][partner]))
                    break
    return pairs


def match_most(gold: Sequence[A], candidates: Callable[[A], Sequence[A]]) -> list[tuple[A, A]]:
    """As many pairs as there can be, for any rule: `candidates` gives the predictions that a gold item may take."""
    owners: dict[A, A] = {}
    held: dict[A, A] = {}
    reached: dict[A, A] = {}
    for item in gold:
        choice = _search(item, candidates, owners, reached)
        # What a failed search reached stays a dead end until the matching changes.
        if choice is not None:
            while choice is not None:
                owner = owners[choice] = reached[choice]
                held[owner], choice = choice, held.get(owner)
            reached = {}
    return list(held.items())


def _search(item: A, candidates: Callable[[A], Sequence[A]], owners: dict[A, A], reached: dict[A, A]) -> A | None:
    """The free prediction at the end of an augmenting path; `reached` records the way back."""
    queue = deque([item])
    while queue:
        seeker = queue.popleft()
        for choice in candidates(seeker):
            if choice not in reached:
                reached[choice] = seeker
                if choice not in owners:
                    return choice
                queue.append(owners[choice])
    return None


class SpanIndex:
    """Finds the spans that overlap one. Spans are shelved by length, so that a long one slows no search."""

    def __init__(self, spans: Sequence[Annotation]) -> None:
        self._spans = spans
        self._shelves: dict[int, list[tuple[int, int]]] = {}
        for position, span in enumerate(spans):
            self._shelves.setdefault(self._reach(span), []).append((span.start, position))
        for shelf in self._shelves.values():
            shelf.sort()

    @staticmethod
    def _reach(span: Annotation) -> int:
        return 1 << (span.end - span.start).bit_length()

    def overlapping(self, span: Annotation) -> Iterator[int]:
        for reach, shelf in self._shelves.items():
            for _, position in shelf[bisect_right(shelf, (span.start - reach,)) : bisect_left(shelf, (span.end,))]:
                if self._spans[position].end > span.start:
                    yield position

    def remove(self, position: int) -> None:
        span = self._spans[position]
        shelf = self._shelves[self._reach(span)]
        del shelf[bisect_left(shelf, (span.start, position))]


def _grouped(items: Sequence[A], key: Key[A]) -> dict[Hashable, list[A]]:
    groups: dict[Hashable, list[A]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _sides(gold: Sequence[A], predicted: Sequence[A], key: Key[A]) -> Iterator[tuple[list[A], list[A]]]:
    offered = _grouped(predicted, key)
    return ((wanted, offered[name]) for name, wanted in _grouped(gold, key).items() if name in offered)
