"""An admin page's scope: the challenge that its URL names, or else the whole site, which is for administrators."""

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
from challenge.presenters.forms import MAX_ID_DIGITS
from challenge.presenters.requests import signed_in

View = Callable[..., HttpResponseBase]
_SCOPE = "sharedtask.admin_scope"


def scoped(view: View, *roles: str) -> View:
    """Admit those with one of the roles (by default, organizers), and show every time in the challenge's zone."""

    @wraps(view)
    def scoped_view(request: HttpRequest, slug: str | None = None, **kwargs: Any) -> HttpResponseBase:
        if slug is None:
            if not signed_in(request).is_superuser:
                raise PermissionDenied
            challenge = None
            zone = ZoneInfo("UTC")
        else:
            challenge = get_object_or_404(managed_challenges(request.user, *roles), slug=slug)
            zone = challenge.zone
        request.META[_SCOPE] = challenge
        with timezone.override(zone):
            response = view(request, **kwargs)
            # Left to itself, a template response is rendered after the zone is gone.
            if isinstance(response, SimpleTemplateResponse):
                return response.render()
            return response

    return scoped_view


def scope_of(request: HttpRequest) -> Challenge | None:
    """The challenge that the page is about, or None on a site-wide page."""
    return cast(Challenge | None, request.META.get(_SCOPE))


def challenge_of(request: HttpRequest) -> Challenge:
    """The challenge that the page is about, for a page that always has one."""
    challenge = scope_of(request)
    assert challenge is not None
    return challenge


def admin_url(name: str, challenge: Challenge | None, *args: object) -> str:
    """The URL of an admin page, inside the challenge if one is given."""
    if challenge is not None:
        args = (challenge.slug, *args)
    return reverse(f"admin:{name}", args=args)


def restrict_choices(form: forms.BaseForm, challenge: Challenge | None) -> None:
    """Limit a form's choices to the challenge's own rows, so that it neither offers nor accepts another's."""
    for name, field in form.fields.items():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None and challenge is not None:
            field.queryset = field.queryset.filter(challenge=challenge)
        # On SQLite, Django lets an overflow escape from a list of ids.
        if isinstance(field, forms.ModelMultipleChoiceField):
            posted_ids = form[name].data or ()
            if any(len(pk) > MAX_ID_DIGITS for pk in posted_ids):
                raise BadRequest("No row has so large a number.")
