from challenge.models import Agreement, Challenge, Dataset, Download, Milestone, Release, Task
from challenge.models.challenges import SetupItem
from challenge.policy.releases import PURGED
from challenge.refusals import ALLOWED, Verdict


def can_edit_setup(challenge: Challenge) -> Verdict:
    return PURGED if challenge.purged_at else ALLOWED


def can_delete(part: SetupItem) -> Verdict:
    """The database would quietly drop a link between two parts, and so open up or empty the other."""
    if users := _users_of(part):
        return Verdict("in_use", f"“{part}” is used by {', '.join(users)}. Change that first.")
    if isinstance(part, Dataset) and Download.objects.filter(package__versions__dataset=part).exists():
        return Verdict("downloaded", f"“{part}” has been downloaded, so it stays as a record of that.")
    if isinstance(part, Release) and Download.objects.filter(package__release=part).exists():
        return Verdict("downloaded", f"“{part}” has been downloaded, so it stays as a record. Retract it instead.")
    return can_edit_setup(part.challenge)


def _users_of(part: SetupItem) -> list[str]:
    users: list[SetupItem] = []
    settings = []
    if isinstance(part, Agreement):
        users = [*part.datasets.all()]
    elif isinstance(part, Dataset):
        users = [*part.releases.all(), *part.tasks.all()]
    elif isinstance(part, Milestone):
        challenge = part.challenge
        tasks: list[Task] = [t for t in challenge.tasks.all() if part.pk in (t.opens_id, t.due_id, t.results_id)]
        users = [*part.followers.all(), *part.releases.all(), *tasks]
        if part.pk in (challenge.registration_opens_id, challenge.registration_closes_id, challenge.resources_due_id):
            settings = ["the challenge's settings"]
    return [f"{user._meta.verbose_name} “{user.name}”" for user in users] + settings
