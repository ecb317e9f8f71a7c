"""Extensions: later deadlines for single teams."""

from typing import Any

from django import forms
from django.db import transaction

from challenge.admin.base import ScopedAdmin
from challenge.admin.fields import LocalTimeField
from challenge.admin.forms import ReasonForm
from challenge.admin.lists import column, related_filter
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Challenge, Task, Team
from challenge.presenters import consequences
from challenge.services.tasks import extend


class ExtensionForm(ReasonForm):
    team = forms.ModelChoiceField(Team.objects.filter(status=Team.Status.APPROVED))
    task = forms.ModelChoiceField(Task.objects.select_related("due"))
    until = LocalTimeField(label="New deadline")

    def prepare(self) -> None:
        field: Any = self.fields["task"]
        field.label_from_instance = lambda task: f"{task} (due {self.challenge.local(task.due.at)})"


class ExtensionAdmin(ScopedAdmin):
    route = "extensions"
    introduction = "Later deadlines for single teams. To move a deadline for everyone, change its milestone."
    challenge_path = "task__challenge"
    list_display = [
        column("team", "Team"),
        column("task", "Task"),
        column("until", "Until"),
        column("reason", "Reason"),
    ]
    list_select_related = ["team", "task"]
    list_filter = [related_filter("task", "task")]

    @operation(
        "Extend a team",
        "The team is mailed its new deadline, which replaces any earlier extension on the task.",
        form=ExtensionForm,
        on_list=True,
    )
    def grant(self, request: OperationRequest, challenge: Challenge) -> str:
        team = request["team"]
        task = request["task"]
        until = request["until"]
        with transaction.atomic():  # Undoes the extension if it is not confirmed yet.
            held = extend(request.actor, task, team, until, request.now, request.reason)
            question = "Other teams will have the answers while this team can still submit"
            request.confirm(question, consequences.of_extension(challenge, team, until, held))
        return f"{team} can submit to “{task}” until {challenge.local(until)}."
