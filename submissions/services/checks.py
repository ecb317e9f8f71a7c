"""The check of an upload. It runs in a process of its own, in turn by team, and sees the texts and never the gold."""

import logging
import shutil
import tempfile
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO

from django.conf import settings
from django.template.defaultfilters import filesizeformat

import scoring
from challenge.models import Challenge, Task, Team
from challenge.policy.contact import with_contact
from challenge.policy.users import Person
from challenge.refusals import Refusal
from challenge.services.datasets import gold_versions, opened
from challenge.services.files import local_path
from challenge.services.jobs import JobFailure
from submissions.models import Run
from submissions.policy.runs import can_upload
from submissions.services.scorer_pool import CHECKERS, TaskData
from submissions.services.scorer_process import OutOfMemory, OutOfTime
from submissions.services.scoring_limits import scorer_seconds
from submissions.services.turns import Turns

logger = logging.getLogger(__name__)

TURNS = Turns(places=4)
# A file is refused only for the processor time that it needs, so a busy machine refuses none. By the clock, a check
# may take this many times as long before it counts as hung.
PATIENCE = 5


class CheckFailed(Refusal, JobFailure):
    """The site could not finish a check. That says nothing about the file."""

    status = 503


def check_file(task: Task, name: str, content: IO[bytes], team: Team | None = None) -> scoring.Check:
    """Check a file against the task's texts in the team's turn, and return the problems found.

    A file that needs too much time or memory gets an error among them. Raise `CheckFailed` if the checker breaks.
    """
    data = TaskData(task, gold_versions(task))
    with TURNS.turn_of(team), tempfile.NamedTemporaryFile() as copy:
        content.seek(0)
        shutil.copyfileobj(content, copy)
        copy.flush()
        return _check(data, name, Path(copy.name))


def check_stored_run(run: Run) -> scoring.Check:
    """Check a run's file from storage, as `check_file` does."""
    data = TaskData(run.task, gold_versions(run.task))
    with local_path(run.file) as path, TURNS.turn_of(run.team):
        return _check(data, run.file.name, path)


def check_only(person: Person, task: Task, name: str, content: IO[bytes], now: datetime) -> scoring.Check:
    """Check a file for someone who may upload it. Nothing is stored and no slot is taken."""
    can_upload(person, task, now).require()
    return check_file(task, name, content, person.team)


def _check(data: TaskData, name: str, path: Path) -> scoring.Check:
    seconds = scorer_seconds(data.versions)
    try:
        result = CHECKERS.run(data, name, path, seconds=PATIENCE * seconds, cpu_seconds=seconds)
    except OutOfTime:
        return _too_heavy(f"{seconds:g} seconds", data.task.challenge)
    except OutOfMemory:
        return _too_heavy(f"{filesizeformat(settings.SCORER_MEMORY_BYTES)} of memory", data.task.challenge)
    except JobFailure as failure:
        logger.warning("A check for task %s failed. %s", data.task.pk, failure)
        detail = "The site could not check this file. Try again, and tell the organizers if that fails too."
        raise CheckFailed("check_failed", with_contact(detail, data.task.challenge)) from None
    problems = [scoring.Problem(**problem) for problem in result["problems"]]
    return scoring.Check(problems, result["documents"])


def _too_heavy(limit: str, challenge: Challenge) -> scoring.Check:
    message = (
        f"Checking this file takes more than the site's limit of {limit}. "
        "See whether it holds far more annotations than you meant. If it is right as it is, tell the organizers."
    )
    problem = scoring.Problem("error", None, None, with_contact(message, challenge), "too-heavy")
    return scoring.Check([problem], 0)


def expected_files_of(task: Task) -> list[str]:
    """Return the path of each file that a complete run has. They are cached until a dataset or an option changes."""
    return list(_read_expected_files(TaskData(task, gold_versions(task))))


@lru_cache(maxsize=16)  # Only the names are kept, and no text.
def _read_expected_files(data: TaskData) -> list[str]:
    with opened(data.versions) as sources:
        return scoring.load_texts(
            data.task.format, sources, data.task.scoring_options, settings.LIMITS
        ).expected_files()
