from collections.abc import Iterable
from typing import Any


def grouped(problems: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Problems by kind, errors first, for `submissions/problems.html`."""
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for problem in sorted(problems, key=lambda problem: problem["severity"] != "error"):
        groups.setdefault((problem["severity"], problem["kind"]), []).append(problem)
    return [
        {"severity": severity, "title": kind.replace("-", " ").replace("_", " ").capitalize(), "problems": members}
        for (severity, kind), members in groups.items()
    ]
