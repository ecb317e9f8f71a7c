"""What is wrong with an input, and the exceptions that carry it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from scoring import wording

Severity = Literal["error", "warning"]

SHOWN_PER_KIND = 20


@dataclass(frozen=True)
class Problem:
    """One fault. The message names the cause and the cure, and never quotes a note."""

    severity: Severity
    file: str | None
    line: int | None
    message: str
    kind: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class InputError(Exception):
    """The gold, the texts or a run has errors. `problems` holds them, and the warnings too."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.severity == "error")


class UsageError(ValueError):
    """An unknown format, a bad option, or arguments that do not go together."""


class FatalProblem(Exception):
    """An error after which reading cannot go on, such as a damaged archive or a limit that was passed."""

    def __init__(self, file: str | None, kind: str, message: str) -> None:
        super().__init__(message)
        self.problem = Problem("error", file, None, message, kind)


class ProblemCollector:
    """Collects problems, keeping the first few of each kind and counting the rest."""

    def __init__(self) -> None:
        self._kept: list[Problem] = []
        self._seen: Counter[tuple[Severity, str]] = Counter()
        self.errors = 0

    def add(self, problem: Problem) -> None:
        group = (problem.severity, problem.kind)
        self._seen[group] += 1
        self.errors += problem.severity == "error"
        if self._seen[group] <= SHOWN_PER_KIND:
            self._kept.append(problem)

    def extend(self, other: "ProblemCollector") -> None:
        self._kept += other._kept
        self._seen += other._seen
        self.errors += other.errors

    def error(self, file: str | None, kind: str, message: str) -> None:
        self.add(Problem("error", file, None, message, kind))

    def warning(self, file: str | None, kind: str, message: str) -> None:
        self.add(Problem("warning", file, None, message, kind))

    def is_full(self, severity: Severity, kind: str) -> bool:
        return self._seen[severity, kind] >= SHOWN_PER_KIND

    def as_list(self) -> list[Problem]:
        """Errors first, grouped by kind; a group that was cut short ends with the number left out."""
        listed = []
        for severity, kind in sorted(self._seen, key=lambda group: group[0]):
            group = [problem for problem in self._kept if (problem.severity, problem.kind) == (severity, kind)]
            del group[SHOWN_PER_KIND:]
            listed += sorted(group, key=lambda problem: (problem.file or "", problem.line or 0))
            if hidden := self._seen[severity, kind] - len(group):
                listed.append(Problem(severity, None, None, f"And {hidden:,} more of this kind.", kind))
        return listed

    def raise_errors(self) -> None:
        if self.errors:
            raise InputError(self.as_list())


# Earlier names, which the site still imports.
Problems = ProblemCollector
Refusal = FatalProblem
clip = wording.clip
counted = wording.pluralize
listing = wording.listing
