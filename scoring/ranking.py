"""The one rule that turns scores into ranks, for leaderboards and for comparisons."""

from collections.abc import Iterable

#: Scores this close are tied, since scores that are equal on paper can differ in their last bits.
TOLERANCE = 1e-12


def rank_of(score: float, scores: Iterable[float]) -> int:
    """Return the rank of `score` among `scores`: one more than the number that beat it.

    Ties share a rank, and the next rank is skipped: 0.9, 0.9 and 0.8 rank 1, 1 and 3.
    """
    better_scores = [other for other in scores if other > score + TOLERANCE]
    return len(better_scores) + 1
