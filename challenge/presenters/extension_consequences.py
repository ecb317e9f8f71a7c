"""What an organizer must confirm before an extension is granted or cancelled. Call once the change is written."""

from collections.abc import Sequence
from datetime import datetime

from challenge.models import Extension, Task, Team
from challenge.policy.delays import delays, held_releases
from challenge.policy.tasks import last_deadline
from challenge.presenters.consequences import Consequence


def of_grant(team: Team, task: Task, later_tasks: Sequence[Task], now: datetime) -> list[Consequence]:
    """The later tasks that are extended with `task`, the releases that are held back, and the time that this costs."""
    local = team.challenge.local
    consequences: list[Consequence] = []
    waits = {}
    for extension in team.extensions.filter(task__in=[task, *later_tasks]).order_by("until"):
        if extension.task != task:
            consequences.append(
                (str(extension.task), [f"{team} is extended here too, until {local(extension.until)}."])
            )
        if extension.task.results and extension.task.results.at < extension.until:
            line = f"They wait for this team, until {local(extension.until)}."
            consequences.append((f"The results of “{extension.task}”", [line]))
        for release in held_releases(extension.task, extension.until):
            waits[release] = extension.until
    for release, until in waits.items():
        lines = [f"Other teams get it {local(release.at.at)}.", f"{team} waits until {local(until)}."]
        consequences.append((str(release), lines))
    return consequences + _of_delays(team, now)


def _of_delays(team: Team, now: datetime) -> list[Consequence]:
    local = team.challenge.local
    consequences: list[Consequence] = []
    for delay in delays(team):
        if delay.fair_deadline <= now:
            continue
        due = delay.task.due.at
        if delay.held_until >= due:
            loss = f"It gets “{delay.release}” only once this task has closed, {local(due)}."
        else:
            loss = f"It gets “{delay.release}” only {local(delay.held_until)}, and this task is due {local(due)}."
        cure = f"To move that to {local(delay.fair_deadline)}, tick “Extend later tasks too” and press “Extend a team”."
        consequences.append((f"{team} loses time on “{delay.task}”", [loss, cure]))
    return consequences


def of_cancelling(extension: Extension, now: datetime) -> list[Consequence]:
    """What happens at once when an extension that is in use ends, and which of the team's extensions stay."""
    team = extension.team
    task = team.challenge.tasks.with_related().get(pk=extension.task_id)
    consequences: list[Consequence] = []
    if task.due.at <= now < extension.until:
        lines = [f"It closes for {team} at once. Runs that have arrived still count."]
        for release in held_releases(task, now):
            lines.append(f"“{release}” is no longer held for this task. Once the team has it, it cannot be extended.")
        if task.results and max(task.results.at, last_deadline(task)) <= now:
            lines.append("The results were waiting for this team, and go out.")
        consequences.append((str(task), lines))
    staying = []
    for other in team.extensions.exclude(task=task).filter(until__gt=now).order_by("until"):
        staying.append(f"“{other.task}”, until {team.challenge.local(other.until)}")
    if staying:
        consequences.append(("Its other extensions stay", staying))
    return consequences
