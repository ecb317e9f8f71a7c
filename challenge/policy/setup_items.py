"""When a challenge's set-up may be edited, and which of its items may be deleted."""

from challenge.models import Agreement, Challenge, Dataset, Download, Milestone, Page, Release, Task
from challenge.models.setup_items import SetupItem
from challenge.policy.releases import PURGED
from challenge.refusals import ALLOWED, Verdict


def can_edit_setup(challenge: Challenge) -> Verdict:
    """Whether the set-up may still change, which it may until the challenge's files are erased."""
    if challenge.purged_at:
        return PURGED
    return ALLOWED


def can_edit_item(item: SetupItem) -> Verdict:
    """Whether a set-up item may still change. A page always may, such as to link to the proceedings."""
    if isinstance(item, Page):
        return ALLOWED
    return can_edit_setup(item.challenge)


def can_delete(item: SetupItem) -> Verdict:
    """Whether a set-up item may be deleted: not if another item uses it, or it has been downloaded.

    The database would quietly drop a link between two items, and so open up or empty the other.
    """
    dependents = _dependents(item)
    if dependents:
        return Verdict("in_use", f"“{item}” is used by {', '.join(dependents)}. Change that first.")
    if isinstance(item, Dataset) and Download.objects.filter(package__versions__dataset=item).exists():
        return Verdict("downloaded", f"“{item}” has been downloaded, so it stays as a record of that.")
    if isinstance(item, Release) and Download.objects.filter(package__release=item).exists():
        return Verdict("downloaded", f"“{item}” has been downloaded, so it stays as a record. Retract it instead.")
    return can_edit_item(item)


def _dependents(item: SetupItem) -> list[str]:
    """Name everything that refers to the item, in words for a message."""
    names = [f"{other._meta.verbose_name} “{other.name}”" for other in _dependent_items(item)]
    if isinstance(item, Milestone):
        challenge = item.challenge
        registration = (challenge.registration_opens_id, challenge.registration_closes_id)
        if item.pk in (*registration, challenge.resources_due_id, challenge.papers_due_id):
            names.append("the challenge's settings")
    return names


def _dependent_items(item: SetupItem) -> list[SetupItem]:
    if isinstance(item, Agreement):
        return [*item.datasets.all(), *item.releases.all()]
    if isinstance(item, Dataset):
        return [*item.releases.all(), *item.tasks.all()]
    if isinstance(item, Task):
        return [*item.challenge.rankings.filter(ranked_tasks__task=item)]
    if isinstance(item, Milestone):
        tasks = []
        for task in item.challenge.tasks.all():
            if item.pk in (task.opens_id, task.due_id, task.results_id):
                tasks.append(task)
        return [
            *item.followers.all(),
            *item.releases.all(),
            *item.closing_releases.all(),
            *item.ending_agreements.all(),
            *tasks,
        ]
    return []
