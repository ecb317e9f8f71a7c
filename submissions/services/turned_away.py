"""Records that the site did not take a team's upload, for the organizers to make up for."""

from datetime import datetime, timedelta

from django.db.models import F

from challenge.models import Task, Team
from submissions.models import TurnedAway

# Uploads that are turned away closer together than this are one record.
SAME_OCCASION = timedelta(minutes=5)


def record_turned_away(team_id: int, task_name: str, cause: str, times: list[datetime]) -> None:
    """Record that the team's uploads for a task were turned away at these times. An unknown task is passed over."""
    team = Team.objects.filter(pk=team_id).first()
    if team is None:
        return
    task = Task.objects.filter(challenge_id=team.challenge_id, name=task_name).first()
    if task is None:
        return
    records = TurnedAway.objects.filter(task=task, team=team, cause=cause)
    going_on = records.filter(last_at__range=(min(times) - SAME_OCCASION, max(times)))
    if not going_on.update(last_at=max(times), uploads=F("uploads") + len(times)):
        records.create(task=task, team=team, cause=cause, first_at=min(times), last_at=max(times), uploads=len(times))
