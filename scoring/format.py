"""What a scoring format provides. Archives, file names, metrics and resampling are the engine's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from scoring.measures import Measure, matching_measures
from scoring.measures.choice import find_measure, parse_rank_by, ranking_measure, resolve_weights, weights_as_word
from scoring.options import MEAN_OVER, RANK_BY, Option, as_word, parse_options, take_option
from scoring.problems import UsageError
from scoring.reading import Reading, Vocabulary

Average = Literal["micro", "macro"]


@dataclass(slots=True, eq=False)
class Annotation:
    """Something that a system marks. `label` is the row it is counted in, and `end` is exclusive.

    `arguments` are an event's arguments or a relation's two ends. A label for a whole document has no span.
    """

    label: str
    start: int = 0
    end: int = 0
    arguments: Sequence["Annotation"] = ()


@dataclass(slots=True, eq=False)
class Value(Annotation):
    """An answer in a format that is not about matching, such as `Value("3,5", value=3.5)`. `label` is what is shown."""

    value: Any = None


#: What a matching returns: each gold annotation that was found, with the prediction that found it.
Pairs = Sequence[tuple[Annotation, Annotation]]


class Criterion(NamedTuple):
    """A way to pair gold with predicted annotations, one to one, such as by exact or by overlapping spans.

    `match(gold, predicted)` returns the pairs. Set `by_label` to False if it ignores labels: its results then have
    only an overall row. Such a criterion may have a key `distinct`: annotations with equal keys then count once.
    """

    name: str
    match: Callable[[Any, Any], Pairs]
    by_label: bool = True
    distinct: Callable[[Any], Hashable] | None = None


class Noun(NamedTuple):
    """What pages call a format's documents, such as `Noun("query", "queries")`."""

    singular: str
    plural: str

    def counted(self, number: int) -> str:
        """Return the number with the noun: `1 query`, `1,200 queries`."""
        return f"{number:,} {self.singular if number == 1 else self.plural}"


class Units(NamedTuple):
    """What a table counts beside its scores: gold items whose `facet` is `value`, such as triggers for events."""

    noun: str
    facet: str
    value: str


@dataclass(frozen=True)
class Breakdown:
    """A table of results whose rows group labels by their facets (see `Format.facets`).

    `by` names the facets that make a row. The rest is optional:

    - `criterion` names a secondary criterion to use in place of the primary one.
    - `only` is a facet and a value. All labels without that value share one last row.
    - `units` are counted for each value of the first facet.
    - `density` splits each row by how many such units a document has.
    - `order` lists the values that come first. Other rows follow in alphabetical order.
    """

    name: str
    title: str
    by: tuple[str, ...]
    criterion: str | None = None
    only: tuple[str, str] | None = None
    units: Units | None = None
    density: bool = False
    order: tuple[str, ...] = ()


class Sample(NamedTuple):
    """A small invented dataset and an imperfect run, for `FormatContract` to test a format with.

    `gold` and `run` map file names to contents. `counts` are the gold, predicted and correct that the run scores.
    A format that is not about matching gives `scores` instead: some of the run's scores, by measure.
    """

    gold: Mapping[str, str]
    run: Mapping[str, str]
    counts: tuple[int, int, int] | None = None
    scores: Mapping[str, float] | None = None


