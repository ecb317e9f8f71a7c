"""Keeps scorer processes between runs, so that a task's gold or texts are read once and not for every run.

A scorer forgets nothing while it lives. So it is ended when it is full, when it has failed, and when anything that it
keeps has gone unused for SCORER_KEEP_SECONDS, as gold does once it is corrected or erased.
"""

import atexit
import dataclasses
import json
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings

from challenge.models import DatasetVersion, Task
from challenge.services.datasets import gold_source
from challenge.services.files import local_path
from challenge.services.jobs import JobFailure
from challenge.services.known_labels import labels_for_check
from submissions.services.scorer_process import OutOfMemory, ScorerProcess

# A scorer is full with this many sets of gold or texts, or once it has used this share of its memory.
MOST_KEPT = 16
FULL_SHARE = 0.25


class TaskData:
    """What a run is read against: these versions of datasets, under a task's format and options.

    Two are equal if their `key` is, which changes whenever reading the data could give something else.
    """

    def __init__(self, task: Task, versions: Sequence[DatasetVersion]) -> None:
        self.task = task
        self.versions = versions
        files = []
        for version in versions:
            files.append([version.pk, version.dataset.name, version.file.key, bool(version.file.purged_at)])
        self.key = json.dumps([task.format, task.scoring_options, files, labels_for_check(task)], sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TaskData) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)


class ScorerPool:
    """This process's scorers for one purpose. There are as many as threads have asked at one time.

    `load_action` and `run_action` are actions of `submissions.scorer`. A higher `niceness` is a lower priority.
    """

    def __init__(self, load_action: str, run_action: str, niceness: int) -> None:
        self.load_action = load_action
        self.run_action = run_action
        self.niceness = niceness
        self._idle: dict[ScorerProcess, threading.Timer] = {}  # Each with the timer that will end it.
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def run(self, data: TaskData, name: str, path: Path, seconds: float, cpu_seconds: float = 0) -> dict[str, Any]:
        """Return the scorer's result for the run at `path`. The limits and failures are `ScorerProcess.ask`'s."""
        return self._ask(data, {"action": self.run_action, "run": [name, str(path)]}, seconds, cpu_seconds)

    def score_vote(self, data: TaskData, runs: Sequence[tuple[str, Path]], seconds: float) -> dict[str, Any]:
        """Return the scorer's result for the majority vote of these runs, each of which is a name and a path."""
        named_paths = [[name, str(path)] for name, path in runs]
        return self._ask(data, {"action": "score_vote", "runs": named_paths}, seconds, cpu_seconds=0)

    def _ask(self, data: TaskData, request: dict[str, Any], seconds: float, cpu_seconds: float) -> dict[str, Any]:
        request = request | {"key": data.key, "limits": dataclasses.asdict(settings.LIMITS)}
        if used_scorer := self._take_idle(data.key):
            try:
                return self._run_in(used_scorer, data, request, seconds, cpu_seconds)
            except OutOfMemory:
                pass  # Earlier work may have left it too little, which is not this run's fault.
        return self._run_in(ScorerProcess(self.niceness), data, request, seconds, cpu_seconds)

    def try_out(self, data: TaskData, cpu_seconds: float) -> None:
        """Have a new scorer read the gold and score it against itself. Raise `JobFailure` if it passes a limit."""
        scorer = ScorerProcess(niceness=0)  # Or a busy machine could starve it, and have a sound gold refused.
        try:
            self._load(scorer, data)
            scorer.ask({"action": "score_itself", "key": data.key}, settings.JOB_SECONDS, cpu_seconds)
        finally:
            scorer.stop()

    def _run_in(
        self, scorer: ScorerProcess, data: TaskData, request: dict[str, Any], seconds: float, cpu_seconds: float
    ) -> dict[str, Any]:
        try:
            if data.key not in scorer.last_used:
                self._load(scorer, data)
            result: dict[str, Any] = scorer.ask(request, seconds, cpu_seconds)
        except BaseException:
            scorer.stop()
            raise
        scorer.last_used[data.key] = time.monotonic()
        self._keep(scorer)
        return result

    def _load(self, scorer: ScorerProcess, data: TaskData) -> None:
        """Have the scorer read the data. This has a time limit of its own, so that it is not charged to a run."""
        with ExitStack() as stack:
            sources = {}
            for version in data.versions:
                path = stack.enter_context(local_path(version.file))
                sources[version.dataset.name] = gold_source(version, path)
            request = {
                "action": self.load_action,
                "key": data.key,
                "format": data.task.format,
                "options": data.task.scoring_options,
                "known_labels": labels_for_check(data.task),
                "sources": sources,
                "limits": dataclasses.asdict(settings.LIMITS),
            }
            try:
                scorer.ask(request, seconds=settings.JOB_SECONDS / 2)
            except OutOfMemory:
                raise JobFailure("The task's data does not fit into SCORER_MEMORY_BYTES.") from None

    def _take_idle(self, key: str) -> ScorerProcess | None:
        """Return an idle scorer that keeps `key`, or else one with room for it, or else None."""
        with self._lock:
            if not self._idle:
                return None
            scorer = max(self._idle, key=lambda idle: key in idle.last_used)
            self._idle.pop(scorer).cancel()
        if scorer.is_alive and (key in scorer.last_used or _has_room(scorer)):
            return scorer
        scorer.stop()
        return None

    def _keep(self, scorer: ScorerProcess) -> None:
        """Make the scorer idle, until it is taken again or something that it keeps has been unused for too long."""
        ends_at = min(scorer.last_used.values()) + settings.SCORER_KEEP_SECONDS
        seconds_left = ends_at - time.monotonic()
        if seconds_left <= 0:
            scorer.stop()
            return
        timer = threading.Timer(seconds_left, self._stop_if_idle, [scorer])
        timer.daemon = True
        with self._lock:
            self._idle[scorer] = timer
            timer.start()

    def _stop_if_idle(self, scorer: ScorerProcess) -> None:
        with self._lock:
            timer = self._idle.pop(scorer, None)
        if timer:
            timer.cancel()
            scorer.stop()

    def stop(self) -> None:
        """End the idle scorers."""
        for scorer in list(self._idle):
            self._stop_if_idle(scorer)


def _has_room(scorer: ScorerProcess) -> bool:
    return len(scorer.last_used) < MOST_KEPT and scorer.peak_bytes < FULL_SHARE * settings.SCORER_MEMORY_BYTES


# No process serves both, so the gold is not even in the memory of one that checks. Pages come before checks, and
# checks before scoring: at a deadline, people wait for receipts and nobody waits for scores.
CHECKERS = ScorerPool("load_texts", "check", niceness=settings.BACKGROUND_NICENESS // 2)
SCORERS = ScorerPool("load_gold", "score", niceness=settings.BACKGROUND_NICENESS)
