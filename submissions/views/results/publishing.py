"""The organizers' page: what the results wait for, what would change, and the buttons that publish."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from challenge.models import Task, Team
from challenge.policy.challenges import can_organize
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Invalid, Refusal
from challenge.views.rendering import render_refusal
from submissions.policy import results as policy
from submissions.policy.ranking import Inputs, obstacles
from submissions.services import results
from submissions.services.results.board import Board, Entry
from submissions.services.results.publishing import publish_if_due
from submissions.views.results.pages import respond, task_in


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def publishing(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    person, now = person_in(request, slug), now_of(request)
    task = task_in(person, name)
    if not (verdict := can_organize(person)):
        return render_refusal(request, person, verdict, "Publishing is for organizers")
    publish_if_due(task, now)
    refusal = None
    if request.method == "POST":
        try:
            messages.success(request, _act(request, task))
            return redirect("publishing", slug, name)
        except Refusal as error:
            refusal = error
    context = {"refusal": refusal, "note": request.POST.get("note", ""), **_state(request, task_in(person, name))}
    return respond(request, "results/publishing.html", person, context, refusal.status if refusal else 200)


def _act(request: HttpRequest, task: Task) -> str:
    user, now, action = signed_in(request), now_of(request), request.POST.get("action")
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


def _state(request: HttpRequest, task: Task) -> dict[str, Any]:
    now = now_of(request)
    editions = list(task.editions.without_details().exclude(number=None).order_by("-number"))
    draft, inputs = task.editions.without_details().filter(number=None).first(), Inputs.of(task, now)
    changed = not editions or editions[0].fingerprint != inputs.fingerprint
    ready = bool(draft and changed and draft.fingerprint == inputs.fingerprint)
    before = Board(task, editions[0]) if editions else None
    board = Board(task, draft) if ready else before
    return {
        "task": task,
        "now": now,
        "editions": editions,
        "draft": draft,
        "changed": changed,
        "ready": ready,
        "final": inputs.final,
        "obstacles": obstacles(task, now),
        "results_time": policy.results_time(task),
        "can_show_scores": policy.can_show_scores(task, now),
        "can_publish": policy.can_publish(task, now),
        "changes": _changes(before, board) if ready and before and board else [],
        "board": board,
        "standings": _standings(board) if board else [],
    }


def _standings(board: Board) -> list[tuple[Entry, Team | None]]:
    """With real names, and with the teams that the public does not see."""
    teams = board.task.challenge.teams.in_bulk()
    ranked = sorted((entry for entry in board.all_entries if entry.rank), key=lambda entry: entry.track, reverse=True)
    return [(entry, teams.get(entry.team_id)) for entry in ranked]


def _changes(before: Board, after: Board) -> list[str]:
    old, new = ({entry.run_id: entry for entry in board.all_entries} for board in (before, after))
    changes = [f"{entry} is taken out." for run, entry in old.items() if run not in new]
    if before.facts["gold"] != after.facts["gold"] and after.facts["gold"]:
        changes.insert(0, f"The gold is now {', '.join(after.facts['gold'])}.")
    for run, entry in new.items():
        if run not in old:
            changes.append(f"{entry} is added" + (f", at rank {entry.rank}." if entry.rank else "."))
            continue
        was, now = _facts(old[run]), _facts(entry)
        if moved := [f"{name} {was[name]} → {now[name]}" for name in now if was[name] != now[name]]:
            changes.append(f"{entry}: {', '.join(moved)}.")
    return changes


def _facts(entry: Entry) -> dict[str, str]:
    return {
        "name": entry.team,
        "track": entry.track,
        "score": f"{entry.f1:.4f}",
        "rank": str(entry.rank or "none"),
        "listed": "yes" if entry.listed else "no",
    }
