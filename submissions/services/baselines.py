"""Removing the organizers' own runs. Unlike a team's, they are no record until results have shown them."""

from datetime import datetime

from django.db import transaction
from django.db.models import Min, QuerySet

from challenge.models import Challenge, StoredFile, Task, User
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.files import delete_files
from challenge.services.locks import lock_as_organizer
from submissions.models import Edition, Evaluation, Judging, OutsideResult, Rescore, RescoreItem, Run


@transaction.atomic
def remove_baseline(actor: User, run: Run, now: datetime, reason: str) -> None:
    """Delete a baseline with its file and scores. A task that is left with no scored run can be changed again."""
    challenge = lock_as_organizer(actor, run.task.challenge)
    list(challenge.teams.select_for_update(no_key=True))  # So that no team's first run is counted meanwhile.
    if run.team_id is not None:
        raise Conflict("not_a_baseline", "A team's run is a record, so it stays. Disqualify it instead.")
    editions = Edition.objects.filter(task=run.task)
    if editions.published().filter(evaluations__run=run).exists():
        raise Conflict("published", "Published results show this baseline, so it stays. Disqualify it instead.")
    record(challenge, actor, "baseline removed", run, now, required_reason(reason))
    editions.drafts().delete()  # The worker builds it again.
    _delete_runs(Run.objects.filter(pk=run.pk))
    if not editions.exists():
        ever_queued = run.task.runs.exclude(work=Run.Work.NONE)
        first_run_at = ever_queued.aggregate(first=Min("received_at"))["first"]
        Task.objects.filter(pk=run.task_id).update(first_run_at=first_run_at)


def remove_all_baselines(challenge: Challenge) -> None:
    """Delete a draft's baselines, with the results and corrections made of them, as part of deleting the draft."""
    Edition.objects.filter(task__challenge=challenge).delete()
    Rescore.objects.of(challenge).delete()
    _delete_runs(Run.objects.filter(task__challenge=challenge, team=None))


def _delete_runs(runs: QuerySet[Run]) -> None:
    file_ids = list(runs.values_list("file", flat=True))
    RescoreItem.objects.filter(run__in=runs).delete()
    runs.update(evaluation=None)
    Evaluation.objects.filter(run__in=runs, base__isnull=False).delete()
    Evaluation.objects.filter(run__in=runs).delete()
    OutsideResult.objects.filter(run__in=runs).delete()
    Judging.objects.filter(run__in=runs).delete()
    runs.delete()
    delete_files(StoredFile.objects.filter(pk__in=file_ids))
