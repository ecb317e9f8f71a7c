"""The frame of the result pages: which edition, who may see it, and the downloads of its tables."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenge.models import Task
from challenge.policy.users import Person
from challenge.presenters.requests import now_of, person_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_page, render_refusal
from submissions.policy.results import can_download_bundle
from submissions.presenters.results import leaderboard
from submissions.presenters.results.downloads import bundle_response, file_name, sheet_named
from submissions.presenters.results.exports import download
from submissions.presenters.results.sheets import Page, Section
from submissions.presenters.results.tabs import TABS, Tab
from submissions.presenters.results.visit import Visit
from submissions.services.results.board import PREVIEW, open_board
from submissions.views.results.cache import View, cached_for_the_public

TEAMS_IN_OVERVIEW = 10


def task_in(person: Person, name: str) -> Task:
    return get_object_or_404(person.challenge.tasks.with_parts(), name=name)


def respond(
    request: HttpRequest, template: str, person: Person, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    # No clock in the page: it has no countdown, and may be kept for others.
    response = render_page(request, template, person, {"section": "results", "now": None, **context}, status)
    response["Cache-Control"] = "private, no-store" if person.user else "no-cache"
    return response


def show(
    request: HttpRequest, template: str, person: Person, page: Page, prefix: str, context: dict[str, Any]
) -> HttpResponse:
    """The page, or with `?download=TABLE.csv` or `.tex` one of its tables, under a name that starts with `prefix`."""
    valid = page.form is None or not page.form.errors
    if valid and "download" in request.GET:
        name, _, kind = request.GET["download"].rpartition(".")
        if kind not in ("csv", "tex"):
            raise Http404("Tables download as csv or tex.")
        response = download([sheet_named(page, name)], prefix + name, kind)
        response["Cache-Control"] = "private, no-store"
        return response
    query = request.GET.copy()
    query.pop("download", None)
    downloads = f"?{query.urlencode()}&download=" if query else "?download="
    context |= {"page": page, "downloads": downloads, "prefix": prefix}
    return respond(request, template, person, context, 200 if valid else 400)


def tab_view(tab: Tab) -> View:
    @cached_for_the_public
    @require_safe
    def view(request: HttpRequest, slug: str, name: str, which: str | None = None) -> HttpResponse:
        person, now = person_in(request, slug), now_of(request)
        task = task_in(person, name)
        try:
            board = open_board(person, task, now, which)
        except Refusal as refusal:
            context = {"task": task, "reason": refusal.detail}
            return respond(request, "results/not_yet.html", person, context, refusal.status)
        visit = Visit(person, board, now, request.GET, which)
        page = tab.build(visit) if board.entries else Page([Section("empty", tab.title, lead=leaderboard.NO_TEAMS)])
        return show(request, "results/page.html", person, page, file_name(board, ""), _frame(visit, tab))

    return view


def _frame(visit: Visit, tab: Tab) -> dict[str, Any]:
    board, task = visit.board, visit.board.task
    editions = list(task.editions.without_content().exclude(number=None).order_by("-number"))
    superseded = bool(board.number and board.number < (editions[0].number or 0))
    return {
        "task": task,
        "board": board,
        "tab": tab,
        "tabs": [(each, visit.url(each.url_name)) for each in TABS],
        "editions": editions,
        "preview": visit.which == PREVIEW,
        "superseded": superseded,
        "left_out": 0 if superseded else board.left_out(),
        "bundle": can_download_bundle(visit.person, board.edition, visit.now) if board.edition else None,
        "bundle_url": visit.url("results-bundle"),
    }


@require_safe
def download_bundle(request: HttpRequest, slug: str, name: str, which: str | None = None) -> HttpResponse:
    person = person_in(request, slug)
    try:
        response = bundle_response(person, open_board(person, task_in(person, name), now_of(request), which), request)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The bundle is not out yet")
    response["Cache-Control"] = "private, no-store"
    return response


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    """Every task, with the head of its leaderboards or the reason why there is none yet."""
    person, now = person_in(request, slug), now_of(request)
    tasks: list[dict[str, Any]] = []
    for task in sorted(person.tasks, key=lambda task: task.practice):
        try:
            visit = Visit(person, open_board(person, task, now), now, request.GET)
        except Refusal as refusal:
            tasks.append({"task": task, "reason": refusal.detail})
        else:
            tasks.append({"task": task, "board": visit.board, "tracks": _heads(visit)})
    return respond(request, "results/overview.html", person, {"tasks": tasks})


def _heads(visit: Visit) -> list[dict[str, Any]]:
    heads = []
    for track in visit.board.tracks:
        if track.teams:
            title, teams = visit.titled("Leaderboard", track), track.teams[:TEAMS_IN_OVERVIEW]
            heads.append({
                "track": track,
                "sheet": leaderboard.ranking(visit, f"leaderboard-{track.name}", title, teams),
                "verdict": leaderboard.verdict(visit.board, track),
                "more": len(track.teams) - len(teams),
            })  # fmt: skip
    return heads
