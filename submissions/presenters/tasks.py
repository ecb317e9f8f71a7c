"""What a participant needs for preparing a run: its input, its files and the command that checks it."""

import shlex
from collections.abc import Iterable
from datetime import datetime

from challenge.models import Task
from challenge.policy.releases import can_read_texts
from challenge.policy.users import Person
from challenge.presenters.offers import Offer
from submissions.services.checks import expected_files_of


def inputs_for(task: Task, offers: Iterable[Offer]) -> list[Offer]:
    """Return the offers that can be downloaded now and hold one of the task's datasets."""
    datasets = set(task.datasets.all())
    return [offer for offer in offers if offer.verdict and datasets.intersection(offer.release.datasets.all())]


def expected_files(person: Person, task: Task, now: datetime) -> list[str] | None:
    """Return the names of the files that a run should hold, or None until the person may download the texts."""
    if not can_read_texts(person, task, now):
        return None
    return expected_files_of(task)


def validate_command(task: Task) -> str:
    """Return the shell command that checks a run for this task offline."""
    return shlex.join(["sharedtask", "validate", task.format, "TEXTS", "RUN", *task.scoring_format.flags])
