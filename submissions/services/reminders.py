"""Mail that the clock causes: a release has opened, or a deadline is near. What is open never depends on it."""

from collections import defaultdict
from datetime import datetime, timedelta

from challenge.models import Challenge, Extension, Membership, Release, Task, Team
from challenge.policy.agreements import needed_agreements
from challenge.policy.answers import revealed_tasks
from challenge.policy.releases import can_be_built, is_out
from challenge.policy.tasks import deadline
from challenge.services.mail import queue_mail
from challenge.services.recipients import without_revoked
from submissions.models import Run

# A release that opened longer ago is not announced, so loading a past challenge sends no mail.
ANNOUNCE_RELEASES_FOR = timedelta(hours=12)


def send_timed_mail(now: datetime) -> None:
    """Queue the announcements of releases and the reminders that are due. Each has a key, so it goes out once."""
    for challenge in Challenge.objects.filter(status=Challenge.Status.PUBLIC):
        dates = _dates_near(challenge, now)
        if not dates:
            continue
        memberships = Membership.objects.filter(challenge=challenge, left_at=None, team__status=Team.Status.APPROVED)
        members = list(memberships.select_related("team", "user").only("team__created_at", "user__email"))
        if not members:
            continue
        tasks = list(challenge.tasks.with_related().filter(practice=False))
        if min(dates) <= now:
            for release in challenge.releases.with_related().filter(retracted_at=None, at__at__lte=now):
                _announce_release(release, tasks, members, now)
        for task in tasks:
            _remind_of_deadline(task, members, now)


def _dates_near(challenge: Challenge, now: datetime) -> list[datetime]:
    """Return the milestones' instants and the extensions' ends that are near enough to cause mail.

    This saves work: the sweep runs every few seconds, and on most days there is nothing to say.
    """
    earliest = now - ANNOUNCE_RELEASES_FOR
    latest = now + timedelta(hours=challenge.reminder_hours)
    milestones = challenge.milestones.filter(at__range=(earliest, latest))
    extensions = Extension.objects.filter(task__challenge=challenge, until__range=(earliest, latest))
    return [*milestones.values_list("at", flat=True), *extensions.values_list("until", flat=True)]


def _announce_release(release: Release, tasks: list[Task], members: list[Membership], now: datetime) -> None:
    """Tell the teams for which the release opened lately. One that holds answers opens after a team's deadline."""
    if not (is_out(release, release.challenge, now) and can_be_built(release)):
        return
    revealed = revealed_tasks(release, tasks)
    recipients = []
    for member in members:
        deadlines = [deadline(task, member.team) for task in revealed]
        opens = max([release.at.at, *deadlines])
        opened_lately = opens <= now < opens + ANNOUNCE_RELEASES_FOR
        if opened_lately and member.team.created_at < opens:
            recipients.append(member.user.email)
    if recipients:
        entitled = without_revoked(recipients, needed_agreements(release.datasets.all()))
        queue_mail(release.challenge, f"release:{release.pk}", entitled, "release", now, release=release)


def _remind_of_deadline(task: Task, members: list[Membership], now: datetime) -> None:
    """Remind the teams whose deadline is near and that have no counted run. A moved deadline gets a new reminder."""
    if now < task.opens.at:
        return
    challenge = task.challenge
    latest = now + timedelta(hours=challenge.reminder_hours)
    members_by_deadline = defaultdict(list)
    for member in members:
        due = deadline(task, member.team)
        if now < due <= latest:
            members_by_deadline[due].append(member)
    if not members_by_deadline:
        return

    teams_with_a_run = set(task.runs.filter(status=Run.Status.COUNTED).values_list("team_id", flat=True))
    for due, members_due in members_by_deadline.items():
        recipients = [member.user.email for member in members_due if member.team_id not in teams_with_a_run]
        entitled = without_revoked(recipients, needed_agreements(task.datasets.all()))
        queue_mail(challenge, f"reminder:{task.pk}:{due.timestamp()}", entitled, "reminder", now, task=task, due=due)
