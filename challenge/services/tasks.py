"""Extending a task's deadline for one team."""

from datetime import datetime

from django.db import transaction

from challenge.models import Extension, Release, Task, Team, User
from challenge.policy.answers import release_exposure
from challenge.policy.extensions import can_extend
from challenge.refusals import required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import new_occasion, queue_mail, team_emails


@transaction.atomic
def extend(actor: User | None, task: Task, team: Team, until: datetime, now: datetime, reason: str) -> list[Release]:
    """Give one team a later deadline. Returns the releases that it must now wait for while others have them."""
    challenge = lock_as_organizer(actor, task.challenge)
    reason = required_reason(reason)
    task = challenge.tasks.with_related().get(pk=task.pk)
    can_extend(task, team, until, now).require()
    Extension.objects.update_or_create(task=task, team=team, defaults={"until": until, "reason": reason})
    when = challenge.local(until)
    record(challenge, actor, "deadline extended", f"{team} on {task.name}, until {when}", now, reason)
    releases = challenge.releases.with_related().filter(retracted_at=None, at__at__lt=until)
    held = [release for release in releases if release_exposure(release, task).reveals]
    key = new_occasion(f"extension:{task.pk}:{team.pk}")
    queue_mail(challenge, key, team_emails(team), "extension", now, task=task, until=when, held=held)
    return held
