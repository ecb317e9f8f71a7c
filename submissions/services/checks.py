"""The check of an upload. It sees the texts and never the gold."""

import json
from datetime import datetime
from functools import lru_cache
from typing import IO, BinaryIO, cast

from django.conf import settings

import scoring
from challenge.models import DatasetVersion, Task
from challenge.policy.users import Person
from challenge.services.datasets import gold_versions, opened
from submissions.models import Run
from submissions.policy.runs import can_upload


def texts_of(task: Task) -> scoring.Texts:
    """Return the texts that a run for this task must answer. They are cached until a dataset or an option changes."""
    file_keys = tuple(version.file.key for version in gold_versions(task))
    options_json = json.dumps(task.options, sort_keys=True)
    return _load_texts(task.format, options_json, file_keys)


@lru_cache(maxsize=8)  # At a deadline every upload is checked against the same texts.
def _load_texts(format_name: str, options_json: str, file_keys: tuple[str, ...]) -> scoring.Texts:
    versions = DatasetVersion.objects.filter(file__key__in=file_keys).order_by("dataset_id")
    with opened(versions.select_related("file", "dataset")) as sources:
        return scoring.load_texts(format_name, sources, json.loads(options_json))


def check_file(task: Task, name: str, content: IO[bytes]) -> scoring.Check:
    """Check a file against the task's texts, and return the problems found."""
    content.seek(0)
    file = scoring.NamedFile(name, cast(BinaryIO, content))
    return texts_of(task).check(file, settings.LIMITS)


def check_stored_run(run: Run) -> scoring.Check:
    """Check a run's file from storage."""
    with run.file.open() as content:
        return check_file(run.task, run.file.name, content)


def check_only(person: Person, task: Task, name: str, content: IO[bytes], now: datetime) -> scoring.Check:
    """Check a file for someone who may upload it. Nothing is stored and no slot is taken."""
    can_upload(person, task, now).require()
    return check_file(task, name, content)
