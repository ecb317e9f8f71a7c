"""What a scoring format provides. Archives, file names, metrics and resampling are the engine's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from scoring.options import Option, as_word, parse_options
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


Pairs = Sequence[tuple[Annotation, Annotation]]


class Criterion(NamedTuple):
    """A way to pair gold with predicted annotations, one to one. One that ignores labels has only an overall row."""

    name: str
    match: Callable[[Any, Any], Pairs]
    by_label: bool = True


class Units(NamedTuple):
    """What a table counts beside its scores: gold items whose `facet` is `value`, such as triggers for events."""

    noun: str
    facet: str
    value: str


@dataclass(frozen=True)
class Breakdown:
    """A table of results whose rows group labels by their facets (see `Format.facets`).

    `criterion` names a secondary criterion. With `only`, a facet and its value, all other labels share one last
    row. `units` are counted for each value of the first facet; with `density` they also split its documents.
    Rows are in alphabetical order, except that the values in `order` come first.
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
    """A small invented dataset and an imperfect run, as file names and contents, with the counts that they score."""

    gold: Mapping[str, str]
    run: Mapping[str, str]
    counts: tuple[int, int, int]


class Format(ABC):
    """Subclass `StandoffFormat` or `OneFileFormat`. Threads share an instance, so reading must not change it."""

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
    accepts: ClassVar[tuple[Option, ...]] = ()
    #: The name of a file beside the gold that `use_scheme` reads, and that every release carries.
    scheme_file: ClassVar[str | None] = None
    #: False if labels are for whole documents.
    has_spans: ClassVar[bool] = True
    #: Whether results have a confusion matrix; see `place`.
    has_confusions: ClassVar[bool] = False
    #: The facets that stand for a label in CSV files and pandas tables.
    label_columns: ClassVar[tuple[str, ...]] = ("label",)

    breakdowns: Sequence[Breakdown] = ()

    def __init_subclass__(cls) -> None:
        if "run_kind" in vars(cls) and "answer_kinds" not in vars(cls):
            cls.answer_kinds = frozenset({cls.run_kind})

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self.options = parse_options(self.name, self.accepts, {} if options is None else options)

    @property
    def flags(self) -> list[str]:
        """The words that give these options on the command line."""
        words = []
        for option in self.accepts:
            value = self.options[option.name]
            if value != option.default:
                words += [f"--{option.name}"] if value is True else [f"--{option.name}", as_word(value)]
        return words

    @property
    def signature(self) -> str:
        """Equal signatures mean comparable scores."""
        values = [(option.name, self.options[option.name]) for option in self.accepts if option.changes_scores]
        settings = [f"{name}:{as_word(value)}" for name, value in values if as_word(value)]
        return "|".join([self.name, f"v{self.version}", *settings])

    @property
    def vocabulary(self) -> Vocabulary:
        """The labels that exist, by what they are; see `Reading.label`."""
        return {}

    @property
    def average(self) -> Average:
        return "micro"

    @property
    def metric_name(self) -> str:
        return metric_name(self.average)

    @property
    @abstractmethod
    def criteria(self) -> Sequence[Criterion]:
        """The primary criterion, then any secondary ones."""

    @abstractmethod
    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        """The annotations of each document that a file answers, given only the texts that it is about."""

    def use_scheme(self, content: str, reading: Reading) -> None:  # noqa: B027
        """Called with the content of `scheme_file`, if there is one, before anything is read."""

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:  # noqa: B027
        """Called once the gold is read. What it learns may guide matching, but never reading."""

    def counted(self, annotations: Sequence[Annotation]) -> Sequence[Annotation]:
        """The items that count. Add the arguments if they are scored by themselves."""
        return annotations

    def facets(self, label: str) -> dict[str, str]:
        """What breakdowns may group a label by."""
        return {"label": label}

    def place(self, annotation: Annotation) -> Hashable:
        """Where an annotation stands, its label aside. Another label in the same place is a confusion."""
        return annotation.start, annotation.end

    def locator(self, text: str) -> Callable[[Annotation], tuple[int, int]]:
        """Turns an annotation's `start` and `end` into code-point offsets, if they are something else."""
        return lambda annotation: (annotation.start, annotation.end)


class StandoffFormat(Format):
    """Each document is a `.txt` file, and its annotations are in a file of the same name."""

    @abstractmethod
    def read(self, content: str, text: str, reading: Reading) -> Sequence[Annotation]:
        """The annotations in one file. Report faults to `reading`; never raise."""

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        return {name: self.read(content, text, reading) for name, text in texts.items()}

    def fit_text(self, text: str, gold: str) -> str:
        """The text as the gold file counts it, no shorter than before, where tools count it in several ways."""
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
        """What participants are given in place of a gold file."""

    @abstractmethod
    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """The text of each document, by name: the same from a gold file and from its input."""


def metric_name(average: Average) -> str:
    return "macro F1" if average == "macro" else "F1"
