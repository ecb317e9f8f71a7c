"""A run's score under each measure, as it is stored and as pages read it. The scorer uses this too, so no Django."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import scoring
from scoring.measures.choice import ranking_measure, resolve_weights, weighted_mean


def without_rank_by(signature: str) -> str:
    """Return a signature without its part on what ranks, which is applied whenever scores are read."""
    return "|".join(part for part in signature.split("|") if not part.startswith("rank-by:"))


def stored_measure(measure: scoring.Measure) -> dict[str, Any]:
    """Return what pages need to know of a measure, as JSON. It can be read without the plug-in that computes it."""
    return {
        "name": measure.name,
        "title": measure.title,
        "higher_is_better": measure.higher_is_better,
        "scale": list(measure.scale),
    }


def read_measure(stored: Mapping[str, Any]) -> scoring.Measure:
    low, high = stored["scale"]
    return scoring.Measure(stored["name"], stored["title"], stored["higher_is_better"], (low, high))


def stored_scores(evidence: scoring.Evidence) -> list[dict[str, Any]]:
    """Return each of a run's measures with its `score`, in the format's order, whichever of them ranks."""
    return [stored_measure(measure) | {"score": evidence.scores[measure.name]} for measure in evidence.measures]


class Score(NamedTuple):
    """A score with its measure. `value` is None where the measure is undefined."""

    measure: scoring.Measure
    value: float | None
    #: Whether it needs an outside measure, so that None means that no score has come.
    is_outside: bool = False

    def __str__(self) -> str:
        if self.value is None and self.is_outside:
            return "not scored"
        return self.measure.show(self.value)

    @property
    def merit(self) -> float:
        """A number that is larger for a better score."""
        return scoring.merit(self.value, self.measure.higher_is_better)


@dataclass(frozen=True)
class RunScores:
    """A run's scores as `stored_scores` gives them, and the weights of those that rank. With none, the first does."""

    stored: Sequence[Mapping[str, Any]]
    weights: Mapping[str, float]

    @cached_property
    def _each(self) -> dict[str, Score]:
        scores = {}
        for entry in self.stored:
            scores[entry["name"]] = Score(read_measure(entry), entry["score"], entry.get("outside", False))
        return scores

    @cached_property
    def main(self) -> Score:
        """The score that ranks."""
        measures = [score.measure for score in self._each.values()]
        weights = resolve_weights(measures, self.weights)
        parts = [self._each[name] for name in weights]
        if len(parts) == 1:
            return parts[0]
        mean = weighted_mean([part.value for part in parts], list(weights.values()))
        return Score(ranking_measure(measures, weights), mean, any(part.is_outside for part in parts))

    @property
    def others(self) -> list[Score]:
        """The scores that stand beside it."""
        return [score for score in self._each.values() if score.measure.name != self.main.measure.name]

    @property
    def by_name(self) -> dict[str, float | None]:
        """Every score by its measure's name, the one that ranks first."""
        return {score.measure.name: score.value for score in [self.main, *self.others]}

    def summary(self) -> dict[str, Any]:
        """Return the keys that a receipt has in JSON."""
        measure = self.main.measure
        return {
            "score": self.main.value,
            "measure": measure.name,
            "higher_is_better": measure.higher_is_better,
            "scores": self.by_name,
        }
