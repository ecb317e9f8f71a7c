"""What an organizer should know before archiving a challenge or erasing its files, and what erasing ends."""

from datetime import datetime

from challenge.models import Challenge, Document
from challenge.policy.releases import PURGED
from challenge.policy.tasks import last_deadline
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Run
from submissions.policy.results import can_publish, results_are_public


def unfinished_tasks(challenge: Challenge, now: datetime) -> list[str]:
    """Return a sentence for each official task that archiving would cut short, and for papers that are not due."""
    warnings = []
    for task in challenge.tasks.with_related().filter(practice=False):
        if now < last_deadline(task):
            warnings.append(f"“{task}” takes runs until {challenge.local(last_deadline(task))}.")
        elif task.first_run_at and not results_are_public(task, now):
            warnings.append(f"The results of “{task}” are not published.")
        elif can_publish(task, now):
            warnings.append(f"A correction to the results of “{task}” is not published.")
    if challenge.papers_due and now < challenge.papers_due.at:
        warnings.append(f"Papers are due {challenge.local(challenge.papers_due.at)}.")
    return warnings


def count_challenges_with_same_texts(challenge: Challenge) -> int:
    """Count the other challenges that hold some of this one's texts. Erasing here does not reach their copies."""
    owner = "document_set__version__dataset__challenge"
    own_hashes = Document.objects.filter(**{owner: challenge}).values("text_hash")
    stored = Document.objects.filter(document_set__version__isnull=False, document_set__version__file__purged_at=None)
    copies_elsewhere = stored.filter(text_hash__in=own_hashes).exclude(**{owner: challenge})
    return copies_elsewhere.values(owner).distinct().count()


def can_be_scored(run: Run) -> Verdict:
    """Whether the run's file and its gold are still there, as they must be before it can begin to count."""
    if run.task.challenge.purged_at:
        return PURGED
    if run.file.purged_at:
        return Verdict("purged", "This run's file was not kept.")
    return ALLOWED