class Format(ABC):
    """How one kind of task is read and matched. Subclass `StandoffFormat` or `OneFileFormat`, not this.

    Threads share an instance, so reading and matching must not change it.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    #: The kind of file that holds the gold and the runs, which is also its usual extension.
    run_kind: ClassVar[str]
    #: The kinds of file that give the answers away; by default `run_kind` alone.
    answer_kinds: ClassVar[frozenset[str]]
    #: Short Markdown for participants.
    guide: ClassVar[str]
    sample: ClassVar[Sample]
    #: Raise it whenever the same files would score differently.
    version: ClassVar[int] = 1
    #: Its options. Their values are in `self.options`.
    accepts: ClassVar[tuple[Option, ...]] = ()
    #: The name of a file beside the gold that `use_scheme` reads, and that every release carries.
    scheme_file: ClassVar[str | None] = None
    #: False if labels are for whole documents.
    has_spans: ClassVar[bool] = True
    #: Whether results have a confusion matrix; see `place`.
    has_confusions: ClassVar[bool] = False
    #: The facets that stand for a label in CSV files and pandas tables.
    label_columns: ClassVar[tuple[str, ...]] = ("label",)
    #: What pages call its documents.
    document_noun: ClassVar[Noun] = Noun("document", "documents")
    #: True if a run that leaves a document out is refused, since there is no worst answer to give it.
    needs_every_answer: ClassVar[bool] = False
    #: Set it to False if nobody could work out a gold answer from `statistics`, so that they may be published.
    statistics_reveal_gold: ClassVar[bool] = True

    #: How runs are combined in a majority vote. "annotations" keeps each one that most runs have, "plurality" gives a
    #: document its commonest answer, and "" says that they cannot be combined.
    voting: str = ""

    #: Its tables of results, beside the one by label.
    breakdowns: Sequence[Breakdown] = ()

    #: The weight of each measure that the option rank-by names, as given. It is empty by default.
    rank_by: Mapping[str, float] = {}
    #: The option mean-over: "documents", "datasets" or "".
    mean_over: str = ""

    def __init_subclass__(cls) -> None:
        if "run_kind" in vars(cls) and "answer_kinds" not in vars(cls):
            cls.answer_kinds = frozenset({cls.run_kind})

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        if options is None:
            options = {}
        if isinstance(options, Mapping):
            options = dict(options)
            common = {option: take_option(option, options) for option in self.common_options()}
            self.rank_by = parse_rank_by(common.get(RANK_BY))
            if common.get(MEAN_OVER):
                self.mean_over = str(MEAN_OVER.parse(common[MEAN_OVER]))
        self.options = parse_options(self.name, self.accepts, options)

    @classmethod
    def common_options(cls) -> list[Option]:
        """Return the options that every format has, but for any whose name this one uses for its own."""
        own_names = {option.name for option in cls.accepts}
        return [option for option in (RANK_BY, MEAN_OVER) if option.name not in own_names]

    def check_options(self) -> None:
        """Raise UsageError if the options do not go together. `get_format` calls it."""
        for name in self.ranking_weights:
            if self.mean_over == "documents" and not find_measure(self.measures, name).per_document:
                raise UsageError(f"{name} has no score for a single document. Leave out mean-over, or rank by another.")

    @property
    def flags(self) -> list[str]:
        """The words that give these options on the command line."""
        words = []
        for option in self.accepts:
            value = self.options[option.name]
            if value == option.default:
                continue
            words.append(f"--{option.name}")
            if value is not True:
                words.append(as_word(value))
        # The commands rank by one measure only.
        if len(self.rank_by) == 1:
            words += ["--rank-by", *self.rank_by]
        if self.mean_over:
            words += ["--mean-over", self.mean_over]
        return words

    @property
    def signature(self) -> str:
        """The name, the version and each option that changes scores, such as `labels|v1|average:macro`.

        Scores can be compared only if their signatures are equal.
        """
        parts = [self.name, f"v{self.version}"]
        for option in self.accepts:
            if not option.signed_at_default and self.options[option.name] == option.default:
                continue
            value = as_word(self.options[option.name])
            if option.changes_scores and value:
                parts.append(f"{option.name}:{value}")
        if self.rank_by and list(self.ranking_weights) != [self.measures[0].name]:
            parts.append(f"rank-by:{weights_as_word(self.ranking_weights)}")
        if self.mean_over:
            parts.append(f"mean-over:{self.mean_over}")
        return "|".join(parts)

    @property
    def measures(self) -> Sequence[Measure]:
        """Its measures, the default first: F1, precision and recall, then F1 under each secondary criterion."""
        return matching_measures([criterion.name for criterion in self.criteria], self.average)

    @property
    def ranking_weights(self) -> dict[str, float]:
        """The weight of each measure that ranks, by its name. The primary criterion's name means the default."""
        given = dict(self.rank_by)
        if self.criteria and self.criteria[0].name in given:
            given[self.measures[0].name] = given.pop(self.criteria[0].name)
        return resolve_weights(self.measures, given)

    @property
    def measure(self) -> Measure:
        """The measure that ranks."""
        return ranking_measure(self.measures, self.ranking_weights)

    @property
    def vocabulary(self) -> Vocabulary:
        """The labels that exist, by category, such as `{"type": ["Drug", "Dose"]}`. See `Reading.label`."""
        return {}

    @property
    def average(self) -> Average:
        """How the primary metric is averaged over labels."""
        return "micro"

    @property
    def metric_name(self) -> str:
        """The title of the measure that ranks."""
        return self.measure.title

    @property
    @abstractmethod
    def criteria(self) -> Sequence[Criterion]:
        """The primary criterion, then any secondary ones. A format that is not about matching has none."""

    @property
    def primary_labels(self) -> Collection[str] | None:
        """The labels that the primary criterion counts, or None for all."""
        return None

    def statistics(self, gold: Sequence[Any], predicted: Sequence[Any]) -> Mapping[str, float]:
        """Return the numbers that its measures read for one document, by name. Measures of counts need none.

        The arguments are what reading gave. `predicted` is empty if the run does not answer the document, which must
        score as the worst answer.
        """
        return {}

    def bulk_statistics(
        self, gold: Sequence[Sequence[Any]], predicted: Sequence[Sequence[Any]]
    ) -> Mapping[str, Sequence[float]]:
        """Return further statistics, each with a value for every document, where it is faster to get all at once.

        It is called only for a format without criteria.
        """
        return {}

    @abstractmethod
    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations of each document that a file answers. `texts` are those that it may be about."""

    def use_scheme(self, content: str, reading: Reading) -> None:  # noqa: B027
        """Called with the content of `scheme_file`, if there is one, before anything is read."""

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:  # noqa: B027
        """Called once the gold is read. What it learns may guide matching, but never reading.

        It may raise InputError, if the gold does not suit the options.
        """

    def counted(self, annotations: Sequence[Annotation]) -> Sequence[Annotation]:
        """Return the annotations that are scored. Override it to add arguments that are scored by themselves."""
        return annotations

    def facets(self, label: str) -> dict[str, str]:
        """Return what breakdowns may group a label by, such as `{"label": "TrAP", "group": "treatment–problem"}`."""
        return {"label": label}

    def place(self, annotation: Annotation) -> Hashable:
        """Return where an annotation stands, its label aside. Another label in the same place is a confusion."""
        return annotation.start, annotation.end

    def locator(self, text: str) -> Callable[[Annotation], tuple[int, int]]:
        """Return a function that gives an annotation's code-point offsets in this text.

        Override it if `start` and `end` count something else, such as tokens.
        """
        return lambda annotation: (annotation.start, annotation.end)


class StandoffFormat(Format):
    """Each document is a `.txt` file, and its annotations are in a file of the same name."""

    document_noun: ClassVar[Noun] = Noun("note", "notes")

    @abstractmethod
    def read(self, content: str, text: str, reading: Reading) -> Sequence[Annotation]:
        """Return the annotations in one file. Report faults to `reading`; never raise."""

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        annotations = {}
        for name, text in texts.items():
            annotations[name] = self.read(content, text, reading)
        return annotations

    def fit_text(self, text: str, gold: str) -> str:
        """Return the text as the gold file's offsets count it, for formats whose tools count in several ways.

        The result must be no shorter than `text`, so that scoring never refuses a span that checking accepted.
        """
        return text


class OneFileFormat(Format):
    """One file holds many documents, with their answers."""

    #: The extensions that such files are given, the most telling first.
    extensions: ClassVar[tuple[str, ...]]
    #: Completes "There are no documents here: expected …".
    input_description: ClassVar[str] = "a file that holds them all"

    @abstractmethod
    def has_answers(self, content: str) -> bool:
        """Whether this is a gold file. Such a file is never released as it is with the texts."""

    @abstractmethod
    def is_input(self, content: str) -> bool:
        """Whether this is what `without_answers` writes."""

    @abstractmethod
    def without_answers(self, content: str) -> str:
        """Return what participants are given in place of a gold file."""

    @abstractmethod
    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """Return the text of each document, by name. A gold file and its input must give the same."""


def metric_name(average: Average) -> str:
    """Return what the primary metric is called in headings."""
    if average == "macro":
        return "macro F1"
    return "F1"
