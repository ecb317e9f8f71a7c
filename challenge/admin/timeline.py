"""The milestones: their list under a picture of the timeline, and their form."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest
from challenge.admin.scope import challenge_of
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.admin.timeline_picture import picture
from challenge.models import Milestone
from challenge.presenters.requests import now_of
from challenge.refusals import Invalid
from challenge.times import shifted


class MilestoneForm(SetupForm):
    """A milestone has either a date of its own, or a base milestone and an offset."""

    def prepare(self) -> None:
        super().prepare()
        base: Any = self.fields["base"]
        base.queryset = base.queryset.exclude(pk=self.instance.pk)
        base.empty_label = "Nothing: it has its own date"
        self.fields["at"].required = False
        if self.row and self.row.base_id:
            self.initial["at"] = None
            self.fields["at"].help_text = f"Its offset now puts it at {self.challenge.local(self.row.at)}."

    def clean(self) -> dict[str, Any]:
        """Demand a date or a base, but not both. With a base, work out the date."""
        data = self.cleaned_data
        if self.has_error("at") or self.has_error("base"):
            return data
        if data["at"] and data["base"]:
            self.add_error("at", "Give a date or a milestone to follow, not both. Empty one of them.")
        elif data["base"]:
            try:
                data["at"] = shifted(data["base"].at, data.get("offset") or "+0h", self.challenge.zone)
            except Invalid as error:
                self.add_error("offset", error.detail)
        elif not data["at"]:
            self.add_error("at", "Give a date and time, or choose a milestone to follow.")
        elif data.get("offset") and "offset" in self.changed_data:
            self.add_error("base", "Choose the milestone that the offset counts from, or empty the offset.")
        else:
            data["offset"] = ""
        return data

    def write(self, request: OperationRequest) -> None:
        """Store the milestone. One that follows a base keeps its old instant for now.

        `editing` works out the new one, from the base as it is under the lock.
        """
        if self.row and self.instance.base_id:
            self.instance.at = Milestone.objects.get(pk=self.row.pk).at
        super().write(request)


class MilestoneAdmin(SetupItemAdmin):
    route = "timeline"
    heading = "Timeline"
    introduction = (
        "A milestone is a date, or another milestone plus an offset. Releases, windows and deadlines point at "
        "milestones, so moving one moves all that follows it. You are shown what moves before it is saved."
    )
    change_list_template = "admin/timeline.html"
    list_display = ["milestone", column("at", "When"), "follows"]
    list_select_related = ["base"]
    form = MilestoneForm
    fieldsets = [
        (None, {"fields": ["name", "title"]}),
        ("Either a date", {"fields": ["at"]}),
        ("Or after another milestone", {"fields": ["base", "offset"]}),
    ]

    @admin.display
    def milestone(self, milestone: Milestone) -> str:
        return str(milestone)

    @admin.display
    def follows(self, milestone: Milestone) -> str | None:
        return f"{milestone.base} {milestone.offset}" if milestone.base else None

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        timeline = picture(challenge_of(request), now_of(request))
        return super().changelist_view(request, {"picture": timeline})
