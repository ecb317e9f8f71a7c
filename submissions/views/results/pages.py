"""The public result pages: a task's tabs, its bundle, and the overview of a challenge's tasks."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.presenters.requests import now_of, person_in, task_named
from challenge.refusals import Refusal
from challenge.views.rendering import render_refusal
from submissions.policy.results import can_download_bundle
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.downloads import bundle_response, file_prefix
from submissions.presenters.results.headlines import NO_TEAMS, headline
from submissions.presenters.results.leaderboard import ranking_sheet
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.tabs import TABS, Tab
from submissions.services.results.rows import Track
from submissions.views.results.cache import View, cached_for_the_public
from submissions.views.results.combined import ranking_summaries
from submissions.views.results.rendering import NEVER_STORE, page_or_download, render_results

TEAMS_IN_OVERVIEW = 10


def tab_view(tab: Tab) -> View:
    """Return the view that shows this tab of the current results, or of the `edition` in the URL."""

    @cached_for_the_public
    @require_safe
    def view(request: HttpRequest, slug: str, name: str, edition: str | None = None) -> HttpResponse:
        person = person_in(request, slug)
        task = task_named(person, name)
        try:
            context = ResultsContext.open(person, task, now_of(request), request.GET, edition)
        except Refusal as refusal:
            variables = {"task": task, "reason": refusal.detail}
            return render_results(request, "results/not_yet.html", person, variables, refusal.status)
        page = _page_of(tab, context)
        variables = _frame_variables(context, tab)
        return page_or_download(request, "results/page.html", person, page, file_prefix(context.board), variables)

    return view


def _page_of(tab: Tab, context: ResultsContext) -> Page:
    if not context.board.listed_rows:
        lead = NO_TEAMS
        if context.board.all_rows:
            lead = "This edition’s teams are no longer listed: see the latest edition."
        return Page([Section("empty", tab.title, lead=lead)])
    return tab.build(context)


def _frame_variables(context: ResultsContext, current_tab: Tab) -> dict[str, Any]:
    """Return what stands around every tab: the other tabs, notices about the edition, and the method."""
    board = context.board
    editions = list(board.task.editions.without_content().published().order_by("-number"))
    superseded = board.number is not None and board.number != editions[0].number
    bundle_verdict = None
    if board.edition:
        bundle_verdict = can_download_bundle(context.person, board.edition, context.now)
    return {
        "task": board.task,
        "board": board,
        "tab": current_tab,
        "tabs": [(tab, context.url(tab.url_name)) for tab in TABS],
        "editions": editions,
        "preview": context.is_preview,
        "superseded": superseded,
        "left_out": 0 if superseded else board.count_left_out(),
        "can_download_bundle": bundle_verdict,
        "bundle_url": context.url("results-bundle"),
    }


@require_safe
def download_bundle(request: HttpRequest, slug: str, name: str, edition: str | None = None) -> HttpResponse:
    person = person_in(request, slug)
    task = task_named(person, name)
    try:
        context = ResultsContext.open(person, task, now_of(request), request.GET, edition)
        response = bundle_response(context)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The bundle is not out yet")
    response["Cache-Control"] = NEVER_STORE
    return response


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    """Show every task, with the top of its leaderboards or the reason why there is none yet."""
    person = person_in(request, slug)
    practice_last = sorted(person.tasks, key=lambda task: task.practice)
    tasks: list[dict[str, Any]] = []
    for task in practice_last:
        try:
            context = ResultsContext.open(person, task, now_of(request), request.GET)
        except Refusal as refusal:
            tasks.append({"task": task, "reason": refusal.detail})
            continue
        tops = [_top_of_track(context, track) for track in context.board.tracks if track.teams]
        tasks.append({"task": task, "board": context.board, "tops": tops})
    has_editions = any("board" in item and item["board"].number for item in tasks)
    rankings = ranking_summaries(person.challenge, now_of(request))
    variables = {"has_editions": has_editions, "rankings": rankings, "tasks": tasks}
    return render_results(request, "results/overview.html", person, variables)


def _top_of_track(context: ResultsContext, track: Track) -> dict[str, Any]:
    shown = track.teams[:TEAMS_IN_OVERVIEW]
    title = context.table_title("Leaderboard", track)
    return {
        "track": track,
        "sheet": ranking_sheet(context, f"leaderboard-{track.name}", title, shown),
        "headline": headline(context.board, track),
        "more_teams": len(track.teams) - len(shown),
    }
