"""Looks into attachments for the answers to each task, and stores what it finds for policy to read."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import partial

from django.conf import settings
from django.db.models import Q

import scoring
from challenge.long_reads import read_unlocked
from challenge.models import Attachment, AttachmentCheck, Challenge, DatasetVersion, StoredFile, Task
from challenge.services.datasets import gold_versions, opened, refuse_errors
from challenge.services.gold_checks import gold_identity

LISTED_FINDINGS = 3


def check_attachments(challenge: Challenge, tasks: Sequence[Task]) -> None:
    """Check each attachment against each task, unless that was done for the gold in use. Call inside `editing`."""
    for check in list(read_attachments(challenge, tasks)):
        outcome = {"gold_key": check.gold_key, "finding": check.finding}
        AttachmentCheck.objects.update_or_create(file=check.file, task=check.task, defaults=outcome)


def read_attachments(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[AttachmentCheck]:
    """Yield the checks that are missing or out of date, unsaved. This is the slow part, and it writes nothing.

    Files that are no longer attached count too if a team has downloaded them.
    """
    is_attached = Q(pk__in=Attachment.objects.values("file"))
    was_downloaded = Q(packaged_in__downloads__isnull=False)
    files = list(challenge.files.filter(is_attached | was_downloaded, purged_at=None).distinct())
    if not files:
        return
    readers = {}
    checks = []
    for task in tasks:
        if task.practice:
            continue
        versions = gold_versions(task)
        gold_key = _gold_key(task)
        checked = set(AttachmentCheck.objects.filter(task=task, gold_key=gold_key).values_list("file", flat=True))
        for file in files:
            if file.pk not in checked:
                key = ("attachment", file.sha256, file.name, gold_identity(task, versions))
                readers[key] = partial(_finding, file, task, versions)
                checks.append((key, AttachmentCheck(file=file, task=task, gold_key=gold_key)))
    findings = read_unlocked(readers)
    for key, check in checks:
        check.finding = findings[key]
        yield check


def _gold_key(task: Task) -> str:
    version_ids = sorted(version.pk for version in gold_versions(task))
    gold = json.dumps([task.format, task.options, version_ids], sort_keys=True)
    return hashlib.sha256(gold.encode()).hexdigest()


def _finding(file: StoredFile, task: Task, versions: Sequence[DatasetVersion]) -> str:
    """Return the first few ways in which the file gives the task's answers away, or "" if there is none."""
    with opened(versions) as gold, file.open() as content:
        attachment = scoring.NamedFile(file.name, content)
        try:
            problems = scoring.attachment_problems(task.format, gold, attachment, task.options, settings.LIMITS)
        except scoring.InputError as error:
            refuse_errors(f"The gold of task “{task.name}”", error.problems)
            raise
    return " ".join(str(problem) for problem in problems[:LISTED_FINDINGS])
