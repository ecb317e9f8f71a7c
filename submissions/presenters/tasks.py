"""What a participant needs for preparing a run: its input, its files and the command that checks it."""

import shlex
from collections.abc import Iterable
from datetime import datetime

import scoring
from challenge.models import Task
from challenge.policy.releases import can_read_texts
from challenge.policy.users import Person
from challenge.presenters.offers import Offer
from challenge.services.declarations import declared_parts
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
    words = ["sharedtask", "validate", task.format, "TEXTS", "RUN", *task.scoring_format.flags]
    datasets = task.datasets.all()
    if datasets:
        words += _input_flags(declared_parts(datasets[0].version))
    return shlex.join(words)


def _input_flags(declaration: scoring.Declaration) -> list[str]:
    """Return the flags by which a released table or parallel lines are read. They tell of no answer or background."""
    flags = []
    if declaration.id_column:
        flags += ["--id-column", declaration.id_column]
    if declaration.input_columns:
        flags += ["--input-columns", ",".join(declaration.input_columns)]
    if declaration.lines:
        flags.append("--lines")
    if declaration.lines and declaration.inputs:
        names = [pattern.rpartition("/")[2] for pattern in declaration.inputs]
        flags += ["--inputs", ",".join(f"**/{name}" for name in names)]
    return flags
