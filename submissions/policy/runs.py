"""Who may upload, see, withdraw and describe a run."""

from datetime import datetime

from challenge.models import Challenge, Task, Team
from challenge.policy.agreements import all_in_force, holds_all
from challenge.policy.challenges import can_take_part
from challenge.policy.tasks import deadline, last_deadline
from challenge.policy.teams import in_approved_team
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Run
from submissions.policy.daily_limit import is_within_daily_limit
from submissions.policy.results import can_see_breakdowns, can_see_own_scores, results_are_public
from submissions.policy.slots import free_slots, limit_reached


def can_upload(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether an upload is taken and checked at all. A late one is, so that an organizer can still admit it."""
    if now < task.opens.at:
        return Verdict("not_open", f"Submissions open {person.challenge.local(task.opens.at)}.")
    return can_take_part(person) and _has_the_data(person, task) and all_in_force(person, task.datasets.all(), now)


def _has_the_data(person: Person, task: Task) -> Verdict:
    """Whether the person is in an approved team and holds the agreements of the task's datasets."""
    return in_approved_team(person) and holds_all(person, task.datasets.all())


def takes_unofficial_runs(task: Task, now: datetime) -> bool:
    """Whether an upload now would be an unofficial run: the task offers them, and its results are out."""
    if not task.unofficial_runs or task.challenge.status != Challenge.Status.PUBLIC:
        return False
    return now >= last_deadline(task) and bool(results_are_public(task, now))


def is_on_time(task: Task, team: Team | None, arrival: datetime) -> Verdict:
    """Whether an upload that arrives then is before the team's deadline, with any extension."""
    due = deadline(task, team)
    if arrival < due:
        return ALLOWED
    return Verdict("closed", f"The deadline passed {task.challenge.local(due)}.")


def can_upload_on_time(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether the person may upload, and their team's deadline has not passed."""
    return is_on_time(task, person.team, now) and can_upload(person, task, now)


def can_submit(person: Person, task: Task, now: datetime) -> Verdict:
    """Whether a good upload would be scored: as a counted run, or as an unofficial one after the results."""
    if takes_unofficial_runs(task, now):
        return can_upload(person, task, now)
    verdict = can_upload_on_time(person, task, now)
    if not verdict:
        return verdict
    assert person.team is not None
    return has_run_left(task, person.team, now)


def has_run_left(task: Task, team: Team, arrival: datetime) -> Verdict:
    """Whether the team has a free slot, and has not used up the day of the arrival."""
    if not free_slots(task, team):
        return limit_reached(task)
    return is_within_daily_limit(task, team, arrival)


def owns(person: Person, run: Run) -> bool:
    """Whether the run belongs to the person's team."""
    return person.team is not None and person.team.pk == run.team_id


def can_see_run(person: Person, run: Run) -> Verdict:
    """Whether the person may know of the run and see its receipt."""
    if person.is_organizer or owns(person, run):
        return ALLOWED
    return Verdict("not_your_run", "Only its team and the organizers can see a run.")


def can_read_run(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may see the run's file and problems. They quote notes, so they need the agreements."""
    if person.is_organizer:
        return ALLOWED
    task = run.task
    return can_see_run(person, run) and _has_the_data(person, task) and all_in_force(person, task.datasets.all(), now)


def can_see_score(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may see the run's overall score."""
    return can_see_run(person, run) and can_see_own_scores(person, run.task, now)


def can_see_run_breakdowns(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may see the run's scores by label and by group of documents."""
    return can_see_score(person, run, now) and can_see_breakdowns(person, run.task, now)


def can_withdraw(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may withdraw the run: it is their team's, it counts, and the deadline has not passed."""
    if not owns(person, run):
        return Verdict("not_your_run", "Only its team can withdraw a run.")
    if run.status != Run.Status.COUNTED:
        return Verdict("not_counted", "Only a counted run can be withdrawn.")
    return can_upload_on_time(person, run.task, now)


def can_choose(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may mark the run as the one that their team ranks by, or take that mark away."""
    if not owns(person, run):
        return Verdict("not_your_run", "Only its team can choose a run.")
    if run.task.ranked_run != Task.RankedRun.CHOSEN:
        return Verdict("no_choice", f"There is nothing to choose: a team ranks by its {run.task.ranked_run} run here.")
    if run.status != Run.Status.COUNTED:
        return Verdict("not_counted", "Only a counted run can be chosen.")
    return can_upload_on_time(person, run.task, now)


def can_describe(person: Person, run: Run) -> Verdict:
    """Whether the person may change the run's system description. There is no deadline for that."""
    if not owns(person, run):
        return Verdict("not_your_run", "Only its team can describe a run.")
    return can_take_part(person) and _has_the_data(person, run.task)
