"""What is wrong with an input, and the exceptions that carry it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

Severity = Literal["error", "warning"]

SHOWN_PER_KIND = 20


@dataclass(frozen=True)
class Problem:
    """One error or warning about an input.

    The message names the cause and the cure, and never quotes a note. `kind` is a short, stable name to group by.
    """

    severity: Severity
    file: str | None
    line: int | None
    message: str
    kind: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        if not place:
            return self.message
        return f"{place}: {self.message}"


class InputError(Exception):
    """The gold, the texts or a run has errors. `problems` holds them, and the warnings too."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.severity == "error")


def unsuitable_gold(message: str) -> InputError:
    """Return the error that `Format.use_gold` raises for a gold that does not suit the options."""
    return InputError([Problem("error", None, None, message, "unsuitable-gold")])


class UsageError(ValueError):
    """An unknown format, a bad option, or arguments that do not go together."""


class FatalProblem(Exception):
    """An error after which reading cannot go on, such as a damaged archive or a limit that was passed.

    It never leaves the engine: whoever opened the source catches it, and reports its `problem` with the others.
    """

    def __init__(self, file: str | None, kind: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem("error", file, line, message, kind)


class ProblemCollector:
    """Collects the problems of one input. It stores the first few of each kind, and only counts the rest."""

    def __init__(self) -> None:
        self._stored: list[Problem] = []
        self._totals: Counter[tuple[Severity, str]] = Counter()
        #: How many errors there were, stored or not.
        self.errors = 0

    def add(self, problem: Problem) -> None:
        if not self.is_full(problem.severity, problem.kind):
            self._stored.append(problem)
        self._totals[problem.severity, problem.kind] += 1
        if problem.severity == "error":
            self.errors += 1

    def extend(self, other: "ProblemCollector") -> None:
        self._stored += other._stored
        self._totals += other._totals
        self.errors += other.errors

    def error(self, file: str | None, kind: str, message: str) -> None:
        self.add(Problem("error", file, None, message, kind))

    def warning(self, file: str | None, kind: str, message: str) -> None:
        self.add(Problem("warning", file, None, message, kind))

    def is_full(self, severity: Severity, kind: str) -> bool:
        """Whether another problem of this kind would only be counted, so that a costly message can be spared."""
        return self._totals[severity, kind] >= SHOWN_PER_KIND

    def as_list(self) -> list[Problem]:
        """Return the problems by kind, errors first. A kind that was cut short ends with the number left out."""
        listed = []
        for severity, kind in sorted(self._totals, key=lambda key: key[0] != "error"):
            of_kind = [problem for problem in self._stored if problem.severity == severity and problem.kind == kind]
            shown = of_kind[:SHOWN_PER_KIND]
            listed += sorted(shown, key=lambda problem: (problem.file or "", problem.line or 0))
            left_out = self._totals[severity, kind] - len(shown)
            if left_out:
                listed.append(Problem(severity, None, None, f"And {left_out:,} more of this kind.", kind))
        return listed

    def raise_errors(self) -> None:
        """Raise InputError, with every problem, if any of them is an error."""
        if self.errors:
            raise InputError(self.as_list())


def has_errors(problems: Iterable[Problem]) -> bool:
    """Whether any of these problems is an error, and not just a warning."""
    return any(problem.severity == "error" for problem in problems)
