"""Everything that a run's scores, intervals and tests are computed from, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from typing import Any

from scoring.evaluation import stored_evidence
from scoring.evaluation.counts import Counts
from scoring.evaluation.scores import document_scores, pooled_score
from scoring.formats.files import NO_MEASURE
from scoring.measures import CountMeasure, DocumentMeasure, Mean, Measure
from scoring.measures.base import without_formula
from scoring.measures.choice import (
    RankBy,
    find_measure,
    parse_rank_by,
    ranking_measure,
    resolve_weights,
    weighted_mean,
)
from scoring.problems import UsageError
from scoring.wording import listing


@dataclass(frozen=True)
class Evidence:
    """One run's measures, and what they are computed from. It holds no text, and needs neither files nor format.

    Each measure reads one of three kinds of evidence, and a run may have several kinds:

    - `counts`, for matching and classification.
    - `statistics`: by name, a number for each of `documents`, or None where a document has none.
    - `totals`: by a measure's name, a score that was given from outside. It cannot be resampled.

    A score is a finite number, or None if it is undefined, as the correlation of a constant run is. Never NaN.
    """

    signature: str
    measures: list[Measure]
    #: The weight of each measure that ranks, by name. Usually there is one.
    rank_by: dict[str, float]
    #: Each document's unique name, and its dataset ("" if the gold was a single source).
    documents: list[str] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)
    counts: Counts | None = None
    statistics: dict[str, list[float | None]] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    #: "documents", "datasets", or "" for a score of all documents together.
    mean_over: str = ""
    #: Each document's group, as a number, if documents are resampled in groups.
    groups: list[int] | None = None
    #: Where there are no counts, a number for each document to sort by. It cannot be guessed without the gold.
    shuffle: list[int] | None = None
    #: Whether someone who knows the run could work out gold answers from the statistics.
    statistics_reveal_gold: bool = False
    #: By slice column, the value of each of `documents`, as in `Gold.slices`.
    slices: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of_counts(cls, counts: Counts) -> "Evidence":
        """Return the evidence of plain counts, ranked by their primary F1."""
        return cls(**stored_evidence.fields_of_counts(counts))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Evidence":
        """Rebuild evidence from what `to_json` or `Counts.to_json` gave. Raises UsageError if it cannot be read."""
        return cls(**stored_evidence.read(data))

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, as plain lists and dicts. If there are counts, `Counts.from_json` reads it too."""
        return stored_evidence.write(vars(self))

    @property
    def measure(self) -> Measure:
        """The measure that ranks."""
        if not self.measures:
            raise UsageError(NO_MEASURE)
        return ranking_measure(self.measures, self.rank_by)

    @cached_property
    def score(self) -> float | None:
        """The score that ranks."""
        parts = [self.score_of(name) for name in self.rank_by]
        if len(parts) == 1:
            return parts[0]
        return weighted_mean(parts, list(self.rank_by.values()))

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """Every measure's score by its name, the one that ranks first."""
        scores = {self.measure.name: self.score}
        for measure in self.measures:
            if measure.name not in scores:
                scores[measure.name] = self.score_of(measure.name)
        return scores

    def score_of(self, name: str) -> float | None:
        """Return the score under one measure."""
        measure = find_measure(self.measures, name)
        if not _is_computed(measure):
            return self.totals.get(measure.name)
        if self.mean_over == "datasets":
            by_dataset = [part.score_of(name) for part in self.by_dataset.values()]
            return weighted_mean(by_dataset, [1] * len(by_dataset))
        if self.averages_documents(measure):
            defined = [score for score in document_scores(measure, self.counts, self.statistics) if score is not None]
            return weighted_mean(defined, [1] * len(defined))
        return pooled_score(measure, self.counts, self.statistics)

    def averages_documents(self, measure: Measure) -> bool:
        """Whether `mean_over` turns this measure into the mean of each document's score."""
        return self.mean_over == "documents" and isinstance(measure, CountMeasure) and measure.per_document

    def summary(self) -> dict[str, Any]:
        """Return the keys that results, receipts and leaderboard rows share in JSON."""
        measure = self.measure
        return {
            "score": self.score,
            "measure": measure.name,
            "higher_is_better": measure.higher_is_better,
            "scores": dict(self.scores),
        }

    def document_scores(self, name: str | None = None) -> dict[str, float | None]:
        """Return each document's own score under a measure, by default `document_measure`.

        It is None for a document without a value, or with nothing on either side.
        """
        measure = self._per_document_measure(name)
        return dict(zip(self.documents, document_scores(measure, self.counts, self.statistics), strict=True))

    def _per_document_measure(self, name: str | None) -> Measure:
        """Return the named measure, or else `document_measure`. Raises UsageError unless it scores single documents."""
        measure = self.document_measure if name is None else find_measure(self.measures, name)
        if measure is None or not measure.per_document:
            raise UsageError(f"{name or self.measure.name} has no score for a single document.")
        return measure

    @property
    def document_measure(self) -> Measure | None:
        """The measure to show beside single documents: one that ranks if it can, or else the first that can."""
        ranking = [find_measure(self.measures, name) for name in self.rank_by]
        for measure in [*ranking, *self.measures]:
            if measure.per_document:
                return measure
        return None

    def worst_documents(self, name: str | None = None) -> list[tuple[str, float]]:
        """Return the name and score of each document that has one, the worst first."""
        scored = [(document, score) for document, score in self.document_scores(name).items() if score is not None]
        measure = self._per_document_measure(name)
        return sorted(scored, key=lambda pair: pair[1], reverse=not measure.higher_is_better)

    @property
    def supports_tests(self) -> bool:
        """Whether the score that ranks can be resampled and sliced. A total from outside cannot."""
        return all(_is_computed(find_measure(self.measures, name)) for name in self.rank_by)

    @property
    def reveals_gold(self) -> bool:
        """Whether even `without_names` could give answers away. Publish it only once the gold is released.

        Groups could, since a group's size may tell which one it is.
        """
        return self.statistics_reveal_gold or self.groups is not None

    @property
    def is_plain_counts(self) -> bool:
        """Whether the counts alone give the same rank, interval and p, as they do under a format's defaults."""
        if self.counts is None or self.mean_over or self.groups is not None:
            return False
        return self.measure == Evidence.of_counts(self.counts).measure

    def ranked_by(self, rank_by: RankBy) -> "Evidence":
        """Return a copy that another of its measures ranks, or a weighted mean such as `{"bleu": 1, "chrf": 2}`."""
        return replace(self, rank_by=resolve_weights(self.measures, parse_rank_by(rank_by)))

    def with_total(self, measure: Measure, score: float | None) -> "Evidence":
        """Return a copy with one more measure, of which only the total is known. None says that it is still to come."""
        totals = {name: total for name, total in self.totals.items() if name != measure.name}
        if score is not None:
            _require_finite(measure, [score])
            totals[measure.name] = score
        return replace(self._with_measure(without_formula(measure)), totals=totals)

    def with_values(self, measure: Measure, values: Mapping[str, float]) -> "Evidence":
        """Return a copy with one more measure: the mean of these values, by document. Some documents may have none."""
        _require_finite(measure, values.values())
        self._require_documents(values)
        column = f"value of {measure.name}"
        mean = Mean(measure.name, measure.title, measure.higher_is_better, measure.scale, (column,))
        statistics = {**self.statistics, column: [values.get(document) for document in self.documents]}
        return replace(self._with_measure(mean), statistics=statistics)

    def _with_measure(self, added: Measure) -> "Evidence":
        """Return a copy with this measure, which ranks if there was none."""
        by_name = {measure.name: measure for measure in [*self.measures, added]}
        return replace(self, measures=list(by_name.values()), rank_by=self.rank_by or {added.name: 1})

    def _require_documents(self, names: Iterable[str]) -> None:
        unknown = set(names).difference(self.documents)
        if unknown:
            raise UsageError(f"There are no such documents: {listing(sorted(unknown))}.")

    def subset(self, documents: Iterable[str]) -> "Evidence":
        """Return the evidence of these documents alone, such as those in one language. It has no totals."""
        wanted = set(documents)
        self._require_documents(wanted)
        return self.select([index for index, name in enumerate(self.documents) if name in wanted])

    @cached_property
    def by_dataset(self) -> dict[str, "Evidence"]:
        """The evidence of each dataset alone, by its name."""
        if self.mean_over == "datasets":
            return replace(self, mean_over="").split(self.datasets)
        return self.split(self.datasets)

    def split(self, values: Sequence[str]) -> dict[str, "Evidence"]:
        """Return the evidence of each slice, given a value for each of `documents`, such as its language."""
        indices: dict[str, list[int]] = {}
        for index, value in zip(range(len(self.documents)), values, strict=True):
            indices.setdefault(value, []).append(index)
        return {value: self.select(of_value) for value, of_value in indices.items()}

    def select(self, indices: Sequence[int]) -> "Evidence":
        """Return the documents with these indices, in this order. Totals and confusions stay only if all are kept."""

        def picked(values: Sequence[Any]) -> list[Any]:
            return [values[index] for index in indices]

        is_whole = len(indices) == len(self.documents)
        documents = picked(self.documents)
        datasets = picked(self.datasets)
        counts = self.counts
        if counts is not None:
            cells = {criterion: picked(by_document) for criterion, by_document in counts.cells.items()}
            confusions = counts.confusions if is_whole else None
            counts = replace(counts, documents=documents, datasets=datasets, cells=cells, confusions=confusions)
        return replace(
            self,
            documents=documents,
            datasets=datasets,
            counts=counts,
            statistics={name: picked(values) for name, values in self.statistics.items()},
            totals=self.totals if is_whole else {},
            groups=self.groups and picked(self.groups),
            shuffle=self.shuffle and picked(self.shuffle),
            slices={column: picked(values) for column, values in self.slices.items()},
        )

    def nameless_order(self) -> list[int]:
        """Return the documents' indices in an order that all runs share, and that does not tell their names."""
        if self.counts is not None:
            return self.counts.order_by_gold()
        keys = self.shuffle or range(len(self.documents))
        return sorted(range(len(self.documents)), key=lambda index: (self.datasets[index], keys[index]))

    def without_names(self, order: Sequence[int] | None = None) -> "Evidence":
        """Return a copy whose documents have numbers for names. Scores and p-values stay the same.

        It has no slices, which could tell a document too. See `reveals_gold` before publishing it.
        `order` is the `nameless_order` of any run on the same gold, if that is at hand.
        """
        ordered = self.select(order or self.nameless_order())
        numbers = [str(number) for number in range(1, len(self.documents) + 1)]
        counts = ordered.counts and replace(ordered.counts, documents=numbers)
        groups = ordered.groups and number_in_order(ordered.groups)
        return replace(ordered, documents=numbers, counts=counts, groups=groups, shuffle=None, slices={})


def number_in_order(keys: Iterable[object]) -> list[int]:
    """Replace each key by a number, from 0 in the order of first appearance: b, a, b gives 0, 1, 0."""
    numbers: dict[object, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _is_computed(measure: Measure) -> bool:
    return isinstance(measure, CountMeasure | DocumentMeasure)


def _require_finite(measure: Measure, values: Iterable[float]) -> None:
    for value in values:
        if not isfinite(value):
            raise UsageError(f"A score of {measure.name} must be a finite number, not {value}.")
