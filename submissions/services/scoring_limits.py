"""How long a scorer may take for a task's size, and whether a large gold can be scored within the limits."""

from collections.abc import Sequence

from django.conf import settings

from challenge.models import DatasetVersion, Task
from challenge.services.jobs import JobFailure
from challenge.services.steps import report_step
from submissions.services.scorer_pool import SCORERS, TaskData

# SCORER_SECONDS is for a task of up to this many documents.
USUAL_DOCUMENTS = 50_000


def scorer_seconds(versions: Sequence[DatasetVersion]) -> float:
    """Return how long checking or scoring one run may take. It grows with a large task, up to half of JOB_SECONDS."""
    documents = sum(version.document_count for version in versions)
    in_proportion = settings.SCORER_SECONDS * documents / USUAL_DOCUMENTS
    return max(settings.SCORER_SECONDS, min(in_proportion, settings.JOB_SECONDS / 2))


def try_scoring(task: Task, versions: Sequence[DatasetVersion]) -> list[str]:
    """Have a scorer read the gold and score it as if it were a run. Return a fault if that passes a limit."""
    report_step(f"Trying task “{task.name}” in a scorer")
    try:
        SCORERS.try_out(TaskData(task, versions), scorer_seconds(versions))
    except JobFailure as failure:
        return [
            f"Task “{task.name}” is too large to be scored on this site. {failure} Use fewer documents, or ask "
            "whoever hosts the site to raise SCORER_MEMORY_BYTES, or else SCORER_SECONDS and JOB_SECONDS."
        ]
    return []
