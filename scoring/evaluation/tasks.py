"""A task, loaded once and used for many runs: its texts for checking, or its gold for scoring."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from scoring.evaluation.alignment import Alignment, align
from scoring.evaluation.results import Check, Score
from scoring.evaluation.tally import Tally
from scoring.format import Annotation
from scoring.formats import get_format
from scoring.inputs.corpus import Corpus, Datasets
from scoring.inputs.sources import Source
from scoring.limits import Limits
from scoring.problems import ProblemCollector, UsageError
from scoring.progress import Progress


class Texts:
    """Checks runs. It never reads the gold, so no message can give it away."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.format = corpus.format

    def expected_files(self) -> list[str]:
        return self._corpus.expected_files()

    def check(self, run: Source, limits: Limits | None = None, *, progress: Progress | None = None) -> Check:
        problems = ProblemCollector()
        documents = sum(1 for _ in self._corpus.read_run(run, limits or Limits(), problems, progress))
        return Check(problems.as_list(), documents)


class Gold:
    """Scores runs. `problems` are the warnings about the gold itself."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.format = corpus.format
        self.problems = corpus.problems
        self.format.use_gold(document.gold for document in corpus.documents)

    @property
    def documents(self) -> list[str]:
        return [document.name for document in self._corpus.documents]

    def score(self, run: Source, limits: Limits | None = None, *, progress: Progress | None = None) -> Score:
        """Raises InputError if the run has errors, which are those that `Texts.check` reports."""
        problems = ProblemCollector()
        tally = Tally(self.format, self._corpus.documents)
        for document, predicted in self._corpus.read_run(run, limits or Limits(), problems, progress):
            if not problems.errors:
                tally.add(document, predicted)
        problems.raise_errors()
        return Score(tally.counts(), problems.as_list())

    def score_itself(self) -> Score:
        """The gold as if it were a run, which also gives the corpus's counts by label."""
        tally = Tally(self.format, self._corpus.documents)
        for document in self._corpus.documents:
            # Matchings tell annotations apart by identity.
            tally.add(document, deepcopy(document.gold))
        return Score(tally.counts(), self.problems)

    def align(self, run: Source, document: str, limits: Limits | None = None) -> Alignment:
        """One document, named as in `Counts.documents`, with what the run got right and wrong in it."""
        wanted = next((each for each in self._corpus.documents if each.name == document), None)
        if wanted is None:
            raise UsageError(f"The gold has no document {document!r}.")
        problems = ProblemCollector()
        predicted: Sequence[Annotation] = ()
        for each, annotations in self._corpus.read_run(run, limits or Limits(), problems):
            if each is wanted:
                predicted = annotations
                break
        problems.raise_errors()
        return align(self.format, wanted, predicted)


def load_texts(
    format_name: str, texts: Datasets, options: Mapping[str, Any] | None = None, limits: Limits | None = None
) -> Texts:
    """Raises InputError if there are no readable texts."""
    return Texts(Corpus(get_format(format_name, options), texts, limits or Limits(), with_gold=False))


def load_gold(
    format_name: str, gold: Datasets, options: Mapping[str, Any] | None = None, limits: Limits | None = None
) -> Gold:
    """Raises InputError if the gold has errors, or no annotation files for this format."""
    return Gold(Corpus(get_format(format_name, options), gold, limits or Limits(), with_gold=True))
