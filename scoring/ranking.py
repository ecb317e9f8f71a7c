"""The one rule that turns scores into ranks, for leaderboards and for comparisons."""

from collections.abc import Iterable
from math import inf

#: Scores this close are tied, since scores that are equal on paper can differ in their last bits.
TOLERANCE = 1e-12


def merit(score: float | None, higher_is_better: bool = True) -> float:
    """Return a number that is larger for a better score, to sort and compare by. An undefined score is the worst."""
    if score is None:
        return -inf
    if higher_is_better:
        return score
    return -score


def rank_of(score: float, scores: Iterable[float | None], higher_is_better: bool = True) -> int:
    """Return the rank of `score` among `scores`: one more than the number that beat it.

    Ties share a rank, and the next rank is skipped: 0.9, 0.9 and 0.8 rank 1, 1 and 3.
    """
    to_beat = merit(score, higher_is_better) + TOLERANCE * max(1, abs(score))
    better_scores = [other for other in scores if merit(other, higher_is_better) > to_beat]
    return len(better_scores) + 1
