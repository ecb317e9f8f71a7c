"""A run's errors by note and label, in a form that is small enough to keep and quick to ask."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import scoring
from scoring.evaluation.counts import NUMBERS_PER_LABEL
from submissions.models import Evaluation
from submissions.services.results.note_files import has_large_gold

#: How many large runs' indexes each web process keeps.
MOST_KEPT = 4
#: What a label has in a column that does not apply to it.
NO_VALUE = "N/A"


class Note(NamedTuple):
    #: Its place among the task's documents, from 1.
    number: int
    name: str
    metrics: scoring.Metrics


class NoteIndex:
    """What the error viewer needs of a run's counts, under the primary criterion.

    There may be a million notes, so their names are one string and their counts are arrays, with one place for each
    label of each note.
    """

    def __init__(self, counts: scoring.Counts) -> None:
        import numpy

        names = counts.documents
        self._names = "".join(names)
        self._name_starts = numpy.fromiter(accumulate(map(len, names), initial=0), numpy.int64)
        self._in_order_of_name = numpy.array(sorted(range(len(names)), key=names.__getitem__), numpy.int32)

        cells = counts.cells[counts.criteria[0]]
        table = numpy.fromiter(chain.from_iterable(cells), numpy.int32).reshape(-1, NUMBERS_PER_LABEL)
        self._labels, self._gold, self._predicted, self._correct = table.T
        labels_per_note = numpy.fromiter(map(len, cells), numpy.int32) // NUMBERS_PER_LABEL
        self._notes = numpy.repeat(numpy.arange(len(names), dtype=numpy.int32), labels_per_note)

        self._label_indexes = {label: index for index, label in enumerate(counts.labels)}
        #: The metrics of each label that occurs.
        self.by_label = counts.by_label()
        #: Each label's words, such as ["Drug", "Trigger"].
        self.words_by_label: dict[str, list[str]] = {}
        for label, facets in zip(counts.labels, counts.facets, strict=True):
            words = [facets[column] for column in counts.label_columns]
            self.words_by_label[label] = [word for word in words if word != NO_VALUE] or words

    def __len__(self) -> int:
        return len(self._in_order_of_name)

    def name_of(self, number: int) -> str:
        return self._names[self._name_starts[number - 1] : self._name_starts[number]]

    def in_words(self, label: str) -> str:
        return " ".join(self.words_by_label.get(label, [label]))

    def hardest_numbers(self, label: str = "", kind: str = "") -> list[int]:
        """Return the numbers of the notes that have errors of this label and kind, those with the most first."""
        import numpy

        wanted = self._labels == self._label_indexes[label] if label else slice(None)
        notes = self._notes[wanted]
        missed = numpy.bincount(notes, (self._gold - self._correct)[wanted], minlength=len(self))
        spurious = numpy.bincount(notes, (self._predicted - self._correct)[wanted], minlength=len(self))
        errors = missed + spurious
        errors_of_kind = {"": errors, "missed": missed, "spurious": spurious}[kind]
        indexes = self._in_order_of_name[errors_of_kind[self._in_order_of_name] > 0]
        # The last key decides first, and ties stay in the order of the names.
        order = numpy.lexsort((-errors[indexes], -errors_of_kind[indexes]))
        return list((indexes[order] + 1).tolist())

    def notes(self, numbers: Sequence[int], label: str = "") -> list[Note]:
        """Return the notes with these numbers, each with its metrics for one label or for all."""
        import numpy

        firsts = self._notes.searchsorted(numpy.array(numbers, numpy.int32) - 1).tolist()
        ends = self._notes.searchsorted(numpy.array(numbers, numpy.int32)).tolist()
        notes = []
        for number, first, end in zip(numbers, firsts, ends, strict=True):
            found = []
            for at in range(first, end):
                if not label or self._labels[at] == self._label_indexes[label]:
                    found.append((int(self._gold[at]), int(self._predicted[at]), int(self._correct[at])))
            notes.append(Note(number, self.name_of(number), scoring.Metrics.over(found)))
        return notes


def note_index(evaluation: Evaluation) -> NoteIndex | None:
    """Return the evaluation's index, or None in a format that matches no items.

    A large run's is kept, so that its stored counts are parsed once, and not for each note.
    """
    if evaluation.f1 is None:
        return None
    if has_large_gold(evaluation):
        return _kept_index(evaluation.pk, (evaluation.created_at, evaluation.run.file.sha256))
    return _read_index(evaluation.pk)


@lru_cache(maxsize=MOST_KEPT)
def _kept_index(evaluation_id: int, identity: object) -> NoteIndex:
    """Read an index once. `identity` tells apart two evaluations that have had one id, as after a restore."""
    return _read_index(evaluation_id)


def _read_index(evaluation_id: int) -> NoteIndex:
    stored = Evaluation.objects.values_list("counts", flat=True).get(pk=evaluation_id)
    counts = scoring.Evidence.from_json(stored).counts
    assert counts is not None
    return NoteIndex(counts)
