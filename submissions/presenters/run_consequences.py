"""What an organizer must confirm before a run's slot is given back."""

from datetime import datetime

from challenge.policy.tasks import is_open
from challenge.presenters.consequences import Consequence
from submissions.models import Run


def of_giving_back(run: Run, now: datetime) -> list[Consequence]:
    """What a team loses if its counted run is taken out when it cannot send another. Empty while it can."""
    task = run.task
    if run.status != Run.Status.COUNTED or is_open(task, run.team, now):
        return []
    lines = ["Its window has closed, and this run will no longer count."]
    if not task.runs.filter(team=run.team, status=Run.Status.COUNTED).exclude(pk=run.pk).exists():
        lines.append("This is its only counted run, so the team leaves the ranking.")
    lines.append("To let it try again, extend it or upload for it. “Reinstate” makes this run count again.")
    return [(f"{run.team} on “{task}”", lines)]
