"""The scorer: a process that checks or scores runs, so that one that hangs or exhausts memory harms nothing else.

It keeps what it has loaded for as long as it lives, and loads no Django. Each line of standard input is a request in
JSON, and gets one line of standard output. A request names its `action`, and the `key` of the gold or the texts:

    {"action": "load_gold", "key": "k", "format": "labels", "options": {}, "sources": {"test": {...}}}
    {"action": "score", "key": "k", "run": ["run.zip", "/path/b"]}

`load_texts`, which may have `known_labels`, and `check` are alike.
A request that reads a file has the engine's `limits`, and every one has `seconds`, `cpu_seconds` and `memory_bytes`.
An answer holds `peak_bytes`, and either `result` or `failure`, a sentence for the organizers.
"""

import gc
import json
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from typing import Any

import scoring
from submissions.scores import stored_scores

Json = dict[str, Any]

SMALL_RUN_BYTES = 8_000_000

_gold_by_key: dict[str, scoring.Gold] = {}
_texts_by_key: dict[str, scoring.Texts] = {}


@contextmanager
def open_gold(described: Json) -> Iterator[dict[str, scoring.Source]]:
    """Open each dataset's file, with its declaration, for the length of the block."""
    with ExitStack() as stack:
        sources: dict[str, scoring.Source] = {}
        for dataset, source in described.items():
            content = stack.enter_context(open(source["path"], "rb"))
            declaration = scoring.Declaration.from_json(source["declaration"])
            sources[dataset] = scoring.Declared(scoring.NamedFile(source["name"], content), declaration)
        yield sources


@contextmanager
def _open_run(name: str, path: str) -> Iterator[scoring.NamedFile]:
    """Open a run's file. A small one is read at once, since a zip on disk costs several system calls a member."""
    with open(path, "rb") as file:
        is_small = os.path.getsize(path) <= SMALL_RUN_BYTES
        content = BytesIO(file.read()) if is_small else file
        yield scoring.NamedFile(name, content)


def _limits(request: Json) -> scoring.Limits:
    return scoring.Limits(**request["limits"])


def load_gold(request: Json) -> None:
    """Read the gold that a request names, and keep it."""
    with open_gold(request["sources"]) as sources:
        _gold_by_key[request["key"]] = scoring.load_gold(
            request["format"], sources, request["options"], _limits(request)
        )
    gc.freeze()  # What is kept is never searched for garbage.


def load_texts(request: Json) -> None:
    """Read the texts that a request names, without their gold, and keep them."""
    with open_gold(request["sources"]) as sources:
        known_labels = request.get("known_labels")
        texts = scoring.load_texts(
            request["format"], sources, request["options"], _limits(request), known_labels=known_labels
        )
    _texts_by_key[request["key"]] = texts
    gc.freeze()


def check(request: Json) -> Json:
    """Check the request's run, and return its `problems` and its number of `documents`."""
    texts = _texts_by_key[request["key"]]
    with _open_run(*request["run"]) as run:
        return texts.check(run, _limits(request)).as_dict()


def score(request: Json) -> Json:
    """Score the request's run, and return its outcome."""
    gold = _gold_by_key[request["key"]]
    with _open_run(*request["run"]) as run:
        return outcome_of(gold.score(run, _limits(request)))


def score_vote(request: Json) -> Json:
    """Score the majority vote of the request's `runs`, and return its outcome."""
    gold = _gold_by_key[request["key"]]
    with ExitStack() as stack:
        runs = [scoring.NamedFile(name, stack.enter_context(open(path, "rb"))) for name, path in request["runs"]]
        return outcome_of(gold.score_vote(runs, _limits(request)))


def score_itself(request: Json) -> None:
    """Do the work of scoring a perfect run, to find out whether that fits the limits."""
    json.dumps(outcome_of(_gold_by_key[request["key"]].score_itself()))


def outcome_of(result: scoring.Score) -> Json:
    """Return a score as the fields of an `Evaluation`.

    The `counts` are JSON text. They are large, and the worker hands them to the database without reading them.
    """
    evidence = result.evidence
    counts = json.dumps(evidence.to_json(), separators=(",", ":"), check_circular=False)
    outcome: Json = {"signature": result.signature, "counts": counts, "scores": stored_scores(evidence)}
    if evidence.counts is not None:
        overall = result.overall
        outcome |= {"precision": overall.precision, "recall": overall.recall, "f1": overall.f1}
    return outcome


ACTIONS: dict[str, Callable[[Json], Json | None]] = {
    "load_gold": load_gold,
    "load_texts": load_texts,
    "check": check,
    "score": score,
    "score_vote": score_vote,
    "score_itself": score_itself,
}


def _answer(request: Json) -> Json:
    """Carry out a request. Messages may quote notes, so only the kind of a failure and its place are reported."""
    try:
        return {"result": ACTIONS[request["action"]](request)}
    except scoring.InputError as error:
        first = next(problem for problem in error.problems if problem.severity == "error")
        if "run" in request or "runs" in request:
            return {"failure": f"The run does not fit the gold ({first.kind} in {first.file or 'the upload'})."}
        return {"failure": f"The task's data cannot be read ({first.kind} in {first.file or 'a dataset'})."}
    except MemoryError:
        return {"failure": "The scorer stopped with MemoryError.", "out_of_memory": True}
    except Exception as error:
        return {"failure": f"The scorer stopped with {type(error).__name__}."}


def _set_limits(request: Json) -> None:
    """Limit this process for one request. Either timer ends it, even if the process that asked has been killed."""
    signal.setitimer(signal.ITIMER_REAL, request["seconds"] + 5)
    signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"])
    _, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError, OSError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (request["memory_bytes"], hard_limit))


def _stop_timers() -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.setitimer(signal.ITIMER_PROF, 0)


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def main() -> None:
    """Answer requests until standard input ends."""
    gc.set_threshold(100_000)  # Scoring makes many small objects, and no cycles.
    with open(os.dup(sys.stdout.fileno()), "w", encoding="ascii") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a format prints must not pass for an answer.
        for line in sys.stdin:
            request = json.loads(line)
            _set_limits(request)
            answer = _answer(request)
            _stop_timers()
            answer["peak_bytes"] = _peak_bytes()
            print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
