from datetime import datetime

from challenge.models import Task
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict


def results_are_public(task: Task, now: datetime) -> Verdict:
    """Whether anyone may see the task's leaderboard."""
    if task.is_live or task.editions.filter(published_at__lte=now).exists():
        return ALLOWED
    when = f" They are due {task.challenge.local(task.results.at)}." if task.results and now < task.results.at else ""
    return Verdict("not_published", f"The results are not published yet.{when}")


def can_see_own_scores(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may see the scores of their team's runs."""
    return ALLOWED if person.is_organizer else results_are_public(task, now)
