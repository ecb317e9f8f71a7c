"""Scores one run in a process of its own, so that a run that hangs or exhausts memory harms nothing else.

The request arrives as JSON on standard input and the outcome leaves on standard output. No Django is loaded.
A request names each file by its original name and its path on this machine:

    {"format": "labels", "options": {}, "limits": {...}, "seconds": 60, "memory_bytes": 2000000000,
     "gold": {"test": ["test.zip", "/path/a"]}, "run": ["run.zip", "/path/b"]}

The outcome holds the fields of an `Evaluation`, or else only `failure`, a sentence for the organizers.
"""

import gc
import json
import signal
import sys
from contextlib import ExitStack, suppress
from typing import Any

import scoring


def load_gold(request: dict[str, Any]) -> scoring.Gold:
    """Read the gold that a request names."""
    with ExitStack() as stack:
        files = {}
        for dataset, (name, path) in request["gold"].items():
            content = stack.enter_context(open(path, "rb"))
            files[dataset] = scoring.NamedFile(name, content)
        return scoring.load_gold(request["format"], files, request["options"])


def score(request: dict[str, Any], gold: scoring.Gold | None = None) -> dict[str, Any]:
    """Score the request's run and return the outcome. Pass `gold` to read it only once for many runs."""
    name, path = request["run"]
    if gold is None:
        gold = load_gold(request)
    with open(path, "rb") as content:
        result = gold.score(scoring.NamedFile(name, content), scoring.Limits(**request["limits"]))
    return {
        "signature": result.signature,
        "counts": result.counts.to_json(),
        "precision": result.overall.precision,
        "recall": result.overall.recall,
        "f1": result.overall.f1,
    }


def _limit_this_process(memory_bytes: int, seconds: int) -> None:
    # Not every system has these limits; the worker's own timeout applies everywhere.
    with suppress(ImportError, ValueError, OSError):
        import resource

        signal.alarm(seconds + 5)  # Ends this process even if its worker was killed.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def main() -> None:
    gc.set_threshold(100_000)  # Scoring makes many small objects, and no cycles.
    request = json.load(sys.stdin)
    _limit_this_process(request["memory_bytes"], request["seconds"])
    # Messages may quote notes, so only the kind of failure and its place are reported.
    try:
        outcome = score(request)
    except scoring.InputError as error:
        first = next(problem for problem in error.problems if problem.severity == "error")
        outcome = {"failure": f"The run does not fit the gold ({first.kind} in {first.file or 'the upload'})."}
    except Exception as error:
        outcome = {"failure": f"The scorer stopped with {type(error).__name__}."}
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main()
