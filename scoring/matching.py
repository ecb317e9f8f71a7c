"""One-to-one matchings of gold and predicted annotations, for formats to choose from.

Each returns pairs of a gold annotation and a prediction. Most take a `key`: only annotations with equal keys can
match. They use indexes, so that a long document is never compared pair by pair.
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
_MOST_WITHOUT_INDEX = 24
# Stands for the key of a prediction that has been matched, and equals no other.
_TAKEN = object()
_GOLD = 0
_PREDICTED = 1


def overlap(one: Annotation, other: Annotation) -> bool:
    """Whether two spans share a position."""
    return one.start < other.end and other.start < one.end


def match_equal(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label_and_span) -> list[tuple[A, A]]:
    """Pair each gold annotation, in order, with the first free prediction that has its key."""
    if len(predicted) <= _MOST_WITHOUT_INDEX:
        return _match_few_equal(gold, predicted, key)
    pairs = []
    # Reversed, so that pop() takes the first.
    free = _group_by_key(predicted[::-1], key)
    for item in gold:
        candidates = free.get(key(item))
        if candidates:
            pairs.append((item, candidates.pop()))
    return pairs


def _match_few_equal(gold: Sequence[A], predicted: Sequence[A], key: Key[A]) -> list[tuple[A, A]]:
    """Do what `match_equal` does, by searching a list."""
    pairs = []
    free_keys = list(map(key, predicted))
    for item in gold:
        wanted = key(item)
        if wanted in free_keys:
            position = free_keys.index(wanted)
            free_keys[position] = _TAKEN
            pairs.append((item, predicted[position]))
    return pairs


def match_first_overlap(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """Pair each gold annotation, in order, with the first free prediction that it overlaps."""
    pairs = []
    groups = _group_by_key(predicted, key)
    indexes = {}
    if len(predicted) > _MOST_WITHOUT_INDEX:
        indexes = {name: SpanIndex(group) for name, group in groups.items() if len(group) > _MOST_WITHOUT_INDEX}
    for item in gold:
        group_key = key(item)
        if group_key in indexes:
            index = indexes[group_key]
            position = min(index.overlapping(item), default=None)
            if position is not None:
                index.remove(position)
                pairs.append((item, groups[group_key][position]))
            continue
        for candidate in groups.get(group_key, ()):
            # This is `overlap`, written out because the loop is hot.
            if item.start < candidate.end and candidate.start < item.end:
                groups[group_key].remove(candidate)
                pairs.append((item, candidate))
                break
    return pairs


def match_nearest(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """Pair the annotations whose midpoints are nearest first. Ties go to the earlier gold, then the earlier prediction.

    Each gold annotation bids for its nearest free prediction, and the best bid wins. One whose prediction has been
    taken meanwhile bids again. A midpoint is kept as start plus end, so that it stays a whole number.
    """
    pairs = []
    for gold_group, predicted_group in _groups_with_both_sides(gold, predicted, key):
        free = sorted((item.start + item.end, position) for position, item in enumerate(predicted_group))
        # A sorted list is a heap.
        bids = sorted(_best_bid(free, item, position) for position, item in enumerate(gold_group))
        while bids and free:
            _distance, gold_position, predicted_position, midpoint = heapq.heappop(bids)
            chosen = (midpoint, predicted_position)
            slot = bisect_left(free, chosen)
            if slot < len(free) and free[slot] == chosen:
                del free[slot]
                pairs.append((gold_group[gold_position], predicted_group[predicted_position]))
            else:
                heapq.heappush(bids, _best_bid(free, gold_group[gold_position], gold_position))
    return pairs


def _best_bid(free: list[tuple[int, int]], item: Annotation, gold_position: int) -> tuple[int, int, int, int]:
    """Return a gold item's bid: the distance, its position, and the position and midpoint of its nearest prediction.

    `free` holds the midpoint and position of each free prediction, sorted.
    """
    own_midpoint = item.start + item.end
    after = bisect_left(free, (own_midpoint,))
    neighbours = []
    if after < len(free):
        neighbours.append(free[after])
    if after > 0:
        # Of several predictions that share the midpoint before, the first one wins.
        midpoint_before = free[after - 1][0]
        neighbours.append(free[bisect_left(free, (midpoint_before,))])
    return min((abs(midpoint - own_midpoint), gold_position, position, midpoint) for midpoint, position in neighbours)


def match_most_overlaps(gold: Sequence[A], predicted: Sequence[A], key: Key[A] = same_label) -> list[tuple[A, A]]:
    """Pair as many overlapping spans as possible, so that the order of lines does not matter."""
    pairs: list[tuple[A, A]] = []
    for gold_group, predicted_group in _groups_with_both_sides(gold, predicted, key):
        if len(gold_group) == 1 or len(predicted_group) == 1:
            pairs += _any_overlap(gold_group, predicted_group)
        else:
            pairs += _sweep_overlaps(gold_group, predicted_group)
    return pairs


def _any_overlap(gold: Sequence[A], predicted: Sequence[A]) -> list[tuple[A, A]]:
    """Return the first pair that overlaps, if any. With a single span on one side, there can be no second."""
    for item in gold:
        for candidate in predicted:
            if overlap(item, candidate):
                return [(item, candidate)]
    return []


def _sweep_overlaps(gold: Sequence[A], predicted: Sequence[A]) -> Iterator[tuple[A, A]]:
    """Go through the spans of both sides by their ends. Each takes the free overlapping span that ends first.

    No other choice leaves more for the rest, since whatever overlaps that one and is still open also overlaps any
    that it could have taken. A span is known by its side and its position on that side.
    """
    spans = [(item.start, item.end, _GOLD, position) for position, item in enumerate(gold)]
    spans += [(item.start, item.end, _PREDICTED, position) for position, item in enumerate(predicted)]
    not_started = sorted(spans, reverse=True)
    # For each side, a heap with the end and position of each span that has started.
    started: dict[int, list[tuple[int, int]]] = {_GOLD: [], _PREDICTED: []}
    finished = set()
    for _start, end, side, position in sorted(spans, key=lambda span: span[1]):
        if (side, position) in finished:
            continue
        finished.add((side, position))
        while not_started and not_started[-1][0] < end:
            _next_start, next_end, next_side, next_position = not_started.pop()
            heapq.heappush(started[next_side], (next_end, next_position))
        other_side = _PREDICTED if side == _GOLD else _GOLD
        while started[other_side]:
            _partner_end, partner = heapq.heappop(started[other_side])
            if (other_side, partner) in finished:
                continue
            finished.add((other_side, partner))
            if side == _GOLD:
                yield gold[position], predicted[partner]
            else:
                yield gold[partner], predicted[position]
            break


def match_most(gold: Sequence[A], candidates: Callable[[A], Sequence[A]]) -> list[tuple[A, A]]:
    """Pair as many as possible under any rule: `candidates` gives the predictions that a gold item may take.

    This is maximum bipartite matching by augmenting paths.
    """
    gold_of: dict[A, A] = {}
    prediction_of: dict[A, A] = {}
    reached_from: dict[A, A] = {}
    for item in gold:
        prediction = _find_free_prediction(item, candidates, gold_of, reached_from)
        if prediction is None:
            # What a failed search reached stays a dead end until the matching changes.
            continue
        # Walk the path back: each gold item on it takes the prediction that it reached, and gives up its last one.
        while prediction is not None:
            taker = reached_from[prediction]
            given_up = prediction_of.get(taker)
            gold_of[prediction] = taker
            prediction_of[taker] = prediction
            prediction = given_up
        reached_from = {}
    return list(prediction_of.items())


def _find_free_prediction(
    item: A, candidates: Callable[[A], Sequence[A]], gold_of: dict[A, A], reached_from: dict[A, A]
) -> A | None:
    """Return the free prediction at the end of an augmenting path from `item`, or None if there is no such path.

    The search is breadth-first. It records the way back in `reached_from`: the gold item that led to each prediction.
    """
    queue = deque([item])
    while queue:
        gold_item = queue.popleft()
        for prediction in candidates(gold_item):
            if prediction in reached_from:
                continue
            reached_from[prediction] = gold_item
            if prediction not in gold_of:
                return prediction
            queue.append(gold_of[prediction])
    return None


class SpanIndex:
    """Finds which of many spans overlap a given one. A span is known by its position in the list that was indexed.

    Spans are put in buckets by length, each sorted by start, so that one long span does not slow every search.
    """

    def __init__(self, spans: Sequence[Annotation]) -> None:
        self._spans = spans
        self._buckets: dict[int, list[tuple[int, int]]] = {}
        for position, span in enumerate(spans):
            self._buckets.setdefault(self._length_bound(span), []).append((span.start, position))
        for bucket in self._buckets.values():
            bucket.sort()

    @staticmethod
    def _length_bound(span: Annotation) -> int:
        """Return the next power of two above a span's length, which names its bucket."""
        return 1 << (span.end - span.start).bit_length()

    def overlapping(self, span: Annotation) -> Iterator[int]:
        """Yield the position of each span that overlaps this one, in no set order."""
        for length_bound, bucket in self._buckets.items():
            first = bisect_right(bucket, (span.start - length_bound,))
            last = bisect_left(bucket, (span.end,))
            for _start, position in bucket[first:last]:
                if self._spans[position].end > span.start:
                    yield position

    def remove(self, position: int) -> None:
        """Leave a span out of later searches."""
        span = self._spans[position]
        bucket = self._buckets[self._length_bound(span)]
        del bucket[bisect_left(bucket, (span.start, position))]


def _group_by_key(items: Sequence[A], key: Key[A]) -> dict[Hashable, list[A]]:
    groups: dict[Hashable, list[A]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _groups_with_both_sides(
    gold: Sequence[A], predicted: Sequence[A], key: Key[A]
) -> Iterator[tuple[list[A], list[A]]]:
    """Yield the gold and the predicted annotations of each key that has some of both."""
    predicted_groups = _group_by_key(predicted, key)
    for group_key, gold_group in _group_by_key(gold, key).items():
        if group_key in predicted_groups:
            yield gold_group, predicted_groups[group_key]
