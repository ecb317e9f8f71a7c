"""The three ways to make a challenge: empty, from a template, or as a copy."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from challenge.admin.dataset_jobs import hand_to_worker
from challenge.admin.fields import DayField, zone_choices
from challenge.admin.forms import PlainForm
from challenge.admin.operations import OperationRequest, form_arguments, form_page
from challenge.admin.scope import admin_url
from challenge.admin.site import OrganizerSite
from challenge.definition import create
from challenge.models import Challenge
from challenge.services.large_datasets import is_long_reading
from challenge.services.timeline import Edit
from challenge.starters import STARTERS


class NewChallengeForm(PlainForm):
    title = forms.CharField(max_length=200)
    slug = forms.SlugField(max_length=50, help_text="The challenge's name in addresses, such as i2b2-2027.")
    timezone = forms.ChoiceField(label="Time zone", choices=zone_choices, help_text="You type every time in it.")


class TemplateForm(NewChallengeForm):
    template = forms.ChoiceField(
        choices=[(name, f"{name}: {about}") for name, about in STARTERS.items()], widget=forms.RadioSelect
    )
    start = DayField(label="Start date", help_text="The day of the first training release. All else follows from it.")
    field_order = ["template"]


class CopyForm(NewChallengeForm):
    source = forms.ModelChoiceField(Challenge.objects.filter(purged_at=None), label="Challenge to copy")
    start = DayField(label="Start date", help_text="The new day of its first milestone. Times of day stay as they are.")
    field_order = ["source"]

    def prepare(self) -> None:
        del self.fields["timezone"]
        field: Any = self.fields["source"]
        field.label_from_instance = lambda challenge: f"{challenge} ({challenge.slug})"

    def is_long(self) -> bool:
        """Whether the valid form's source has so much data that the worker makes the copy."""
        sizes = self.cleaned_data["source"].datasets.values_list("current__file__size", flat=True)
        return is_long_reading(sum(sizes))


def _copy_in_worker(request: OperationRequest) -> HttpResponse:
    create.require_free_slug(request["slug"])
    arguments = {"start": request["start"].isoformat(), "slug": request["slug"], "title": request["title"]}
    action = "challenge.definition.create.copy_in_worker"
    return hand_to_worker(request, request["source"], f"Copy to “{request['title']}”", action, arguments)


def _creation_page(
    site: OrganizerSite,
    request: HttpRequest,
    form_class: type[NewChallengeForm],
    make: Callable[..., tuple[Challenge, Edit]],
    title: str,
    introduction: str,
) -> HttpResponse:
    """Show a form for a new challenge, and on a valid POST pass its fields to `make`."""

    def perform(request: OperationRequest) -> HttpResponse:
        if isinstance(form, CopyForm) and form.is_long():
            return _copy_in_worker(request)
        challenge, edit = make(request.actor, now=request.now, **request.form.cleaned_data)
        request.warn(edit.warnings)
        return request.done(f"Created “{challenge}” as a draft.", admin_url("home", challenge))

    context = {"title": title, "introduction": introduction, "back": reverse("admin:index"), "submit": "Create"}
    form = form_class(*form_arguments(request))
    return form_page(site, request, form, perform, context)


def new_empty(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    """The page that starts a challenge with nothing in it."""
    introduction = "You then add its milestones, agreements, datasets, releases and tasks, in that order."
    return _creation_page(site, request, NewChallengeForm, create.empty, "Start an empty challenge", introduction)


def new_from_template(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    """The page that starts a challenge from one of the starters."""
    introduction = "A whole timeline with invented sample data. Replace the data and the texts with your own."
    return _creation_page(site, request, TemplateForm, create.from_template, "Start from a template", introduction)


def new_copy(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    """The page that copies a challenge's set-up to new dates."""
    introduction = "The set-up and the datasets are copied. Roles, teams, signatures and runs are not."
    return _creation_page(site, request, CopyForm, create.copy_of, "Copy a challenge", introduction)
