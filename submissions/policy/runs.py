from datetime import datetime

from challenge.models import Challenge, Task, Team
from challenge.policy.agreements import holds_all
from challenge.policy.challenges import can_take_part
from challenge.policy.tasks import deadline, last_deadline
from challenge.policy.teams import in_approved_team
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Run
from submissions.policy.results import can_see_breakdowns, can_see_own_scores, results_are_public


def can_upload(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether an upload is taken and checked at all. A late one is, so that an organizer can still admit it."""
    if now < task.opens.at:
        return Verdict("not_open", f"Submissions open {person.challenge.local(task.opens.at)}.")
    return can_take_part(person) and in_approved_team(person) and holds_all(person, task.datasets.all())


def takes_unofficial_runs(task: Task, now: datetime) -> bool:
    offered = task.unofficial_runs and task.challenge.status == Challenge.Status.PUBLIC
    return offered and now >= last_deadline(task) and bool(results_are_public(task, now))


def free_slots(task: Task, team: Team) -> list[int]:
    taken = set(Run.objects.filter(task=task, team=team).values_list("slot", flat=True))
    return [slot for slot in range(1, task.max_runs + 1) if slot not in taken]


def limit_reached(task: Task) -> Verdict:
    cure = "" if task.is_live else " Withdraw one before the deadline to free its slot."
    return Verdict("run_limit", f"Your team has used all its runs for this task ({task.max_runs}).{cure}")


def is_on_time(task: Task, team: Team | None, arrival: datetime) -> Verdict:
    if arrival < deadline(task, team):
        return ALLOWED
    return Verdict("closed", f"The deadline passed {task.challenge.local(deadline(task, team))}.")


def can_submit(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether a good upload would be scored: as a counted run, or as an unofficial one after the results."""
    if not takes_unofficial_runs(task, now) and not (verdict := is_on_time(task, person.team, now)):
        return verdict
    if not (verdict := can_upload(person, task, now)) or takes_unofficial_runs(task, now):
        return verdict
    assert person.team is not None
    return ALLOWED if free_slots(task, person.team) else limit_reached(task)


def owns(person: Person, run: Run) -> bool:
    return person.team is not None and person.team.pk == run.team_id


def can_see_run(person: Person, run: Run) -> Verdict:
    if person.is_organizer or owns(person, run):
        return ALLOWED
    return Verdict("not_your_run", "Only its team and the organizers can see a run.")


def can_read_run(person: Person, run: Run) -> Verdict:
    """A run's file and its problems quote notes, so they need the agreements that the notes need."""
    if person.is_organizer:
        return ALLOWED
    return can_see_run(person, run) and in_approved_team(person) and holds_all(person, run.task.datasets.all())


def can_see_score(person: Person, run: Run, now: datetime) -> Verdict:
    return can_see_run(person, run) and can_see_own_scores(person, run.task, now)


def can_see_run_breakdowns(person: Person, run: Run, now: datetime) -> Verdict:
    return can_see_score(person, run, now) and can_see_breakdowns(person, run.task, now)


def can_withdraw(person: Person, run: Run, now: datetime) -> Verdict:
    if not owns(person, run):
        return Verdict("not_your_run", "Only its team can withdraw a run.")
    if run.status != Run.Status.COUNTED:
        return Verdict("not_counted", "Only a counted run can be withdrawn.")
    return is_on_time(run.task, person.team, now) and can_upload(person, run.task, now)


def can_describe(person: Person, run: Run) -> Verdict:
    if not owns(person, run):
        return Verdict("not_your_run", "Only its team can describe a run.")
    return can_take_part(person) and can_read_run(person, run)
