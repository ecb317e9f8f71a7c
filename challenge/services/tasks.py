"""Extending a task's deadline for one team, and taking that back."""

from datetime import datetime

from django.db import transaction

from challenge.models import Extension, Release, Task, Team, User
from challenge.policy.delays import delays, held_releases
from challenge.policy.extensions import can_cancel, can_extend
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer, lock_team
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
    held = held_releases(task, until)
    key = new_occasion(f"extension:{task.pk}:{team.pk}")
    queue_mail(challenge, key, team_emails(team), "extension", now, task=task, until=when, held=held)
    return held


@transaction.atomic
def extend_delayed_tasks(actor: User, team: Team, now: datetime, reason: str) -> list[Task]:
    """Give the team back the time that it loses on later tasks by waiting for their input. Return those tasks.

    They are taken one at a time, since each new extension may hold back the input of the next.
    """
    extended = []
    while waiting := [delay for delay in delays(team) if delay.fair_deadline > now]:
        task = waiting[0].task
        until = max(delay.fair_deadline for delay in waiting if delay.task == task)
        extend(actor, task, team, until, now, reason)
        extended.append(task)
    return extended


@transaction.atomic
def cancel_extension(actor: User, extension: Extension, now: datetime, reason: str) -> None:
    """Take an extension back, and mail the team. One that is in use ends now, so what has arrived stays in time."""
    challenge = lock_as_organizer(actor, extension.task.challenge)
    team = lock_team(extension.team)
    reason = required_reason(reason)
    stored = Extension.objects.filter(pk=extension.pk).first()
    if stored is None:
        raise Conflict("not_extended", "This extension is already cancelled.")
    can_cancel(stored, now).require()
    task = stored.task
    if task.due.at < now < stored.until:
        closes = now
        stored.until = now
        stored.reason = reason
        stored.save(update_fields=["until", "reason"])
    else:
        closes = task.due.at
        stored.delete()
    when = challenge.local(closes)
    record(challenge, actor, "extension cancelled", f"{team} on {task.name}, due {when}", now, reason)
    key = new_occasion(f"extension:{task.pk}:{team.pk}")
    queue_mail(challenge, key, team_emails(team), "extension_cancelled", now, task=task, closes=when, reason=reason)
