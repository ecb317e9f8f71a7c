"""A challenge's own settings, and the operations that change its status."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse

from challenge.admin.base import Button, ScopedAdmin
from challenge.admin.fields import LinesField, reason_field, zone_choices
from challenge.admin.forms import PlainForm, ReasonForm
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.setup import SetupAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Challenge
from challenge.policy.setup_fields import can_change_slug
from challenge.presenters import consequences
from challenge.services.citations import clean_citation
from challenge.services.images import MEDIA_TYPES, remove_logo, set_logo
from challenge.services.setup_items import delete_unused_files
from challenge.services.status import delete_draft, set_status

Status = Challenge.Status
CITATION_FIELDS = (
    "citation_title",
    "citation_authors",
    "citation_venue",
    "citation_year",
    "citation_doi",
    "citation_url",
)


class SettingsForm(SetupForm):
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=zone_choices,
        help_text="Every time is typed and shown in it. Changing it keeps the instants of dates; an offset in days can "
        "move by an hour with the new zone's clock changes, and you are then asked first.",
    )
    new_logo = forms.FileField(
        label="Logo",
        required=False,
        widget=forms.FileInput({"accept": ",".join(MEDIA_TYPES)}),
        help_text="PNG, JPEG, GIF or WebP. It stands beside the title.",
    )
    no_logo = forms.BooleanField(label="Remove the present logo", required=False)
    citation_authors = LinesField(
        label="Authors", required=False, help_text="One on each line, as “Family, Given”. A group's name has no comma."
    )

    def prepare(self) -> None:
        super().prepare()
        self.disable_unless(can_change_slug(self.challenge), "slug")
        self.fields["citation_title"].label = "Title of the paper"
        if self.challenge.logo_id is None:
            del self.fields["no_logo"]
        self.folded = [] if self.challenge.citation or self.is_bound else ["Citation"]

    def write(self, request: OperationRequest) -> None:
        clean_citation(self.instance)
        super().write(request)
        if upload := request["new_logo"]:
            set_logo(self.instance, upload.name, upload.file)
        elif self.cleaned_data.get("no_logo"):
            remove_logo(self.instance)
        delete_unused_files(self.challenge)


class OpeningForm(PlainForm):
    reason = reason_field(required=False)


class ChallengeAdmin(SetupAdmin):
    route = "settings"
    form = SettingsForm
    fieldsets = [
        (None, {"fields": ["title", "slug", "timezone", "description", "rules", "new_logo", "no_logo"]}),
        ("Reaching the organizers", {"fields": ["contact", "take_inquiries"]}),
        (
            "Teams",
            {
                "fields": [
                    "registration_opens",
                    "registration_closes",
                    "max_team_size",
                    "approve_teams",
                    "whole_team_signs",
                    "archive_offers_data",
                ]
            },
        ),
        ("Runs and tracks", {"fields": ["resources_due", "reminder_hours", "require_description"]}),
        ("System papers", {"fields": ["papers_due", "papers_required"]}),
        ("Citation", {"fields": CITATION_FIELDS}),
    ]

    def get_urls(self) -> list[URLPattern]:
        return [self.url("", self.settings_view, "settings"), *self.operation_urls()]

    def buttons(self, challenge: Challenge | None, row: Any = None) -> list[Button]:
        """The operations on the challenge. There is no button to add one here."""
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
        request.confirm("These readiness checks fail", consequences.of_opening(challenge, request.now, request.actor))
        warnings = set_status(request.actor, challenge, Status.PUBLIC, request.now, request.reason, was=Status.DRAFT)
        request.warn(warnings)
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
        # Someone whose only role was in this draft can no longer enter the admin.
        next_page = "admin:index" if request.actor.is_staff else "home"
        return request.done(f"Deleted “{challenge}”.", reverse(next_page))
