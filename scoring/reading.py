"""What a format's reader is handed: somewhere to report problems, and the right spelling of labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from scoring.limits import LONGEST_LABEL, Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.text import fold_label, nonblank_lines
from scoring.wording import clip, listing

# Explaining a span that misses its text is slow, and this many are enough to see a pattern.
_DIAGNOSED_SPANS = 300

#: Labels by their category, such as {"type": ["Drug", "Dose"], "value": ["past"]}.
Vocabulary = Mapping[str, Collection[str]]


class Reading:
    """The state of one pass over the gold or a run. The engine sets `file` before it hands each file to the format.

    `allowed` lists the labels that exist, and any other in one of its categories is an error. In the remaining
    categories any label is accepted. There `familiar`, the labels that the gold uses, decides how a label is spelt,
    and one that is not among them gets a warning.
    """

    def __init__(
        self, problems: ProblemCollector, limits: Limits, allowed: Vocabulary, familiar: Vocabulary | None = None
    ) -> None:
        self.file = ""
        self.problems = problems
        #: Whether this is a run. Otherwise it is a task's gold, or a dataset apart from any task.
        self.is_run = familiar is not None
        # By message: where `tell_organizer` first heard it, and how often.
        self._remarks: dict[str, Problem] = {}
        self._times_remarked: Counter[str] = Counter()
        self._limits = limits
        self._allowed = allowed
        self._familiar = familiar or {}
        # By category: each word as a file wrote it, and the label that it means.
        self._spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        # Each label, by its category and its folded form.
        self._labels: dict[tuple[str, str], str] = {}
        self._misplaced_spans = 0
        self._drifts: Counter[str] = Counter()
        for what, labels in {**self._familiar, **allowed}.items():
            for label in labels:
                self.add_label(what, label)

    def error(self, line: int | None, kind: str, message: str) -> None:
        self.problems.add(Problem("error", self.file, line, message, kind))

    def warning(self, line: int | None, kind: str, message: str) -> None:
        self.problems.add(Problem("warning", self.file, line, message, kind))

    def tell_organizer(self, line: int | None, kind: str, message: str) -> None:
        """Note something in the gold that the task's options pass over. Runs and bare datasets get no such warning."""
        if self.is_run:
            return
        if message not in self._remarks:
            self._remarks[message] = Problem("warning", self.file, line, message, kind)
        self._times_remarked[message] += 1

    def report_to_organizer(self) -> None:
        """Warn once of each thing that `tell_organizer` noted, at its first place."""
        for message, problem in self._remarks.items():
            times = self._times_remarked[message]
            if times > 1:
                problem = replace(problem, message=f"{message} This is the first of {times:,} places.")
            self.problems.add(problem)

    def lines(self, content: str) -> Iterable[tuple[int, str]]:
        """Return the number and stripped text of each line that is not blank, for files with an annotation on each.

        A file with more such lines than the limit of annotations is refused.
        """
        if self.has_few_lines(content):
            stripped = map(str.strip, content.split("\n"))
            return [(number, line) for number, line in enumerate(stripped, 1) if line]
        # There may be millions of lines, so they are counted without being held in memory.
        for annotations, _ in enumerate(nonblank_lines(content), 1):
            self.check_size(annotations)
        return nonblank_lines(content)

    def has_few_lines(self, content: str) -> bool:
        """Whether a file has too few lines to pass the limit of annotations, so that all may be held in memory."""
        return content.count("\n") < self._limits.annotations_per_document

    def check_size(self, annotations: int) -> None:
        """Refuse the whole input if one document has too many annotations."""
        if annotations > self._limits.annotations_per_document:
            limit = f"{self._limits.annotations_per_document:,}"
            message = f"A document has more than the limit of {limit} annotations. Look for repeated output."
            raise FatalProblem(self.file, "too-many-annotations", message)

    def label(self, what: str, word: str, line: int) -> str:
        """Return the label that `word` means, whatever its case and with spaces for underscores.

        `what` is its category in the vocabulary, such as "type". A word that is no label of the task is reported.
        """
        return self._spellings[what].get(word) or self._learn(what, word, line)

    def spellings(self, what: str) -> Mapping[str, str]:
        """Return what `label` has answered so far in a category, for a reader's innermost loop to try first."""
        return self._spellings[what]

    def is_fixed(self, what: str) -> bool:
        """Whether a category's labels are all known, so that any other is an error."""
        return what in self._allowed

    def add_label(self, what: str, label: str) -> None:
        """Make this a label of its own, even if it differs from another only in spelling."""
        self._spellings[what][label] = label
        self._labels.setdefault((what, fold_label(label)), label)

    def vocabulary(self) -> dict[str, list[str]]:
        """Return the labels known or met so far, by category."""
        labels = {}
        for what, spellings in self._spellings.items():
            if spellings:
                labels[what] = list(dict.fromkeys(spellings.values()))
        return labels

    def _learn(self, what: str, word: str, line: int) -> str:
        """Find the label for a spelling that has not been met yet, and remember it."""
        key = (what, fold_label(word))
        if key not in self._labels:
            if self.is_run and len(word) > LONGEST_LABEL:
                self._report_too_long(what, word, line)
                return clip(word)
            if what in self._allowed:
                self._report_unknown(what, word, line)
                return word
            if what in self._familiar:
                self._warn_unfamiliar(what, word, line)
            self._labels[key] = unicodedata.normalize("NFC", "_".join(word.split()))
        label = self._labels[key]
        self._spellings[what][word] = label
        return label

    def _report_too_long(self, what: str, word: str, line: int) -> None:
        cause = f"The {what} “{clip(word)}” has {len(word):,} characters, and the limit is {LONGEST_LABEL:,}."
        self.error(line, "long-label", f"{cause} Look for text that was written in a label's place.")

    def _report_unknown(self, what: str, word: str, line: int) -> None:
        known = self._allowed[what]
        advice = ""
        if not self.problems.is_full("error", "unknown-label"):
            advice = _suggest_label(word, known)
        if not known:
            advice = "It has none; remove this."
        elif not advice:
            advice = f"Use one of: {listing(known, 20)}."
        self.error(line, "unknown-label", f"This task has no {what} “{clip(word)}”. {advice}")

    def _warn_unfamiliar(self, what: str, word: str, line: int) -> None:
        if self.problems.is_full("warning", "unfamiliar-label"):
            return
        advice = _suggest_label(word, self._familiar[what]) or "Check its spelling."
        message = f"The gold never uses the {what} “{clip(word)}”, so it cannot be correct. {advice}"
        self.warning(line, "unfamiliar-label", message)

    def misplaced(self, explain: Callable[[], Iterable[str]]) -> None:
        """Note a span whose quoted text is not at its offsets. `explain` gives the miscounts that would cause it."""
        if self._misplaced_spans < _DIAGNOSED_SPANS:
            self._misplaced_spans += 1
            self._drifts.update(explain())

    def finish(self) -> None:
        """End the pass, with a warning if one miscount explains most of the misplaced spans."""
        if not self._drifts:
            return
        drift, spans = self._drifts.most_common(1)[0]
        if spans > 1 and 2 * spans > self._misplaced_spans:
            self.problems.warning(None, "offset-drift", f"Most spans that miss their text drift alike: {drift}")


def _suggest_label(word: str, labels: Collection[str]) -> str:
    """Return a question that names the label closest to `word`, or "" if none is close."""
    import difflib

    by_folded = {fold_label(label): label for label in labels}
    close = difflib.get_close_matches(fold_label(word[:100]), by_folded, n=1)
    if not close:
        return ""
    return f"Did you mean “{clip(by_folded[close[0]])}”?"
