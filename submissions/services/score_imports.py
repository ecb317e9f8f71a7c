"""Imports a table of scores for a task's outside measures: it is kept as a preview, and then applied or dropped."""

from collections.abc import Mapping
from datetime import datetime
from statistics import fmean
from typing import IO

from django.conf import settings
from django.db import transaction

import scoring
from challenge.models import Task, User
from challenge.policy.challenges import can_organize
from challenge.policy.setup_items import can_edit_setup
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from scoring.inputs.files import safe_path
from scoring.inputs.score_tables import WHOLE_RUN, ScoreTable, read_score_table
from scoring.measures.outside import OutsideScore
from scoring.wording import clip, size_in_words
from submissions.models import BlindCode, OutsideResult, Run, ScoreImport
from submissions.policy.outside import present_gold_key
from submissions.services.outside_results import documents_of, record_result, score_faults

LISTED_PROBLEMS = 30


def preview_import(actor: User, task: Task, file_name: str, content: IO[bytes], now: datetime) -> ScoreImport:
    """Read the table and keep it for inspection, in place of the task's open import. No score changes yet."""
    can_organize(Person.of(actor, task.challenge)).require()
    can_edit_setup(task.challenge).require()
    if not task.outside:
        raise Conflict("no_outside_measures", f"“{task}” has no outside measure. Add one to the task first.")
    gold_key = present_gold_key(task)
    table = _read(task, file_name, content)
    with transaction.atomic():
        challenge = lock_as_organizer(actor, task.challenge)
        for earlier in task.score_imports.filter(status=ScoreImport.Status.OPEN):
            drop_import(actor, earlier, now)
        score_import = task.score_imports.create(
            file_name=clip(safe_path(file_name), 200),
            values={str(run_id): by_measure for run_id, by_measure in table.values.items()},
            problems=[problem.as_dict() for problem in table.problems],
            gold_key=gold_key,
            created_at=now,
        )
        record(challenge, actor, "import previewed", score_import, now)
    return score_import


def _read(task: Task, file_name: str, content: IO[bytes]) -> ScoreTable:
    """Read a table against the task's scored runs and documents. Raise `Invalid` if it has errors."""
    limit = settings.LIMITS.upload_bytes
    data = content.read(limit + 1)
    if len(data) > limit:
        raise Invalid(f"The table is larger than the limit of {size_in_words(limit)}. Import one measure at a time.")
    runs = Run.objects.scorable().filter(task=task, evaluation__isnull=False)
    first_run = runs.first()
    if first_run is None or first_run.evaluation is None:
        raise Conflict("no_runs", f"“{task}” has no scored run yet. Import the table when it has.")
    codes = dict(BlindCode.objects.filter(run__task=task).values_list("run", "code"))
    run_names = {pk: [str(pk), name, codes.get(pk, "")] for pk, name in runs.values_list("pk", "name")}
    measures = [outside.measure for outside in task.outside.values()]
    try:
        return read_score_table(file_name, data, measures, run_names, documents_of(first_run.evaluation))
    except scoring.InputError as error:
        causes = [str(problem) for problem in error.problems[:LISTED_PROBLEMS]]
        raise Invalid(*causes, code="unreadable_table", problems=error.problems) from None


def scores_of(score_import: ScoreImport) -> dict[int, dict[str, OutsideScore]]:
    """Return an import's scores by a run's id and then by measure. Each has its total."""
    scores = {}
    for run_id, by_measure in score_import.values.items():
        scores[int(run_id)] = {name: _score_from(values) for name, values in by_measure.items()}
    return scores


def _score_from(values: Mapping[str, float]) -> OutsideScore:
    if WHOLE_RUN in values:
        return OutsideScore(values[WHOLE_RUN])
    return OutsideScore(fmean(values.values()), values)


@transaction.atomic
def apply_import(actor: User, score_import: ScoreImport, now: datetime) -> None:
    """Give the runs their scores. Each replaces all that its run had for that measure."""
    challenge = lock_as_organizer(actor, score_import.task.challenge)
    can_edit_setup(challenge).require()
    _close(score_import, ScoreImport.Status.APPLIED, now)
    task = challenge.tasks.get(pk=score_import.task_id)
    if score_import.gold_key != present_gold_key(task):
        raise Conflict("gold_changed", "The gold was corrected after this table was read. Import the table again.")
    scores = scores_of(score_import)
    for run in task.runs.filter(pk__in=scores).defer("problems"):
        if faults := score_faults(task, scores[run.pk], documents=[]):
            raise Invalid(*faults)
        for name, score in scores[run.pk].items():
            version = task.scorer_versions.get(name, "")
            record_result(actor, run, {name: score}, now, source=OutsideResult.Source.IMPORT, scorer_version=version)
    record(challenge, actor, "scores imported", score_import, now)


@transaction.atomic
def drop_import(actor: User, score_import: ScoreImport, now: datetime) -> None:
    """Close the import without changing any score."""
    challenge = lock_as_organizer(actor, score_import.task.challenge)
    _close(score_import, ScoreImport.Status.DROPPED, now)
    record(challenge, actor, "import dropped", score_import, now)


def _close(score_import: ScoreImport, status: str, now: datetime) -> None:
    still_open = ScoreImport.objects.filter(pk=score_import.pk, status=ScoreImport.Status.OPEN)
    if not still_open.update(status=status, closed_at=now):
        raise Conflict("import_closed", "This import was already applied or dropped, or a later one took its place.")
    score_import.status = status
