"""What Home and Readiness say of judges: whether one has been seen, and how many runs wait."""

from datetime import datetime, timedelta

from challenge.models import Challenge, Task
from challenge.services.readiness import Check, Finding
from scoring.wording import pluralize
from submissions.policy.outside import judged_measures, runs_waiting_for_a_judge

#: A judge reports several times a minute, whether it works or waits.
SILENCE = timedelta(minutes=3)


def judge_warnings(challenge: Challenge, now: datetime) -> list[str]:
    """Return a warning for each task that needs a judge and has none."""
    if challenge.purged_at:
        return []
    warnings = []
    for task in challenge.tasks.with_related().exclude(outside_measures=[]):
        if judged_measures(task) and (warning := _warning(task, now)):
            warnings.append(warning)
    return warnings


def _warning(task: Task, now: datetime) -> str | None:
    judge = task.judges.order_by("seen_at").last()
    waiting = runs_waiting_for_a_judge(task).count()
    if judge is None:
        seen = f"No judge has been seen for task “{task.name}”."
    elif waiting and now - judge.seen_at > SILENCE:
        seen = f"No judge has been seen for task “{task.name}” since {task.challenge.local(judge.seen_at)}."
    else:
        return None
    verb = "waits" if waiting == 1 else "wait"
    command = f"sharedtask judge --server URL {task.challenge.slug} {task.name} -- COMMAND"
    return f"{seen} {pluralize(waiting, 'run')} {verb}. Start one on your machine: {command}"


def check_judges(challenge: Challenge, now: datetime) -> list[Check]:
    """Return the line of the readiness report on judges. A challenge that needs none has no such line."""
    if not any(judged_measures(task) for task in challenge.tasks.all()):
        return []
    findings = [Finding("warning", text) for text in judge_warnings(challenge, now)]
    return [Check("A judge scores the outside measures", findings)]
