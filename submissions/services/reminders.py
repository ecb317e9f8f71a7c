"""Mail that the clock causes. It only tells: what is open never depends on it."""

from datetime import datetime, timedelta

from challenge.models import Challenge, Extension, Membership, Release, Task, Team
from challenge.policy.answers import revealed_tasks
from challenge.policy.tasks import deadline
from challenge.services.mail import queue_mail
from submissions.models import Run

# After this a release is no longer news, for instance when a past challenge is loaded.
NEWS = timedelta(hours=12)


def send_timed_mail(now: datetime) -> None:
    for challenge in Challenge.objects.filter(status=Challenge.Status.PUBLIC):
        if not _anything_near(challenge, now):
            continue
        tasks = list(challenge.tasks.with_parts().filter(practice=False))
        members = Membership.objects.filter(challenge=challenge, left_at=None, team__status=Team.Status.APPROVED)
        people = [(member.team, member.user.email) for member in members.select_related("team", "user")]
        for release in challenge.releases.with_parts().filter(retracted_at=None, at__at__lte=now):
            _announce_release(release, tasks, people, now)
        for task in tasks:
            _remind(task, people, now)


def _anything_near(challenge: Challenge, now: datetime) -> bool:
    """This runs every few seconds, and on most days of a challenge there is nothing to say."""
    near = (now - NEWS, now + timedelta(hours=challenge.reminder_hours))
    extensions = Extension.objects.filter(task__challenge=challenge, until__range=near)
    return challenge.milestones.filter(at__range=near).exists() or extensions.exists()


def _announce_release(release: Release, tasks: list[Task], people: list[tuple[Team, str]], now: datetime) -> None:
    revealed = revealed_tasks(release, tasks)

    def opened_lately(team: Team) -> bool:
        opens = max([release.at.at, *(deadline(task, team) for task in revealed)])
        return opens <= now < opens + NEWS and team.created_at < opens

    if recipients := [email for team, email in people if opened_lately(team)]:
        queue_mail(release.challenge, f"release:{release.pk}", recipients, "release", now, release=release)


def _remind(task: Task, people: list[tuple[Team, str]], now: datetime) -> None:
    challenge = task.challenge
    ahead = timedelta(hours=challenge.reminder_hours)
    closing = [(team, email) for team, email in people if now < deadline(task, team) <= now + ahead]
    if not closing or now < task.opens.at:
        return
    done = set(task.runs.filter(status=Run.Status.COUNTED).values_list("team_id", flat=True))
    for due in {deadline(task, team) for team, _ in closing}:
        recipients = [email for team, email in closing if team.pk not in done and deadline(task, team) == due]
        queue_mail(challenge, f"reminder:{task.pk}:{due.timestamp()}", recipients, "reminder", now, task=task, due=due)
