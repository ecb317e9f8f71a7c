"""A task, loaded once and used for many runs: its texts for checking, or its gold for scoring."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from scoring.evaluation.alignment import Alignment, align
from scoring.evaluation.recorder import Recorder
from scoring.evaluation.results import Check, Score
from scoring.evaluation.votes import majority_of
from scoring.format import Annotation, Format
from scoring.formats import get_format
from scoring.formats.files import Files
from scoring.inputs.corpus import Corpus, Datasets, Document, sources_by_name
from scoring.inputs.sources import Source, source_name
from scoring.inputs.unread_files import UnreadCorpus
from scoring.limits import Limits
from scoring.problems import InputError, ProblemCollector, UsageError
from scoring.progress import Progress
from scoring.reading import Vocabulary


class Texts:
    """A task's texts, loaded to check runs against. It never reads the gold, so no message can give that away."""

    def __init__(self, corpus: Corpus, known_labels: Vocabulary | None = None) -> None:
        self._corpus = corpus
        self._known_labels = known_labels
        self.format = corpus.format

    def expected_files(self) -> list[str]:
        """Return the path of each file that a complete run has."""
        return self._corpus.expected_files()

    def check(self, run: Source, limits: Limits | None = None, *, progress: Progress | None = None) -> Check:
        """Return a run's problems and how many documents it answers. It never raises on a bad run."""
        problems = ProblemCollector()
        answers = self._corpus.read_run(run, limits or Limits(), problems, progress, self._known_labels)
        documents = sum(1 for _ in answers)
        return Check(problems.as_list(), documents)


class Gold:
    """A task's gold, loaded to score runs against. `problems` are the warnings about the gold itself."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.format = corpus.format
        self.problems = corpus.problems
        self.format.use_gold(document.gold for document in corpus.documents)

    @property
    def documents(self) -> list[str]:
        """The unique name of each document."""
        return [document.name for document in self._corpus.documents]

    @property
    def labels(self) -> dict[str, list[str]]:
        """The gold's classes or types, by category. They are sorted, since their order could tell of its answers."""
        return {category: sorted(labels) for category, labels in self._corpus.gold_labels.items()}

    @property
    def slices(self) -> dict[str, list[str]]:
        """By slice column, the value of each of `documents`. It is "" where a dataset has no such column."""
        documents = self._corpus.documents
        columns = dict.fromkeys(column for group in self._corpus.groups for column in group.slices)
        return {column: [document.slices.get(column, "") for document in documents] for column in columns}

    @property
    def groups(self) -> list[str]:
        """The value in the group column of each of `documents`, or ""."""
        return [document.group for document in self._corpus.documents]

    def expected_files(self) -> list[str]:
        """Return the path of each file that a complete run has."""
        return self._corpus.expected_files()

    def score(self, run: Source, limits: Limits | None = None, *, progress: Progress | None = None) -> Score:
        """Score a run. Raises InputError if it has errors, which are those that `Texts.check` reports."""
        problems = ProblemCollector()
        recorder = Recorder(self.format, self._corpus.documents)
        for document, predicted in self._corpus.read_run(run, limits or Limits(), problems, progress):
            if not problems.errors:
                recorder.add(document, predicted)
        problems.raise_errors()
        return Score.of(replace(recorder.evidence(), slices=self.slices), problems.as_list())

    def score_vote(self, runs: Sequence[Source], limits: Limits | None = None) -> Score:
        """Score the majority vote of these runs, of which the best comes first. It is worked out without the gold.

        Raises UsageError if the format has no vote, and InputError if a run has errors.
        """
        if not self.format.voting:
            raise UsageError(f"Runs in the format {self.format.name} cannot be combined by a vote.")
        answers_by_run = []
        for run in runs:
            problems = ProblemCollector()
            answers_by_run.append(dict(self._corpus.read_run(run, limits or Limits(), problems)))
            problems.raise_errors()
        recorder = Recorder(self.format, self._corpus.documents)
        for document in self._corpus.documents:
            if any(document in answers for answers in answers_by_run):
                ballots = [answers.get(document, ()) for answers in answers_by_run]
                recorder.add(document, majority_of(self.format, ballots))
        return Score.of(recorder.evidence(), [])

    def score_itself(self) -> Score:
        """Score the gold as if it were a run, which also gives the corpus's counts by label."""
        recorder = Recorder(self.format, self._corpus.documents)
        copies: dict[int, Sequence[Annotation]] = {}  # Many documents may share one tuple, which is copied once.
        for document in self._corpus.documents:
            # Matchings tell annotations apart by identity.
            predicted = copies.get(id(document.gold)) or deepcopy(document.gold)
            if isinstance(predicted, tuple):
                copies[id(document.gold)] = predicted
            recorder.add(document, predicted)
        return Score.of(replace(recorder.evidence(), slices=self.slices), self.problems)

    def align(self, run: Source, document: str, limits: Limits | None = None) -> Alignment:
        """Return one document, named as in `Counts.documents`, with what the run got right and wrong in it."""
        wanted = self._find_document(document)
        problems = ProblemCollector()
        predicted: Sequence[Annotation] = ()
        for answered, annotations in self._corpus.read_run(run, limits or Limits(), problems):
            if answered is wanted:
                predicted = annotations
                break
        problems.raise_errors()
        return align(self.format, wanted, predicted)

    def align_all(self, run: Source, limits: Limits | None = None) -> Iterator[Alignment]:
        """Yield what `align` gives for each document, in no certain order. The run is read only once."""
        problems = ProblemCollector()
        answered = set()
        for document, predicted in self._corpus.read_run(run, limits or Limits(), problems):
            answered.add(document)
            yield align(self.format, document, predicted)
        problems.raise_errors()
        for document in self._corpus.documents:
            if document not in answered:
                yield align(self.format, document, ())

    def _find_document(self, name: str) -> Document:
        for document in self._corpus.documents:
            if document.name == name:
                return document
        raise UsageError(f"The gold has no document {name!r}.")


def load_texts(
    format_name: str,
    texts: Datasets,
    options: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
    *,
    known_labels: Vocabulary | None = None,
) -> Texts:
    """Load a task's texts, to check runs against. Raises InputError if there are no readable texts.

    With `known_labels`, such as `Gold.labels`, any other label is an error that lists them. Labels that the options
    or a scheme fix take their place.
    """
    format = get_format(format_name, options)
    return Texts(_corpus(format, texts, limits, with_gold=False), known_labels)


def load_gold(
    format_name: str, gold: Datasets, options: Mapping[str, Any] | None = None, limits: Limits | None = None
) -> Gold:
    """Load a task's gold, to score runs against. Raises InputError if it has errors, or no files of this format."""
    format = get_format(format_name, options)
    corpus = _corpus(format, gold, limits, with_gold=True)
    try:
        return Gold(corpus)
    except InputError as error:
        # The format refused the gold as a whole. The warnings may tell which lines are the cause.
        refusals = [replace(problem, file=problem.file or _name_of(gold)) for problem in error.problems]
        raise InputError([*refusals, *corpus.problems]) from None


def _name_of(datasets: Datasets) -> str | None:
    """Return the name of the only source, or None if there are several."""
    sources = list(sources_by_name(datasets).values())
    if len(sources) > 1:
        return None
    return source_name(sources[0])


def _corpus(format: Format, datasets: Datasets, limits: Limits | None, *, with_gold: bool) -> Corpus:
    if isinstance(format, Files):
        return UnreadCorpus(format)
    return Corpus(format, datasets, limits or Limits(), with_gold=with_gold)
