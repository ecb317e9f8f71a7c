"""Reads a task's gold for an edit, with no lock held, and checks that runs can be scored on it."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial

import scoring
from challenge.long_reads import read_unlocked
from challenge.models import DatasetVersion, Task
from challenge.refusals import Invalid
from challenge.services.datasets import ignored_by_options, load_gold
from challenge.services.gold_memory import GoldMemory
from challenge.services.large_datasets import is_large
from challenge.services.long_checks import LongCheck, refuses_long_checks
from challenge.services.run_sizes import faults_of_file_count, warnings_of_size
from challenge.services.steps import report_step

Versions = Sequence[DatasetVersion]
Trial = Callable[[Task, Versions], list[str]]

# Lets the app above this one try a large gold under its scorers' limits. A trial returns the faults that it finds.
LARGE_GOLD_TRIALS: list[Trial] = []
# The topic under which a large gold's `GoldFindings` are remembered.
FINDINGS = "gold findings"


@dataclass
class GoldFindings:
    """What reading a gold gave: sentences for the organizer and its labels by category, or else storage's error."""

    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    storage_error: OSError | None = None
    # These are found out only for a large gold.
    warning_count: int = 0
    self_score_faults: list[str] = field(default_factory=list)
    size_warnings: list[str] = field(default_factory=list)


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
    if refuses_long_checks():
        unchecked = {task: versions for task, versions in gold.items() if _takes_long_to_check(task, versions)}
        if unchecked:
            raise LongCheck(unchecked)
    all_findings = GoldFindings()
    trials = {}
    for (task, versions), findings in zip(gold.items(), read_golds(list(gold.items())), strict=True):
        if findings.storage_error:
            raise findings.storage_error
        all_findings.faults += findings.faults
        all_findings.warnings += findings.warnings + findings.size_warnings
        if is_large(versions) and not findings.faults:
            for trial in LARGE_GOLD_TRIALS:
                trials[trial, gold_identity(task, versions)] = partial(_try_once, trial, task, versions)
    for faults in read_unlocked(trials).values():
        all_findings.faults += faults
    return all_findings


def _takes_long_to_check(task: Task, versions: Versions) -> bool:
    """Whether the gold is large, and its reading or one of its trials is not remembered."""
    if not is_large(versions):
        return False
    topics = [FINDINGS, *(trial.__name__ for trial in LARGE_GOLD_TRIALS)]
    return not all(GoldMemory(topic, task, versions).recall() for topic in topics)


def gold_identity(task: Task, versions: Versions) -> Hashable:
    """Return what tells this gold from any other, and stays the same if an edit is undone and made again."""
    datasets = tuple((version.dataset.name, version.document_set_id) for version in versions)
    return task.name, task.format, json.dumps(task.scoring_options, sort_keys=True), datasets


def _read_gold(task: Task, versions: Versions) -> GoldFindings:
    report_step(f"Checking the gold of task “{task.name}”")
    try:
        if is_large(versions):
            return _findings_of_large_gold(task, versions)
        return _findings(task, load_gold(task, versions))
    except Invalid as error:
        return GoldFindings(faults=list(error.causes))
    except OSError as error:
        return GoldFindings(storage_error=error)


def _findings(task: Task, gold: scoring.Gold) -> GoldFindings:
    return GoldFindings(faults_of_file_count(task, gold), _warnings(task, gold.problems), gold.labels)


def _findings_of_large_gold(task: Task, versions: Versions) -> GoldFindings:
    """Find out all that edits and Readiness ask of a large gold, unless that has been done before."""
    if remembered := remembered_findings(task, versions):
        return remembered
    gold = load_gold(task, versions)
    findings = _findings(task, gold)
    findings.warning_count = len(gold.problems)
    findings.self_score_faults = faults_of_self_score(task, gold)
    findings.size_warnings = warnings_of_size(task, versions)
    GoldMemory(FINDINGS, task, versions).remember(asdict(findings))
    return findings


def remembered_findings(task: Task, versions: Versions) -> GoldFindings | None:
    """Return what the last reading of a large gold found, if that is known. Raise `OSError` if storage has lost it."""
    remembered = GoldMemory(FINDINGS, task, versions).recall()
    for version in versions:
        version.file.open().close()
    if remembered is None:
        return None
    return GoldFindings(**remembered)


def _try_once(trial: Trial, task: Task, versions: Versions) -> list[str]:
    """Return the faults that the trial finds. A gold that has passed it is not tried again."""
    memory = GoldMemory(trial.__name__, task, versions)
    if memory.recall():
        return []
    faults = trial(task, versions)
    if not faults:
        memory.remember(True)
    return faults


def faults_of_self_score(task: Task, gold: scoring.Gold) -> list[str]:
    """Say where a gold is not perfect as a run. Only with matched items is it known what a perfect score is."""
    if task.has_only_outside_measures:
        return []
    subject = f"The gold of task “{task.name}”"
    evidence = gold.score_itself().evidence
    faults = []
    if evidence.counts is not None:
        self_score = evidence.counts.overall()
        if not self_score.gold:
            return [f"{subject} has nothing to find. Check its format and dataset."]
        if self_score.f1 != 1:
            cause = f"scores F1 {self_score.f1:.4f} against itself, so no run can be perfect"
            faults.append(f"{subject} {cause}. Correct it, or check the task's options.")
    if evidence.score is None:
        cause = f"has no {evidence.measure.title} against itself, so no run can be ranked"
        faults.append(f"{subject} {cause}. Correct it, or rank by another measure.")
    return faults


def _warnings(task: Task, problems: Sequence[scoring.Problem]) -> list[str]:
    warnings = []
    ignored = ignored_by_options(problems)
    for message in dict.fromkeys(problem.message for problem in ignored):
        warnings.append(f"The gold of task “{task.name}”: {message}")
    if others := len(problems) - len(ignored):
        warnings.append(f"The gold of task “{task.name}” has warnings ({others}); see readiness.")
    return warnings
