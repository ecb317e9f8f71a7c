"""The limit on runs. A team has `max_runs` numbered slots on a task, and each counted run holds one."""

from challenge.models import Task, Team
from challenge.refusals import Verdict
from submissions.models import Run


def free_slots(task: Task, team: Team) -> list[int]:
    """Return the numbers of the team's free slots, lowest first."""
    taken = set(Run.objects.filter(task=task, team=team).values_list("slot", flat=True))
    return [slot for slot in range(1, task.max_runs + 1) if slot not in taken]


def limit_reached(task: Task) -> Verdict:
    """Return the refusal for a team that has no free slot."""
    reason = f"Your team has used all its runs for this task ({task.max_runs})."
    if withdrawing_frees_slot(task):
        reason += " Withdraw one before the deadline to free its slot."
    return Verdict("run_limit", reason)


def withdrawing_frees_slot(task: Task) -> bool:
    """Whether a withdrawn run gives its slot back. With live feedback it does not: the team has seen the score."""
    return not task.is_live


def counted_run_with_same_file(run: Run) -> Run | None:
    """Return the team's counted run on this task that has the same bytes. One file never takes two slots."""
    counted_runs = Run.objects.filter(task=run.task, team=run.team, status=Run.Status.COUNTED)
    return counted_runs.filter(file__sha256=run.file.sha256).first()
