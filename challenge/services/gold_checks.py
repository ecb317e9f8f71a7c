"""Checks that a task can be scored on its gold, before an edit gives it that gold."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from django.conf import settings

from challenge.long_reads import read_unlocked
from challenge.models import DatasetVersion, Task
from challenge.refusals import Invalid
from challenge.services.datasets import load_gold
from challenge.services.large_datasets import is_large
from challenge.services.steps import report_step

# Lets the app above this one try a large gold under its scorers' limits. A trial raises `Invalid` if it fails.
LARGE_GOLD_TRIALS: list[Callable[[Task, Sequence[DatasetVersion]], None]] = []


class GoldFindings(NamedTuple):
    faults: list[str]
    warnings: list[str]


def check_gold(gold: Mapping[Task, Sequence[DatasetVersion]]) -> GoldFindings:
    """Read each task's gold from the versions given for it, with no lock held, and return what is wrong."""
    readers = {}
    for task, versions in gold.items():
        readers["gold", gold_identity(task, versions)] = partial(_check_task, task, versions)
    all_findings = GoldFindings([], [])
    for findings in read_unlocked(readers).values():
        all_findings.faults.extend(findings.faults)
        all_findings.warnings.extend(findings.warnings)
    return all_findings


def gold_identity(task: Task, versions: Sequence[DatasetVersion]) -> Hashable:
    """Return what tells this gold from any other, and stays the same if an edit is undone and made again."""
    datasets = tuple((version.dataset.name, version.document_set_id) for version in versions)
    return task.name, task.format, json.dumps(task.scoring_options, sort_keys=True), datasets


def _check_task(task: Task, versions: Sequence[DatasetVersion]) -> GoldFindings:
    report_step(f"Checking the gold of task “{task.name}”")
    try:
        warning_count = _read_gold(task, versions)
        if is_large(versions):
            for trial in LARGE_GOLD_TRIALS:
                trial(task, versions)
    except Invalid as error:
        return GoldFindings(list(error.causes), [])
    if warning_count:
        return GoldFindings([], [f"The gold of task “{task.name}” has warnings ({warning_count}); see readiness."])
    return GoldFindings([], [])


def _read_gold(task: Task, versions: Sequence[DatasetVersion]) -> int:
    """Return how many warnings the gold has. Raise `Invalid` if it has errors, or no complete run can be uploaded."""
    gold = load_gold(task, versions)
    needed = len(gold.expected_files())
    allowed = settings.LIMITS.for_run(needed).files
    if needed > allowed:
        raise Invalid(
            f"A complete run for task “{task.name}” has {needed:,} files, and this site's limit is {allowed:,}. "
            "Use fewer notes, or ask whoever hosts the site to raise MAX_FILES."
        )
    return len(gold.problems)
