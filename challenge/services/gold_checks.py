"""Reads a task's gold for an edit, with no lock held, and checks that runs can be scored on it."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from django.conf import settings

import scoring
from challenge.long_reads import read_unlocked
from challenge.models import DatasetVersion, Task
from challenge.refusals import Invalid
from challenge.services.datasets import ignored_by_options, load_gold
from challenge.services.large_datasets import is_large
from challenge.services.steps import report_step

Versions = Sequence[DatasetVersion]

# Lets the app above this one try a large gold under its scorers' limits. A trial returns the faults that it finds.
LARGE_GOLD_TRIALS: list[Callable[[Task, Versions], list[str]]] = []


@dataclass
class GoldFindings:
    """What reading a gold gave: sentences for the organizer and its labels by category, or else storage's error."""

    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    storage_error: OSError | None = None


def read_golds(golds: Sequence[tuple[Task, Versions]]) -> list[GoldFindings]:
    """Read some versions as the gold of each task, and return what was found in each case."""
    keys = []
    readers = {}
    for task, versions in golds:
        key = ("gold", gold_identity(task, versions))
        keys.append(key)
        readers[key] = partial(_read_gold, task, versions)
    findings = read_unlocked(readers)
    return [findings[key] for key in keys]


def check_gold(gold: Mapping[Task, Versions]) -> GoldFindings:
    """Return the faults and warnings of all these tasks, each with the versions that it is to be scored on."""
    all_findings = GoldFindings()
    trials = {}
    for (task, versions), findings in zip(gold.items(), read_golds(list(gold.items())), strict=True):
        if findings.storage_error:
            raise findings.storage_error
        all_findings.faults += findings.faults
        all_findings.warnings += findings.warnings
        if is_large(versions) and not findings.faults:
            for trial in LARGE_GOLD_TRIALS:
                trials[trial, gold_identity(task, versions)] = partial(trial, task, versions)
    for faults in read_unlocked(trials).values():
        all_findings.faults += faults
    return all_findings


def gold_identity(task: Task, versions: Versions) -> Hashable:
    """Return what tells this gold from any other, and stays the same if an edit is undone and made again."""
    datasets = tuple((version.dataset.name, version.document_set_id) for version in versions)
    return task.name, task.format, json.dumps(task.scoring_options, sort_keys=True), datasets


def _read_gold(task: Task, versions: Versions) -> GoldFindings:
    report_step(f"Checking the gold of task “{task.name}”")
    try:
        gold = load_gold(task, versions)
    except Invalid as error:
        return GoldFindings(faults=list(error.causes))
    except OSError as error:
        return GoldFindings(storage_error=error)
    return GoldFindings(_faults_of_size(task, gold), _warnings(task, gold.problems), gold.labels)


def _faults_of_size(task: Task, gold: scoring.Gold) -> list[str]:
    needed = len(gold.expected_files())
    allowed = settings.LIMITS.for_run(needed).files
    if needed <= allowed:
        return []
    return [
        f"A complete run for task “{task.name}” has {needed:,} files, and this site's limit is {allowed:,}. "
        "Use fewer notes, or ask whoever hosts the site to raise MAX_FILES."
    ]


def _warnings(task: Task, problems: Sequence[scoring.Problem]) -> list[str]:
    warnings = []
    ignored = ignored_by_options(problems)
    for message in dict.fromkeys(problem.message for problem in ignored):
        warnings.append(f"The gold of task “{task.name}”: {message}")
    if others := len(problems) - len(ignored):
        warnings.append(f"The gold of task “{task.name}” has warnings ({others}); see readiness.")
    return warnings
