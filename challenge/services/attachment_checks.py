"""Looks into attachments for the answers to each task, and stores what it finds for policy to read."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO

from django.conf import settings
from django.db.models import Q, QuerySet

import scoring
from challenge.long_reads import read_unlocked
from challenge.models import Attachment, AttachmentCheck, Challenge, DatasetVersion, StoredFile, Task
from challenge.services.datasets import gold_versions, opened, refuse_errors
from challenge.services.gold_checks import gold_identity
from challenge.services.large_datasets import is_large
from challenge.services.long_checks import LongCheck, refuses_long_checks
from challenge.services.steps import report_step

LISTED_FINDINGS = 3
# Where a `DatasetJob`'s arguments have its findings, by `finding_key`. They may name documents, so no cache gets them.
FOUND_IN_ATTACHMENTS = "found_in_attachments"


def check_attachments(challenge: Challenge, tasks: Sequence[Task]) -> None:
    """Check each attachment against each task, unless that was done for the gold in use. Call inside `editing`."""
    for check in list(read_attachments(challenge, tasks)):
        outcome = {"gold_key": check.gold_key, "finding": check.finding}
        AttachmentCheck.objects.update_or_create(file=check.file, task=check.task, defaults=outcome)


def read_attachments(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[AttachmentCheck]:
    """Yield the checks that are missing or out of date, unsaved. This is the slow part, and it writes nothing."""
    if not _handed_out_files(challenge).exists():
        return
    missing = []
    for task in tasks:
        if task.practice:
            continue
        versions = gold_versions(task)
        for file in unchecked_files(task, versions):
            missing.append(AttachmentCheck(file=file, task=task, gold_key=_gold_key(task, versions)))
    if missing:
        yield from _with_findings(challenge, missing)


def unchecked_files(task: Task, versions: Sequence[DatasetVersion]) -> QuerySet[StoredFile]:
    """Return the files that have yet to be checked against these versions as the gold. The task need not be saved."""
    checks = AttachmentCheck.objects.filter(task__name=task.name, gold_key=_gold_key(task, versions))
    return _handed_out_files(task.challenge).exclude(pk__in=checks.values("file"))


def _handed_out_files(challenge: Challenge) -> QuerySet[StoredFile]:
    """Return the files that are attached, and those that no longer are but that a team has downloaded."""
    is_attached = Q(pk__in=Attachment.objects.values("file"))
    was_downloaded = Q(packaged_in__downloads__isnull=False)
    return challenge.files.filter(is_attached | was_downloaded, purged_at=None).distinct()


def _with_findings(challenge: Challenge, checks: Sequence[AttachmentCheck]) -> Iterator[AttachmentCheck]:
    """Yield each check with its finding. What the worker has found for a waiting form is not read again."""
    findings = {}
    for arguments in challenge.dataset_jobs.values_list("arguments", flat=True):
        findings.update(arguments.get(FOUND_IN_ATTACHMENTS, {}))
    keys = []
    readers = {}
    large_gold = {}
    for check in checks:
        versions = gold_versions(check.task)
        key = finding_key(check.file.name, check.file.sha256, check.task, versions)
        keys.append(key)
        if key not in findings:
            readers[key] = partial(find_answers_in_stored, check.file, check.task, versions)
            if is_large(versions):
                large_gold[check.task] = versions
    if large_gold and refuses_long_checks():
        raise LongCheck(large_gold, only_attachments=True)
    findings.update(read_unlocked(readers))
    for key, check in zip(keys, checks, strict=True):
        check.finding = findings[key]
        yield check


def finding_key(name: str, sha256: str, task: Task, versions: Sequence[DatasetVersion]) -> str:
    """Return a key for all that the finding in a file of this name and content depends on."""
    gold_files = [(version.file.sha256, version.declaration) for version in versions]
    grounds = json.dumps([name, sha256, gold_identity(task, versions), gold_files], sort_keys=True)
    return hashlib.sha256(grounds.encode()).hexdigest()


def _gold_key(task: Task, versions: Sequence[DatasetVersion]) -> str:
    version_ids = sorted(version.pk for version in versions)
    gold = json.dumps([task.format, task.options, version_ids], sort_keys=True)
    return hashlib.sha256(gold.encode()).hexdigest()


def find_answers_in_stored(file: StoredFile, task: Task, versions: Sequence[DatasetVersion]) -> str:
    with file.open() as content:
        return find_answers(file.name, content, task, versions)


def find_answers(name: str, content: IO[bytes], task: Task, versions: Sequence[DatasetVersion]) -> str:
    """Return the first few ways in which a file gives the task's answers away, or "" if there is none."""
    report_step(f"Looking into “{name}” for answers to task “{task.name}”")
    with opened(versions) as gold:
        attachment = scoring.NamedFile(name, content)
        try:
            problems = scoring.attachment_problems(task.format, gold, attachment, task.options, settings.LIMITS)
        except scoring.InputError as error:
            refuse_errors(f"The gold of task “{task.name}”", error.problems)
            raise
    return " ".join(str(problem) for problem in problems[:LISTED_FINDINGS])
