"""A team's choice of the run that it ranks by, on a task with `ranked_run = "chosen"`."""

from datetime import datetime

from django.db import transaction

from challenge.models import Challenge, User
from challenge.policy.users import Person
from challenge.services.audit import record
from challenge.services.locks import lock_team
from challenge.services.mail import new_occasion, queue_mail, team_emails
from submissions.models import Run
from submissions.policy.runs import can_choose
from submissions.policy.tracks import track_of


@transaction.atomic
def set_chosen(user: User, run: Run, now: datetime, *, chosen: bool) -> None:
    """Mark the run in place of its team's earlier choice in that track, or take its mark away. The team is mailed."""
    if run.team is not None:
        lock_team(run.team)
    challenge = Challenge.objects.get(pk=run.task.challenge_id)
    run.refresh_from_db()
    can_choose(Person.of(user, challenge), run, now).require()
    assert run.team is not None
    others_unmarked = _unmark_others_in_track(run, challenge) if chosen else 0
    if run.chosen == chosen and not others_unmarked:
        return
    run.chosen = chosen
    run.save(update_fields=["chosen"])
    record(challenge, user, "run chosen" if chosen else "run no longer chosen", run, now)
    key = new_occasion(f"chosen:{run.pk}")
    queue_mail(challenge, key, team_emails(run.team), "run_chosen", now, run=run, user=user)


def _unmark_others_in_track(run: Run, challenge: Challenge) -> int:
    """Take the mark from the team's other runs in this run's track, and return how many had it."""
    track = track_of(run, challenge)
    marked = Run.objects.filter(task=run.task_id, team=run.team_id, chosen=True).exclude(pk=run.pk)
    ids_in_track = [other.pk for other in marked if track_of(other, challenge) == track]
    return Run.objects.filter(pk__in=ids_in_track).update(chosen=False)
