"""Each matching against its definition, written the slow and obvious way."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from scoring import Annotation
from scoring.matching import match_equal, match_first_overlap, match_most, match_most_overlaps, match_nearest

SPAN = st.builds(
    lambda label, start, length: Annotation(label, start, start + length),
    st.sampled_from("aaab"),
    st.integers(0, 40),
    st.integers(1, 4) | st.integers(1, 40),
)
FEW = st.lists(SPAN, max_size=6)
# Long lists take another path through the code.
SPANS = FEW | st.lists(SPAN, min_size=40, max_size=45)


def overlaps(one, other):
    return one.label == other.label and bool(set(range(one.start, one.end)) & set(range(other.start, other.end)))


def greedy(pairs):
    taken = []
    for pair in pairs:
        if not any(pair[0] is one or pair[1] is other for one, other in taken):
            taken.append(pair)
    return taken


def brute_force_maximum(gold, predicted):
    if not gold:
        return 0
    first, *rest = gold
    taking = [
        1 + brute_force_maximum(rest, [each for each in predicted if each is not choice])
        for choice in predicted
        if overlaps(first, choice)
    ]
    return max([brute_force_maximum(rest, predicted), *taking])


@given(SPANS, SPANS)
def test_first_free_overlap(gold, predicted):
    assert match_first_overlap(gold, predicted) == greedy((g, p) for g in gold for p in predicted if overlaps(g, p))


@given(SPANS, SPANS)
def test_first_free_equal(gold, predicted):
    equal = [(g, p) for g in gold for p in predicted if (g.label, g.start, g.end) == (p.label, p.start, p.end)]
    assert match_equal(gold, predicted) == greedy(equal)


@given(SPANS, SPANS)
def test_nearest_midpoints(gold, predicted):
    pairs = [(g, p) for g in gold for p in predicted if g.label == p.label]
    pairs.sort(key=lambda pair: abs(pair[0].start + pair[0].end - pair[1].start - pair[1].end))
    assert set(match_nearest(gold, predicted)) == set(greedy(pairs))


@given(FEW, FEW)
def test_inexact_matching_equals_a_brute_force_maximum(gold, predicted):
    assert len(match_most_overlaps(gold, predicted)) == brute_force_maximum(gold, predicted)


@given(SPANS, SPANS)
def test_maximum_matchings_are_valid_and_as_large_as_an_optimal_assignment(gold, predicted):
    allowed = np.array([[overlaps(g, p) for p in predicted] for g in gold]).reshape(len(gold), len(predicted))
    most = allowed[linear_sum_assignment(allowed, maximize=True)].sum()
    general = match_most(gold, lambda item: [each for each in predicted if overlaps(item, each)])
    for pairs in (match_most_overlaps(gold, predicted), general):
        assert all(one in gold and other in predicted and overlaps(one, other) for one, other in pairs)
        assert len(greedy(pairs)) == len(pairs) == most
