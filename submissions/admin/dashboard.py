from collections.abc import Callable, Sequence
from datetime import datetime

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.models import Job, Task
from challenge.policy.tasks import last_deadline
from challenge.presenters.requests import now_of
from challenge.services.jobs import worker_is_alive
from submissions.models import Run
from submissions.services.dashboard import TeamState, team_states

TEAMS_PER_PAGE = 50
VIEWS: dict[str, tuple[str, Callable[[TeamState], object]]] = {
    "all": ("All teams", lambda state: True),
    "blocked": ("Blocked", lambda state: state.blocked),
    "not-downloaded": ("Not downloaded", lambda state: state.lacks_input),
    "no-run": ("No valid run", lambda state: not state.statuses[Run.Status.COUNTED]),
    "failed-checks": ("Failed checks", lambda state: state.statuses[Run.Status.INVALID]),
    "late": ("Late uploads", lambda state: state.statuses[Run.Status.LATE]),
    "unscored": ("Not scored yet", lambda state: state.in_queue or state.work[Job.Work.FAILED]),
    "identical": ("Identical runs", lambda state: state.twins),
}


def _most_pressing(tasks: Sequence[Task], now: datetime) -> Task | None:
    """The official task that is due next, or else the one that was due last."""
    official = sorted([task for task in tasks if not task.practice] or tasks, key=lambda task: task.due.at)
    return next((task for task in official if now < last_deadline(task)), official[-1] if official else None)


def dashboard(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    now, tasks = now_of(request), list(challenge_of(request).tasks.with_parts())
    task = next((task for task in tasks if task.name == request.GET.get("task")), _most_pressing(tasks, now))
    states = team_states(task, now) if task else []
    show, search = request.GET.get("show", "all"), request.GET.get("q", "").strip()
    matching = {key: [state for state in states if test(state)] for key, (_, test) in VIEWS.items()}
    shown = [state for state in matching.get(show, states) if search.casefold() in state.team.name.casefold()]
    context = {
        "title": "Dashboard",
        "tasks": tasks,
        "task": task,
        "views": [(key, label, len(matching[key])) for key, (label, _) in VIEWS.items()],
        "show": show,
        "search": search,
        "page": Paginator(shown, TEAMS_PER_PAGE).get_page(request.GET.get("page")),
        "in_queue": sum(state.in_queue for state in states),
        "worker_is_alive": worker_is_alive(now),
    }
    return site.page(request, "admin/dashboard.html", context)
