"""A challenge's own settings, its status, and the three ways to make one."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse

from challenge.admin.base import Button, ScopedAdmin
from challenge.admin.forms import DayField, PlainForm, ReasonForm, reason_field
from challenge.admin.operations import OperationRequest, form_page, operation, posted
from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.setup import SetupAdmin, SetupForm
from challenge.admin.site import OrganizerSite
from challenge.definition import create
from challenge.models import Challenge
from challenge.models.challenges import zone_names
from challenge.services.readiness import COMPLETE, readiness
from challenge.services.status import delete_draft, set_status
from challenge.starters import STARTERS
from challenge.times import ANYWHERE_ON_EARTH

Status = Challenge.Status


def zone_choices() -> list[tuple[str, str]]:
    first = [("UTC", "UTC"), (ANYWHERE_ON_EARTH, "Anywhere on Earth (UTC−12)")]
    return first + [(name, name) for name in sorted(zone_names() - set(dict(first)))]


class SettingsForm(SetupForm):
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=zone_choices,
        help_text="Every time is typed and shown in it. Changing it keeps the instants of dates; an offset in days can "
        "move by an hour with the new zone's clock changes, and you are then asked first.",
    )

    def prepare(self) -> None:
        super().prepare()
        if self.challenge.status != Status.DRAFT:
            self.fields["slug"].disabled = True
            self.fields["slug"].help_text = "Participants' links hold it, so it changes only in a draft."


class OpeningForm(PlainForm):
    reason = reason_field(required=False)


class ChallengeAdmin(SetupAdmin):
    route = "settings"
    form = SettingsForm
    fieldsets = [
        (None, {"fields": ["title", "slug", "timezone", "description", "rules"]}),
        (
            "Teams",
            {
                "fields": [
                    "registration_opens",
                    "registration_closes",
                    "max_team_size",
                    "approve_teams",
                    "whole_team_signs",
                ]
            },
        ),
        ("Runs and tracks", {"fields": ["resources_due", "reminder_hours", "require_description"]}),
    ]

    def get_urls(self) -> list[URLPattern]:
        return [self.url("", self.settings_view, "settings"), *self.operation_urls()]

    def buttons(self, challenge: Challenge | None, row: Any = None) -> list[Button]:
        return ScopedAdmin.buttons(self, challenge)

    def url_after(self, challenge: Challenge | None, row: Any) -> str:
        return admin_url("home", challenge)

    def settings_view(self, request: HttpRequest) -> HttpResponse:
        challenge = challenge_of(request)
        return self.edit_page(request, challenge, {"title": "Settings", "buttons": self.buttons(challenge)})

    @operation(
        "Make public",
        "Anyone can then see the challenge, teams can register, and releases open at their milestones.",
        form=OpeningForm,
        when=lambda challenge: challenge.status == Status.DRAFT,
        on_list=True,
    )
    def open(self, request: OperationRequest, challenge: Challenge) -> str:
        faults = [
            (f"Not so yet: {check.title[0].lower()}{check.title[1:]}", [finding.text for finding in check.findings])
            for check in readiness(challenge, request.now)
            if check.severity == "error" or (check.findings and check.title == COMPLETE)
        ]
        request.confirm("These readiness checks fail", faults)
        request.warn(set_status(request.actor, challenge, Status.PUBLIC, request.now, request.reason, was=Status.DRAFT))
        return "The challenge is public."

    @operation(
        "Back to draft",
        "Only those with a role can then see it. Teams can neither download nor submit, and deadlines run on.",
        when=lambda challenge: challenge.status == Status.PUBLIC,
        on_list=True,
        danger=True,
    )
    def hide(self, request: OperationRequest, challenge: Challenge) -> str:
        set_status(request.actor, challenge, Status.DRAFT, request.now, request.reason, was=Status.PUBLIC)
        return "The challenge is a draft again."

    @operation(
        "Reopen",
        "The challenge leaves the archive, and teams can make changes again as far as its timeline allows.",
        when=lambda challenge: challenge.status == Status.ARCHIVED and not challenge.purged_at,
        on_list=True,
    )
    def reopen(self, request: OperationRequest, challenge: Challenge) -> str:
        set_status(request.actor, challenge, Status.PUBLIC, request.now, request.reason, was=Status.ARCHIVED)
        return "The challenge is public again."

    @operation(
        "Delete this draft",
        "Its whole set-up and its datasets are erased for good. Its audit log stays with the site.",
        form=ReasonForm,
        when=lambda challenge: challenge.status == Status.DRAFT and not challenge.teams.exists(),
        on_list=True,
        danger=True,
    )
    def delete(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        delete_draft(request.actor, challenge, request.now, request.reason)
        return request.done(f"Deleted “{challenge}”.", reverse("admin:index" if request.actor.is_staff else "home"))


class NewForm(PlainForm):
    title = forms.CharField(max_length=200)
    slug = forms.SlugField(max_length=50, help_text="The challenge's name in addresses, such as i2b2-2027.")
    timezone = forms.ChoiceField(label="Time zone", choices=zone_choices, help_text="You type every time in it.")


class TemplateForm(NewForm):
    template = forms.ChoiceField(
        choices=[(name, f"{name}: {about}") for name, about in STARTERS.items()], widget=forms.RadioSelect
    )
    start = DayField(label="Start date", help_text="The day of the first training release. All else follows from it.")
    field_order = ["template"]


class CopyForm(NewForm):
    source = forms.ModelChoiceField(Challenge.objects.filter(purged_at=None), label="Challenge to copy")
    start = DayField(label="Start date", help_text="The new day of its first milestone. Times of day stay as they are.")
    field_order = ["source"]

    def prepare(self) -> None:
        del self.fields["timezone"]
        field: Any = self.fields["source"]
        field.label_from_instance = lambda challenge: f"{challenge} ({challenge.slug})"


def _creation_page(
    site: OrganizerSite, request: HttpRequest, form: type[NewForm], make: Any, title: str, introduction: str
) -> HttpResponse:
    def act(request: OperationRequest) -> HttpResponse:
        challenge, edit = make(request.actor, now=request.now, **request.form.cleaned_data)
        request.warn(edit.warnings)
        return request.done(f"Created “{challenge}” as a draft.", admin_url("home", challenge))

    context = {"title": title, "introduction": introduction, "back": reverse("admin:index"), "submit": "Create"}
    return form_page(site, request, form(*posted(request)), act, context)


def new_empty(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    introduction = "You then add its milestones, agreements, datasets, releases and tasks, in that order."
    return _creation_page(site, request, NewForm, create.empty, "Start an empty challenge", introduction)


def new_from_template(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    introduction = "A whole timeline with invented sample data. Replace the data and the texts with your own."
    return _creation_page(site, request, TemplateForm, create.from_template, "Start from a template", introduction)


def new_copy(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    introduction = "The set-up and the datasets are copied. Roles, teams, signatures and runs are not."
    return _creation_page(site, request, CopyForm, create.copy_of, "Copy a challenge", introduction)
