from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from challenge.models import Challenge, Membership
from challenge.policy.challenges import visible_challenges
from challenge.presenters.requests import now_of, person_in
from challenge.views.rendering import render_page


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    now = now_of(request)
    memberships = Membership.objects.filter(user_id=request.user.pk or 0, left_at=None).select_related("team")
    teams = {membership.challenge_id: membership.team for membership in memberships}
    current: list[dict[str, object]] = []
    past: list[dict[str, object]] = []
    for challenge in visible_challenges(request.user).prefetch_related("milestones", "tasks__opens", "tasks__due"):
        tasks = [task for task in challenge.tasks.all() if not task.practice]
        card: dict[str, object] = {
            "challenge": challenge,
            "team": teams.get(challenge.pk),
            "tasks": tasks,
            "open": next((task for task in tasks if task.opens.at <= now < task.due.at), None),
            "next": next((milestone for milestone in challenge.milestones.all() if milestone.at > now), None),
            "ended": max((task.due.at for task in tasks), default=None),
        }
        over = challenge.status == Challenge.Status.ARCHIVED or (card["ended"] and not card["next"])
        (past if over else current).append(card)
    return render(request, "challenge/home.html", {"current": current, "past": past, "now": now})


@require_safe
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    person = person_in(request, slug)
    return render_page(request, "challenge/rules.html", person, {"agreements": person.challenge.agreements.all()})
