"""Chooses what ranks: one measure by its name, or a weighted mean of several."""

from collections.abc import Mapping, Sequence
from math import fsum, isfinite

from scoring.measures.base import Measure
from scoring.problems import UsageError
from scoring.wording import clip

#: A measure's name, or the weights of several by their names.
RankBy = str | Mapping[str, float]

#: The name of the measure that several weighted ones make.
WEIGHTED_MEAN = "weighted-mean"


def find_measure(measures: Sequence[Measure], name: str) -> Measure:
    """Return the measure with this name, in any letter case. Raises UsageError if there is none."""
    for measure in measures:
        if measure.name == name:
            return measure
    for measure in measures:
        if measure.name.lower() == name.lower():
            return measure
    names = ", ".join(measure.name for measure in measures)
    raise UsageError(f"There is no measure {clip(name)!r}. Choose from: {names}.")


def parse_rank_by(rank_by: object) -> dict[str, float]:
    """Return the weight of each measure that is named. Raises UsageError unless all are positive numbers."""
    if rank_by is None or rank_by == "":
        return {}
    if isinstance(rank_by, str):
        return {rank_by: 1}
    if not isinstance(rank_by, Mapping):
        raise UsageError(f"rank-by must be a measure's name, or a table of names and weights, not {rank_by!r}.")
    for name, weight in rank_by.items():
        is_number = isinstance(weight, int | float) and not isinstance(weight, bool)
        if not is_number or not isfinite(weight) or weight <= 0:
            raise UsageError(f"The weight of {name} in rank-by must be a number above 0, not {weight!r}.")
    return {str(name): rank_by[name] for name in sorted(rank_by, key=str)}


def resolve_weights(measures: Sequence[Measure], weights: Mapping[str, float]) -> dict[str, float]:
    """Return the weights by the measures' exact names. With none, the first measure ranks.

    Raises UsageError if a name is unknown, or if the measures point in different directions.
    """
    if not weights:
        return {measures[0].name: 1}
    chosen = {find_measure(measures, name): weight for name, weight in weights.items()}
    if len({measure.higher_is_better for measure in chosen}) > 1:
        directions = "; ".join(f"for {measure.name}, {measure.direction}" for measure in chosen)
        raise UsageError(f"These measures cannot be averaged: {directions}. Choose measures of one direction.")
    if len(chosen) == 1:
        return {measure.name: 1 for measure in chosen}
    return dict(sorted((measure.name, weight) for measure, weight in chosen.items()))


def ranking_measure(measures: Sequence[Measure], weights: Mapping[str, float]) -> Measure:
    """Return the measure that ranks, given resolved weights. A weighted mean is described by its parts."""
    parts = [find_measure(measures, name) for name in weights]
    if len(parts) == 1:
        return parts[0]
    if len(set(weights.values())) == 1:
        title = "mean of " + ", ".join(part.title for part in parts)
    else:
        title = "weighted mean of " + ", ".join(f"{part.title} × {weights[part.name]:g}" for part in parts)
    low = weighted_mean([part.scale[0] for part in parts], list(weights.values()))
    high = weighted_mean([part.scale[1] for part in parts], list(weights.values()))
    return Measure(WEIGHTED_MEAN, title, parts[0].higher_is_better, (low, high))


def weighted_mean(values: Sequence[float | None], weights: Sequence[float]) -> float | None:
    """Return the weighted mean, or None if a value is missing, since leaving one out could help a run."""
    products = []
    for value, weight in zip(values, weights, strict=True):
        if value is None:
            return None
        products.append(value * weight)
    if not products:
        return None
    return fsum(products) / fsum(weights)


def weights_as_word(weights: Mapping[str, float]) -> str:
    """Return the weights as a signature has them: `bleu`, or `rouge1*2+rouge2*1`."""
    if len(weights) == 1:
        return next(iter(weights))
    return "+".join(f"{name}*{weight:g}" for name, weight in weights.items())
