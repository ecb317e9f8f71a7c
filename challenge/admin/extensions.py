"""Extensions: later deadlines for single teams."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone

from challenge.admin.base import ScopedAdmin
from challenge.admin.fields import LocalTimeField
from challenge.admin.forms import ReasonForm, ToldReasonForm
from challenge.admin.lists import column, related_filter
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Challenge, Extension, Task, Team
from challenge.policy.extensions import can_cancel
from challenge.presenters import extension_consequences
from challenge.services.tasks import cancel_extension, extend, extend_delayed_tasks


class ExtensionForm(ReasonForm):
    team = forms.ModelChoiceField(Team.objects.filter(status=Team.Status.APPROVED))
    task = forms.ModelChoiceField(Task.objects.select_related("due"))
    until = LocalTimeField(label="New deadline")
    later_tasks = forms.BooleanField(
        label="Extend later tasks too",
        required=False,
        help_text="If the team must wait for a later task's input, it gets that time back. You see the dates first.",
    )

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
    list_select_related = ["team", "task__due"]
    ordering = ["until", "pk"]
    list_filter = [related_filter("task", "task")]

    @operation(
        "Extend a team",
        "The team is mailed its new deadline, which replaces any earlier extension on the task.",
        form=ExtensionForm,
        when=lambda challenge: challenge.status != Challenge.Status.ARCHIVED,
        on_list=True,
    )
    def grant(self, request: OperationRequest, challenge: Challenge) -> str:
        team = request["team"]
        task = request["task"]
        until = request["until"]
        with transaction.atomic():  # Undoes the extension if it is not confirmed yet.
            held = extend(request.actor, task, team, until, request.now, request.reason)
            later_tasks = []
            if request["later_tasks"]:
                later_tasks = extend_delayed_tasks(request.actor, team, request.now, request.reason)
            question = "Other teams will have the answers while this team can still submit"
            if not held:
                question = "This affects other teams and tasks"
            request.confirm(question, extension_consequences.of_grant(team, task, later_tasks, request.now))
        return f"{team} can submit to “{task}” until {challenge.local(until)}."

    @operation(
        "Cancel the extension",
        "The team gets the task's own deadline back, and is mailed. If that has passed, its window closes now.",
        form=ToldReasonForm,
        when=lambda extension: can_cancel(extension, timezone.now()),
        danger=True,
    )
    def cancel(self, request: OperationRequest, extension: Extension) -> str:
        with transaction.atomic():  # Undoes the cancellation if it is not confirmed yet.
            cancel_extension(request.actor, extension, request.now, request.reason)
            request.confirm("Before you cancel it", extension_consequences.of_cancelling(extension, request.now))
        return f"The extension of {extension} is cancelled."
