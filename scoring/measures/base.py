"""What every measure has, and the kinds of measure that are computed from statistics of each document."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"


class _Unanswered(tuple[()]):
    """No predictions, like any empty sequence, but told from an empty answer by `is`."""


#: What `Format.statistics` gets as the predictions for a document that the run leaves out.
UNANSWERED = _Unanswered()

#: Each class of measure by its `formula`, so that a stored measure can be made again.
FORMULAS: dict[str, type["Measure"]] = {}


@dataclass(frozen=True)
class Measure:
    """A score's name, title, direction and scale.

    This class computes nothing: it describes a total that is given from outside. Its subclasses compute theirs.
    A measure is stored with the evidence, as its `formula` and its fields, so fields must be plain values or tuples.
    """

    #: The name under which this class is stored. Each subclass has its own.
    formula: ClassVar[str] = "total"
    #: Whether it means something for a single document, as an error does and a correlation does not.
    per_document: ClassVar[bool] = False

    name: str
    title: str
    higher_is_better: bool = True
    #: The lowest and the highest possible score. None stands for no bound.
    scale: tuple[float | None, float | None] = (0, 1)

    def __init_subclass__(cls) -> None:
        if "formula" not in vars(cls):
            cls.formula = f"{cls.__module__}.{cls.__qualname__}"
        FORMULAS[cls.formula] = cls

    @property
    def decimals(self) -> int:
        """How many decimal places to show."""
        if self.scale[1] == 100:
            return 2
        return 4

    @property
    def direction(self) -> str:
        """The direction in words, for headings."""
        if self.higher_is_better:
            return "higher is better"
        return "lower is better"

    def show(self, score: float | None) -> str:
        """Return a score as people read it."""
        if score is None:
            return "undefined"
        return f"{score:.{self.decimals}f}"

    def to_json(self) -> dict[str, Any]:
        """Return the stored form: the formula and the fields."""
        stored: dict[str, Any] = {"formula": self.formula}
        for name, value in asdict(self).items():
            stored[name] = list(value) if isinstance(value, tuple) else value
        return stored

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Measure":
        """Rebuild a measure from what `to_json` gave. Its formula must be in `FORMULAS`."""
        fields: dict[str, Any] = {}
        for name, value in stored.items():
            fields[name] = tuple(value) if isinstance(value, list) else value
        return FORMULAS[fields.pop("formula")](**fields)


FORMULAS[Measure.formula] = Measure


def without_formula(measure: Measure) -> Measure:
    """Return only a measure's name, title, direction and scale, which can be stored and read without its code."""
    return Measure(measure.name, measure.title, measure.higher_is_better, measure.scale)


@dataclass(frozen=True)
class DocumentMeasure(Measure):
    """A measure that is computed from statistics of each document. Subclass `SumMeasure` where sums are enough."""

    #: The names of the statistics that it reads, in the order in which it gets them. By default, its own name.
    statistics: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.statistics or (self.name,)

    def weighted_scores(self, runs: Floats, weights: Floats) -> Floats:
        """Return each run's score (rows) in each resample (columns), and NaN where it is undefined.

        `runs` has the shape (runs, statistics, documents). `weights` says how many times each document (rows) is in
        each resample (columns).
        """
        raise NotImplementedError(f"{type(self).__name__} must define weighted_scores.")


class SumMeasure(DocumentMeasure):
    """A measure that follows from the sums of its statistics over the documents, as BLEU does."""

    per_document: ClassVar[bool] = True

    def terms(self, statistics: Floats) -> Floats:
        """Return what is summed: by default the statistics as they are. The first axis of both says which."""
        return statistics

    def from_sums(self, sums: Floats) -> Floats:
        """Return the score, or NaN where it is undefined.

        `sums[0]` is the sum of the first term, and so on. Each is an array that stands for many runs and resamples,
        so use numpy's operations. Dividing by 0 is harmless.
        """
        raise NotImplementedError(f"{type(self).__name__} must define from_sums.")

    def weighted_scores(self, runs: Floats, weights: Floats) -> Floats:
        return self.from_sums(self.terms(runs.swapaxes(0, 1)) @ weights)


class Mean(SumMeasure):
    """The mean of one statistic, over the documents that have a value for it."""

    formula: ClassVar[str] = "mean"

    def terms(self, statistics: Floats) -> Floats:
        import numpy as np

        values = statistics[0]
        has_value = ~np.isnan(values)
        return np.stack([np.where(has_value, values, 0), has_value])

    def from_sums(self, sums: Floats) -> Floats:
        total, documents = sums
        return total / documents
