"""The organizers' dashboard: every team's state on one task."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.models import Job, Task
from challenge.policy.tasks import last_deadline
from challenge.presenters.requests import now_of
from challenge.services.heartbeats import worker_is_alive
from submissions.models import Run
from submissions.presenters.team_states import TeamState, team_states

TEAMS_PER_PAGE = 50


class TeamFilter(NamedTuple):
    label: str
    matches: Callable[[TeamState], bool]


#: By the value of `show` in the query string.
FILTERS = {
    "all": TeamFilter("All teams", lambda state: True),
    "blocked": TeamFilter("Blocked", lambda state: state.blocked),
    "not-downloaded": TeamFilter("Not downloaded", lambda state: state.lacks_input),
    "no-run": TeamFilter("No valid run", lambda state: state.runs_by_status[Run.Status.COUNTED] == 0),
    "failed-checks": TeamFilter("Failed checks", lambda state: state.runs_by_status[Run.Status.INVALID] > 0),
    "late": TeamFilter("Late uploads", lambda state: state.runs_by_status[Run.Status.LATE] > 0),
    "unscored": TeamFilter("Not scored yet", lambda state: state.in_queue + state.runs_by_work[Job.Work.FAILED] > 0),
    "identical": TeamFilter("Identical runs", lambda state: bool(state.identical_runs)),
}


def dashboard(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    now = now_of(request)
    tasks = list(challenge_of(request).tasks.with_related())
    task = _task_to_show(tasks, request.GET.get("task"), now)
    states = team_states(task, now) if task else []

    states_by_filter = {}
    tallies = []
    for key, team_filter in FILTERS.items():
        states_by_filter[key] = [state for state in states if team_filter.matches(state)]
        tallies.append((key, team_filter.label, len(states_by_filter[key])))

    show = request.GET.get("show", "all")
    search = request.GET.get("q", "").strip()
    filtered = states_by_filter.get(show, states)
    shown = [state for state in filtered if search.casefold() in state.team.name.casefold()]
    context = {
        "title": "Dashboard",
        "tasks": tasks,
        "task": task,
        "tallies": tallies,
        "show": show,
        "search": search,
        "page": Paginator(shown, TEAMS_PER_PAGE).get_page(request.GET.get("page")),
        "in_queue": sum(state.in_queue for state in states),
        "worker_is_alive": worker_is_alive(now),
    }
    return site.page(request, "admin/dashboard.html", context)


def _task_to_show(tasks: Sequence[Task], name: str | None, now: datetime) -> Task | None:
    """Return the task with this name. Failing that, the official task that is due next, or else was due last."""
    if not tasks:
        return None
    for task in tasks:
        if task.name == name:
            return task
    official_tasks = [task for task in tasks if not task.practice]
    by_due_date = sorted(official_tasks or tasks, key=lambda task: task.due.at)
    for task in by_due_date:
        if now < last_deadline(task):
            return task
    return by_due_date[-1]
