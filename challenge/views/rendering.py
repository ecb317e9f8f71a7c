"""Renders the pages inside a challenge."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from challenge.policy.users import Person
from challenge.presenters.requests import now_of
from challenge.refusals import Refusal, Verdict


def render_page(
    request: HttpRequest, template: str, person: Person, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """Render a page inside a challenge. Its template extends `challenge_base.html`."""
    shared = {"challenge": person.challenge, "person": person, "now": now_of(request)}
    return render(request, template, shared | context, status=status)


def render_refusal(request: HttpRequest, person: Person, refusal: Refusal | Verdict, title: str) -> HttpResponse:
    """Render the page that says why a service or policy said no."""
    if isinstance(refusal, Refusal):
        reason = refusal.detail
        status = refusal.status
    else:
        reason = refusal.reason
        status = 403
    return render_page(request, "refused.html", person, {"title": title, "reason": reason}, status)


def site(request: HttpRequest) -> dict[str, Any]:
    """The context processor that gives every template the site's name, its URL, and what it has set up."""
    return {
        "site_name": settings.SITE_NAME,
        "site_url": settings.SITE_URL,
        "no_mail_server": settings.MAIL_FOLDER is not None,
        "has_providers": bool(settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]),
    }
