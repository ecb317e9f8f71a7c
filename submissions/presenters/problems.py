"""The problems that a check found, arranged for a page."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any


def group_problems(problems: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Group problems by kind, errors first, for `submissions/problems.html`."""
    errors_first = sorted(problems, key=lambda problem: problem["severity"] != "error")
    by_kind = defaultdict(list)
    for problem in errors_first:
        by_kind[problem["severity"], problem["kind"]].append(problem)

    groups = []
    for (severity, kind), members in by_kind.items():
        title = kind.replace("-", " ").replace("_", " ").capitalize()
        groups.append({"severity": severity, "title": title, "problems": members})
    return groups
