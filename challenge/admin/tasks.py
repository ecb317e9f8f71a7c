import os
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.urls import reverse

import scoring
from challenge.admin.base import Button, ScopedAdmin
from challenge.admin.forms import LocalTimeField, ReasonForm, TextField
from challenge.admin.lists import column, related_filter
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.setup import PartAdmin, SetupForm
from challenge.models import Challenge, Question, Task, Team
from challenge.services.tasks import extend


def _option_field(option: scoring.Option, stored: Any) -> forms.Field:
    label = option.name.replace("-", " ").capitalize()
    shared: dict[str, Any] = {"label": label, "help_text": f"{option.help[:1].upper()}{option.help[1:]}."}
    if isinstance(option.default, bool):
        return forms.BooleanField(required=False, initial=stored, **shared)
    if isinstance(option.default, tuple):
        shared["help_text"] += " Separate names with commas."
        return forms.CharField(required=False, initial=", ".join(stored), **shared)
    if option.choices:
        choices = [(value, f"{value} (default)" if value == option.default else value) for value in option.choices]
        return forms.TypedChoiceField(
            required=False, initial=stored, choices=choices, empty_value=option.default, **shared
        )

    def refuse_paths(value: str) -> None:
        """On the command line an option may name a file. Here that would let an organizer read the server's."""
        if value != stored and (set(value) & set("/\\:") or os.path.lexists(value)):
            raise forms.ValidationError("This cannot name a file. Put the file into the dataset and leave this empty.")

    return forms.CharField(required=False, initial=stored, max_length=200, validators=[refuse_paths], **shared)


class TaskForm(SetupForm):
    """Every format's options are fields of their own; admin.js shows those of the chosen format."""

    format = forms.ChoiceField(label="Format", help_text="How runs are read and scored.")

    def prepare(self) -> None:
        super().prepare()
        self.formats = scoring.available_formats()
        field: Any = self.fields["format"]
        field.choices = [("", "---------"), *((name, each.title) for name, each in self.formats.items())]
        for name, each in self.formats.items():
            stored = self._stored_options(name)
            for option in each.accepts:
                field = self.fields[f"{name}.{option.name}"] = _option_field(option, stored[option.name])
                field.widget.attrs["data-format"] = name

    def _stored_options(self, name: str) -> dict[str, Any]:
        own = self.row is not None and self.row.format == name
        return dict(scoring.get_format(name, self.row.options if own else {}).options)

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        naming, scored, *rest = super().sections()
        options = [
            (f"Options of “{each.title}”", [f"{name}.{option.name}" for option in each.accepts])
            for name, each in self.formats.items()
        ]
        return [naming, scored, *options, *rest]

    def write(self, request: OperationRequest) -> None:
        name = request["format"]
        accepted = self.formats[name].accepts
        values = {option.name: option.parse(request[f"{name}.{option.name}"]) for option in accepted}
        # Untouched options keep their spelling, since a task with runs may not change them.
        if self.row is None or self.row.format != name or values != self._stored_options(name):
            chosen = {option.name: values[option.name] for option in accepted if values[option.name] != option.default}
            self.instance.options = {
                key: list(each) if isinstance(each, tuple) else each for key, each in chosen.items()
            }
        super().write(request)


class TaskAdmin(PartAdmin):
    route = "tasks"
    introduction = "A task takes runs in one format between two milestones, and scores them on its datasets."
    list_display = [
        "task",
        column("format", "Format"),
        column("datasets", "Scored on"),
        column("opens__at", "Opens"),
        column("due__at", "Due"),
        column("max_runs", "Runs"),
    ]
    list_select_related = ["opens", "due"]
    form = TaskForm
    fieldsets = [
        (None, {"fields": ["name", "title", "description"]}),
        ("Scoring", {"fields": ["datasets", "format"]}),
        ("Window", {"fields": ["opens", "due", "results"]}),
        ("Rules", {"fields": ["max_runs", "feedback", "practice", "unofficial_runs", "above_mean_only"]}),
    ]

    @admin.display
    def task(self, task: Task) -> str:
        return str(task)

    def buttons(self, challenge: Challenge | None, row: Any = None) -> list[Button]:
        links = [("Publish results", reverse("publishing", args=[row.challenge.slug, row.name]), False)] if row else []
        return links + super().buttons(challenge, row)


class LinesField(TextField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str]:
        return list(dict.fromkeys(line.strip() for line in super().clean(value).splitlines() if line.strip()))


class QuestionForm(SetupForm):
    runs_use_the_name = True
    choices = LinesField(label="Choices", required=False, help_text="One on each line. Empty: the answer is free text.")

    def prepare(self) -> None:
        super().prepare()
        self.fields["title"].label = "Question"


class QuestionAdmin(PartAdmin):
    route = "questions"
    introduction = "Asked about the system behind each run. The answers make the results' table of systems."
    list_display = ["question", column("choices", "Choices"), column("multiple", "Several answers")]
    form = QuestionForm
    fieldsets = [(None, {"fields": ["name", "title", "choices", "multiple"]})]

    @admin.display
    def question(self, question: Question) -> str:
        return str(question)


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
        team, task, until = request["team"], request["task"], challenge.local(request["until"])
        with transaction.atomic():
            held = extend(request.actor, task, team, request["until"], request.now, request.reason)
            consequences = [
                (
                    str(release),
                    [f"Other teams get it {challenge.local(release.at.at)}.", f"{team} waits until {until}."],
                )
                for release in held
            ]
            request.confirm("Other teams will have the answers while this team can still submit", consequences)
        return f"{team} can submit to “{task}” until {until}."
