"""Every admin page belongs to the challenge named in its address, or else to the site's administrators."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import SimpleTemplateResponse
from django.urls import reverse
from django.utils import timezone

from challenge.models import Challenge
from challenge.policy.challenges import managed_challenges
from challenge.presenters.requests import signed_in

View = Callable[..., HttpResponseBase]
_SCOPE = "sharedtask.admin_scope"


def scoped(view: View, *roles: str) -> View:
    """Admit those with one of the roles (by default, organizers), and show every time in the challenge's zone."""

    @wraps(view)
    def inside(request: HttpRequest, slug: str | None = None, **keys: Any) -> HttpResponseBase:
        if slug is None and not signed_in(request).is_superuser:
            raise PermissionDenied
        challenge = get_object_or_404(managed_challenges(request.user, *roles), slug=slug) if slug else None
        request.META[_SCOPE] = challenge
        with timezone.override(challenge.zone if challenge else ZoneInfo("UTC")):
            response = view(request, **keys)
            # Left to itself, a template response is rendered after the zone is gone.
            return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return inside


def scope_of(request: HttpRequest) -> Challenge | None:
    """None on the pages of the whole site."""
    return cast(Challenge | None, request.META.get(_SCOPE))


def challenge_of(request: HttpRequest) -> Challenge:
    challenge = scope_of(request)
    assert challenge is not None
    return challenge


def admin_url(name: str, challenge: Challenge | None, *keys: object) -> str:
    return reverse(f"admin:{name}", args=[challenge.slug, *keys] if challenge else keys)


def restrict_choices(form: forms.BaseForm, challenge: Challenge | None) -> None:
    """A form neither offers nor accepts a row of another challenge."""
    for name, field in form.fields.items():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None and challenge is not None:
            field.queryset = field.queryset.filter(challenge=challenge)
        # On SQLite, Django lets an overflow escape from a list of ids.
        if isinstance(field, forms.ModelMultipleChoiceField) and any(len(pk) > 18 for pk in form[name].data or ()):
            raise BadRequest("No row has so large a number.")
