"""What organizers are told about uploads that the site turned away."""

from dataclasses import dataclass, field
from datetime import datetime

from challenge.models import Challenge, Task, Team
from challenge.policy.tasks import blind_scores_are_out, deadline
from submissions.models import TurnedAway


@dataclass
class Incident:
    """All the uploads to one task that were turned away, for one cause, while their teams were still in time."""

    task: Task
    cause: str
    first_at: datetime
    last_at: datetime
    uploads: int = 0
    #: Each team that was affected, with its deadline as it is now.
    deadlines: dict[Team, datetime] = field(default_factory=dict)


def incidents(challenge: Challenge, now: datetime) -> list[Incident]:
    """Return the incidents that more time could still make up for."""
    if challenge.status == Challenge.Status.ARCHIVED:
        return []
    found: dict[tuple[int, str], Incident] = {}
    records = TurnedAway.objects.filter(task__challenge=challenge).select_related("team", "task__due", "task__results")
    for record in records.prefetch_related("task__extensions"):
        team_deadline = deadline(record.task, record.team)
        if record.first_at >= team_deadline or blind_scores_are_out(record.task, now):
            continue
        new = Incident(record.task, record.get_cause_display(), record.first_at, record.last_at)
        incident = found.setdefault((record.task_id, record.cause), new)
        incident.last_at = max(incident.last_at, record.last_at)
        incident.uploads += record.uploads
        incident.deadlines[record.team] = team_deadline
    return list(found.values())
