"""A score that is given from outside, and what is required of it. The site and `sharedtask judge` share this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isclose, isfinite
from statistics import fmean

from scoring.wording import clip, listing

# A script may round its total, or its values, to four decimal places.
ROUNDING = 1e-4
# Sums of larger numbers could overflow.
LARGEST_SCORE = 1e100


@dataclass(frozen=True)
class OutsideScore:
    """A run's score under one measure: a total, values by document, or both. Without a total, it is their mean."""

    total: float | None = None
    values: Mapping[str, float] = field(default_factory=dict)


def score_fault(name: str, score: OutsideScore, documents: Sequence[str] = ()) -> str | None:
    """Return why the score cannot be used, or None. Without `documents`, values may be for any."""
    if score.total is None and not score.values:
        return f"There is no score for {name}."
    if score.total is not None and not _is_usable(score.total):
        return f"The score for {name} is {score.total}. It must be a finite number."
    for document, value in score.values.items():
        if not _is_usable(value):
            return f"The value of {name} for “{clip(document)}” is {value}. It must be a finite number."
    unknown = set(score.values).difference(documents)
    if documents and unknown:
        return f"{name} has values for documents that the gold lacks: {listing(sorted(unknown))}."
    if score.total is None or not score.values:
        return None
    mean = fmean(score.values.values())
    if not isclose(mean, score.total, rel_tol=ROUNDING, abs_tol=ROUNDING):
        return (
            f"The values of {name} by document average to {mean:.6g}, but its total is {score.total:.6g}. "
            "Give values only for a measure that is their mean."
        )
    return None


def _is_usable(number: float) -> bool:
    return isfinite(number) and abs(number) < LARGEST_SCORE
