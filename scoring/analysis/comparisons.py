"""What comparing runs returns: their ranking, and the test of each pair."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scoring.evaluation.results import Rows
from scoring.measures import Measure
from scoring.problems import Problem, UsageError

if TYPE_CHECKING:
    import pandas

_F1 = Measure("f1", "F1")


@dataclass(frozen=True)
class RankedRun:
    """One run in a comparison: its rank, which ties share, and its `score` with a 95% interval."""

    name: str
    rank: int
    #: F1 under the primary criterion, whatever ranks. None if the format has no F1.
    f1: float | None
    #: None if the score cannot be resampled.
    interval: tuple[float, float] | None
    #: The share of bootstrap draws in which it took rank 1, 2 and so on.
    rank_distribution: list[float]
    score: float = 0.0
    #: Every measure's score by its name.
    scores: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Pair:
    """The test of two runs against each other.

    `difference` is a's score less b's, so it is negative where a is better and lower is better. `interval` is that
    difference's. `p_holm` is `p` adjusted for the number of pairs in the comparison.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_holm: float


@dataclass(frozen=True)
class Comparison:
    """The ranking of some runs, and the test of each pair of them.

    `runs` are best first, and in each of `pairs` a ranks no lower than b. Intervals are 95%. There are no pairs if
    only totals are known. `metric` is the title of the `measure` that ranks.
    """

    runs: list[RankedRun]
    pairs: list[Pair]
    method: str
    repetitions: int
    seed: int
    signature: str
    metric: str
    problems: list[Problem] = field(default_factory=list)
    measure: Measure = _F1
    #: The names of the runs whose score is undefined. They are in neither `runs` nor `pairs`.
    unranked: list[str] = field(default_factory=list)
    #: How many documents the tests draw from, or how many groups if there are any. None if it was not recorded.
    units: int | None = None

    def pair(self, a: str, b: str) -> Pair:
        """Return the test of a against b, turned round if b ranks higher."""
        for pair in self.pairs:
            if (pair.a, pair.b) == (a, b):
                return pair
            if (pair.a, pair.b) == (b, a):
                low, high = pair.interval
                return Pair(a, b, -pair.difference, (-high, -low), pair.p, pair.p_holm)
        raise UsageError(f"{a!r} and {b!r} are not two of the runs that were compared.")

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON that `compare --json` prints: every field, with lists for tuples."""
        return {
            **vars(self),
            "measure": self.measure.name,
            "higher_is_better": self.measure.higher_is_better,
            "scale": list(self.measure.scale),
            "runs": [self._run_as_dict(run) for run in self.runs],
            "pairs": [{**vars(pair), "interval": list(pair.interval)} for pair in self.pairs],
            "problems": [problem.as_dict() for problem in self.problems],
        }

    def _run_as_dict(self, run: RankedRun) -> dict[str, Any]:
        data = {**vars(run), "measure": self.measure.name, "higher_is_better": self.measure.higher_is_better}
        if run.interval:
            data["interval"] = list(run.interval)
        if run.f1 is None:
            del data["f1"]
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Comparison":
        """Rebuild a comparison from what `as_dict` gave."""
        fields = dict(data)
        higher_is_better = fields.pop("higher_is_better", True)
        scale = tuple(fields.pop("scale", _F1.scale))
        fields["measure"] = Measure(data.get("measure", _F1.name), data["metric"], higher_is_better, scale)
        fields["runs"] = [_run_from_dict(run) for run in data["runs"]]
        fields["pairs"] = [Pair(**_with_interval_as_tuple(pair)) for pair in data["pairs"]]
        fields["problems"] = [Problem(**problem) for problem in data["problems"]]
        return cls(**fields)

    def table(self) -> "pandas.DataFrame":
        """Return a frame with a row for each run."""
        rows = []
        for run in self.runs:
            low, high = run.interval or (None, None)
            rows.append((run.name, run.rank, run.f1, low, high, run.score))
        frame = Rows(["name", "rank", "f1", "low", "high", "score"], rows).as_frame()
        if all(run.f1 is None for run in self.runs):
            return frame[["name", "rank", "score", "low", "high"]]
        return frame

    def pair_table(self) -> "pandas.DataFrame":
        """Return a frame with a row for each pair."""
        rows = ((pair.a, pair.b, pair.difference, *pair.interval, pair.p, pair.p_holm) for pair in self.pairs)
        return Rows(["a", "b", "difference", "low", "high", "p", "p_holm"], rows).as_frame()


def _run_from_dict(data: Mapping[str, Any]) -> RankedRun:
    """Rebuild a run. One that release 0.1 wrote has only an F1."""
    f1 = data.get("f1")
    interval = data["interval"] and tuple(data["interval"])
    score = data.get("score", f1)
    return RankedRun(data["name"], data["rank"], f1, interval, data["rank_distribution"], score, data.get("scores", {}))


def _with_interval_as_tuple(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {**fields, "interval": tuple(fields["interval"])}
