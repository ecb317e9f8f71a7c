"""What applying or dropping a correction means when it is of a task's scorer, and not of the gold."""

from challenge.models import Task
from challenge.refusals import Conflict
from scoring.wording import listing
from submissions.models import Rescore, Run
from submissions.models.rescoring import with_fields
from submissions.models.runs import SCORABLE_STATUSES
from submissions.policy.scorers import installed_scorer, mixes_scorers, runs_lacking_versions
from submissions.scores import without_rank_by


def use_new_scoring(rescore: Rescore) -> None:
    """Give the task the correction's fields, or refuse if its new scores do not stand. Call inside `editing`."""
    task = Task.objects.get(rescores=rescore)
    corrected = with_fields(task, rescore.fields_after)
    _require_installed_scorer(rescore, corrected)
    if lacking := list(runs_lacking_versions(task, rescore.fields_after.get("scorer_versions", {}))):
        raise Conflict(
            "not_rescored",
            f"These runs have no score from that version of the scorer: {listing([str(run) for run in lacking])}. "
            "Run “sharedtask judge” with it, or drop the correction.",
        )
    corrected.save(update_fields=list(rescore.fields_after))

    # Published editions go on being read as they were built.
    for edition in task.editions.published().only("board", "task"):
        edition.board.setdefault("scoring", rescore.fields_before)
        edition.save(update_fields=["board"])
    # A run that is out of the results is scored again if it comes back.
    Run.objects.filter(task=task).exclude(status__in=SCORABLE_STATUSES).update(evaluation=None)


def _require_installed_scorer(rescore: Rescore, corrected: Task) -> None:
    signatures = rescore.items.exclude(after=None).values_list("after__signature", flat=True)
    used = {without_rank_by(signature) for signature in signatures}
    if not corrected.has_usable_format or not used <= {installed_scorer(corrected)}:
        raise Conflict(
            "scorer_changed",
            "The format that is installed is not the one that gave these scores. Restart the site's processes with "
            "one version, drop this correction, and start another.",
        )


def require_droppable(rescore: Rescore) -> None:
    """Refuse to drop the one correction that can give all of a task's runs scores from the same scorer."""
    task = rescore.task
    if task is None or rescore.fields_before != rescore.fields_after or not task.has_usable_format:
        return
    has_failures = rescore.items.filter(work=Run.Work.FAILED).exists()
    if mixes_scorers(task) and rescore.signature == installed_scorer(task) and not has_failures:
        raise Conflict(
            "mixed_scores",
            "Some runs already have scores from the format's new version, and those cannot be ranked with the others. "
            "Apply this correction, or install the earlier version again and then drop it.",
        )
