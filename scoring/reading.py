"""What a format's reader is handed: somewhere to report problems, and the right spelling of labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.text import fold_label, nonblank_lines
from scoring.wording import clip, listing

_DIAGNOSED_SPANS = 300

Vocabulary = Mapping[str, Collection[str]]


class Reading:
    """One pass over the gold or a run. The engine sets `file` before it hands each file to the format.

    `allowed` lists the labels that exist, by what they are ("type", "value"). Where it is silent any label
    goes, and `familiar`, the labels of the gold, only settles their spelling and earns strangers a warning.
    """

    def __init__(
        self, problems: ProblemCollector, limits: Limits, allowed: Vocabulary, familiar: Vocabulary | None = None
    ) -> None:
        self.file = ""
        self.problems = problems
        self._limits = limits
        self._allowed = allowed
        self._familiar = familiar or {}
        self._spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._folded: dict[tuple[str, str], str] = {}
        self._misplaced = 0
        self._drifts: Counter[str] = Counter()
        for what, labels in {**self._familiar, **allowed}.items():
            for label in labels:
                self._spellings[what][label] = label
                self._folded.setdefault((what, fold_label(label)), label)

    def error(self, line: int | None, kind: str, message: str) -> None:
        self.problems.add(Problem("error", self.file, line, message, kind))

    def warning(self, line: int | None, kind: str, message: str) -> None:
        self.problems.add(Problem("warning", self.file, line, message, kind))

    def lines(self, content: str) -> Iterable[tuple[int, str]]:
        """The numbered, stripped lines of a file that has one annotation on each line that is not blank."""
        if content.count("\n") < self._limits.annotations_per_document:
            return [row for row in enumerate(map(str.strip, content.split("\n")), 1) if row[1]]
        for annotations, _ in enumerate(nonblank_lines(content), 1):
            self.check_size(annotations)
        return nonblank_lines(content)

    def check_size(self, annotations: int) -> None:
        """Refuse the whole input if one document has too many annotations."""
        if annotations > self._limits.annotations_per_document:
            limit = f"{self._limits.annotations_per_document:,}"
            message = f"A document has more than the limit of {limit} annotations. Look for repeated output."
            raise FatalProblem(self.file, "too-many-annotations", message)

    def label(self, what: str, word: str, line: int) -> str:
        """The label as the task spells it, whatever its case and with spaces for underscores."""
        return self._spellings[what].get(word) or self._learn(what, word, line)

    def spellings(self, what: str) -> Mapping[str, str]:
        """What `label` has answered so far, for a reader's innermost loop to try first."""
        return self._spellings[what]

    def vocabulary(self) -> dict[str, list[str]]:
        """The labels known or met so far."""
        labels: dict[str, list[str]] = {}
        for (what, _), label in self._folded.items():
            labels.setdefault(what, []).append(label)
        return labels

    def _learn(self, what: str, word: str, line: int) -> str:
        folded = (what, fold_label(word))
        if folded not in self._folded:
            if what in self._allowed:
                known = self._allowed[what]
                advice = "" if self.problems.is_full("error", "unknown-label") else _nearest(word, known)
                advice = advice or (f"Use one of: {listing(known, 20)}." if known else "It has none; remove this.")
                self.error(line, "unknown-label", f"This task has no {what} “{clip(word)}”. {advice}")
                return word
            if what in self._familiar and not self.problems.is_full("warning", "unfamiliar-label"):
                advice = _nearest(word, self._familiar[what]) or "Check its spelling."
                message = f"The gold never uses the {what} “{clip(word)}”, so it cannot be correct. {advice}"
                self.warning(line, "unfamiliar-label", message)
            self._folded[folded] = unicodedata.normalize("NFC", "_".join(word.split()))
        label = self._spellings[what][word] = self._folded[folded]
        return label

    def misplaced(self, explain: Callable[[], Iterable[str]]) -> None:
        """Note a span whose quoted text is not at its offsets. `explain` gives the miscounts that would cause it."""
        if self._misplaced < _DIAGNOSED_SPANS:
            self._misplaced += 1
            self._drifts.update(explain())

    def finish(self) -> None:
        for drift, spans in self._drifts.most_common(1):
            if spans > 1 and 2 * spans > self._misplaced:
                self.problems.warning(None, "offset-drift", f"Most spans that miss their text drift alike: {drift}")


def _nearest(word: str, labels: Collection[str]) -> str:
    import difflib

    folded = {fold_label(label): label for label in labels}
    close = difflib.get_close_matches(fold_label(word[:100]), folded, n=1)
    return f"Did you mean “{clip(folded[close[0]])}”?" if close else ""
