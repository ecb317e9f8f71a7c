"""The site's first page, and a challenge's rules."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from challenge.presenters.cards import challenge_cards
from challenge.presenters.requests import now_of, person_in
from challenge.views.rendering import render_page


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """List the current and the past challenges."""
    now = now_of(request)
    cards = challenge_cards(request.user, now)
    context = {
        "current": [card for card in cards if not card.is_past],
        "past": [card for card in cards if card.is_past],
        "now": now,
        "next_change": min((card.changes_at for card in cards if card.changes_at), default=None),
    }
    return render(request, "challenge/home.html", context)


@require_safe
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the organizers' rules and those that the site enforces."""
    person = person_in(request, slug)
    return render_page(request, "challenge/rules.html", person, {"agreements": person.challenge.agreements.all()})
