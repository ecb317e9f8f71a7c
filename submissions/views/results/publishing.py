"""The organizers' page: what the results wait for, what would change, and the buttons that publish."""

from datetime import datetime
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from challenge.models import Task, Team
from challenge.policy.challenges import can_organize
from challenge.presenters.requests import now_of, person_in, signed_in, task_named
from challenge.refusals import Invalid, Refusal
from challenge.views.rendering import render_refusal
from submissions.policy import results as policy
from submissions.policy.editions import EditionInputs, obstacles
from submissions.presenters.results.changes import edition_changes, older_edition_changes
from submissions.services import results
from submissions.services.results.board import Board
from submissions.services.results.publishing import publish_if_due, reload_task
from submissions.services.results.rows import BoardRow
from submissions.views.results.rendering import render_results


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def publishing(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    person = person_in(request, slug)
    now = now_of(request)
    task = task_named(person, name)
    verdict = can_organize(person)
    if not verdict:
        return render_refusal(request, person, verdict, "Publishing is for organizers")
    publish_if_due(task, now)
    refusal = None
    if request.method == "POST":
        try:
            messages.success(request, _do_action(request, task))
            return redirect("publishing", slug, name)
        except Refusal as error:
            refusal = error
    task = reload_task(task)  # Publishing may have changed it.
    variables = {"refusal": refusal, "note": request.POST.get("note", ""), **_state_of_results(task, now)}
    status = refusal.status if refusal else 200
    return render_results(request, "results/publishing.html", person, variables, status)


def _do_action(request: HttpRequest, task: Task) -> str:
    """Do what the pressed button stands for, and return the message that says it is done."""
    user = signed_in(request)
    now = now_of(request)
    action = request.POST.get("action")
    if action == "show-scores":
        results.show_scores(user, task, now)
        return "Teams can now see their own scores, and are told so by mail."
    if action == "publish":
        note = request.POST.get("note", "").replace("\0", "")
        edition = results.publish(user, task, now, note, request.POST.get("build"))
        return f"Edition {edition.number} is published. Teams are told by mail."
    if action == "rebuild":
        results.rebuild(user, task, now)
        return "The worker will prepare the draft again."
    raise Invalid("Choose one of this page’s buttons.")


def _state_of_results(task: Task, now: datetime) -> dict[str, Any]:
    """Return the template's variables. Its board is the draft's if that is ready, or else the latest edition's."""
    editions = list(task.editions.without_details().published().order_by("-number"))
    draft = task.editions.without_details().drafts().first()
    inputs = EditionInputs.of(task, now)
    changed = not editions or inputs.call_for_correction_of(editions[0])
    ready = changed and draft is not None and draft.fingerprint == inputs.fingerprint

    latest_board = Board(task, editions[0]) if editions else None
    board = latest_board
    changes = []
    if ready:
        board = Board(task, draft)
        if latest_board and draft:
            changes = edition_changes(latest_board, board) + older_edition_changes(editions, draft)
    return {
        "task": task,
        "now": now,
        "editions": editions,
        "draft": draft,
        "changed": changed,
        "ready": ready,
        "obstacles": obstacles(task, now),
        "results_time": policy.results_time(task),
        "can_show_scores": policy.can_show_scores(task, now),
        "can_publish": policy.can_publish(task, now),
        "changes": changes,
        "board": board,
        "ranked_teams": _ranked_teams(board) if board else [],
    }


def _ranked_teams(board: Board) -> list[tuple[BoardRow, Team | None]]:
    """Return every ranked run with its real team, listed or not. The public track comes before the private one."""
    teams = board.task.challenge.teams.in_bulk()
    best_runs = [row for row in board.all_rows if row.rank]
    best_runs.sort(key=lambda row: row.track, reverse=True)
    return [(row, teams.get(row.team_id)) for row in best_runs]
