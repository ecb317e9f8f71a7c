"""Tasks: their datasets, format, window and rules."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html

import scoring
from challenge.admin.base import Button
from challenge.admin.dataset_jobs import hand_to_worker
from challenge.admin.format_options import option_field, options_to_store
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.outside_measures import OutsideMeasuresField
from challenge.admin.rank_by import RankByField, rank_by_help
from challenge.admin.scope import admin_url
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Challenge, Task
from challenge.policy.rankings import FEWEST_TASKS
from challenge.services.datasets import gold_versions
from challenge.services.gold_jobs import REPORT_IN_WORKER
from challenge.services.large_datasets import is_large
from scoring.analysis.significance import TESTS
from scoring.formats import task_formats

OUTSIDE_MEASURES = "Outside measures: your own scorer, or human judgments"
TEST_AND_VOTE = "Significance test and majority vote"


def _field_name(format_name: str, option: scoring.Option) -> str:
    """The name of an option's form field. It holds the format's, since several formats may have such an option."""
    return f"{format_name}.{option.name}"


class TaskForm(SetupForm):
    """A task's form. Every format's options are fields of their own; admin.js shows those of the chosen format."""

    waits_for_large_gold = True
    format = forms.ChoiceField(label="Format", help_text="How runs are read and scored.")
    rank_by = RankByField()
    outside_measures = OutsideMeasuresField()

    def prepare(self) -> None:
        super().prepare()
        self.formats = task_formats()
        choices = [("", "---------")]
        for name, task_format in self.formats.items():
            choices.append((name, task_format.title))
            stored = self._stored_options(name)
            for option in task_format.accepts:
                field = option_field(option, stored[option.name])
                field.widget.attrs["data-format"] = name
                self.fields[_field_name(name, option)] = field
        self.fields["rank_by"].help_text = rank_by_help(self.formats.values())
        if self.row is not None and self.row.first_run_at:
            self.fields["format"].help_text = format_html(
                'This task has runs. To change its options or what ranks it, <a href="{}">correct the scorer</a>.',
                admin_url("task-scorer", self.challenge, self.row.pk),
            )
        format_field: Any = self.fields["format"]
        format_field.choices = choices
        test_field: Any = self.fields["test"]
        test_field.choices = Task.Test.choices

    @property
    def folded(self) -> list[str]:
        """The sections that start closed. Most tasks have no outside measure, the usual test and no vote."""
        if self.errors:
            return []
        closed = []
        if not self["outside_measures"].value():
            closed.append(OUTSIDE_MEASURES)
        if self["test"].value() not in TESTS and not self["majority_vote"].value():
            closed.append(TEST_AND_VOTE)
        return closed

    def clean_test(self) -> str:
        return str(self.cleaned_data["test"] or Task.Test.AUTO)

    def clean_majority_vote(self) -> int:
        return int(self.cleaned_data["majority_vote"] or 0)

    def _has_format(self, name: str) -> bool:
        """Whether the task is already stored with this format."""
        return self.row is not None and self.row.format == name

    def _stored_options(self, name: str) -> dict[str, Any]:
        """The value of each of a format's options: the task's own if it has this format, or else the default."""
        chosen = self.row.options if self._has_format(name) else {}
        return dict(scoring.get_format(name, chosen).options)

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        """The admin's sections, with one for each format's options after that on scoring."""
        naming_section, scoring_section, *later_sections = super().sections()
        option_sections = []
        for name, task_format in self.formats.items():
            field_names = [_field_name(name, option) for option in task_format.accepts]
            option_sections.append((f"Options of “{task_format.title}”", field_names))
        return [naming_section, scoring_section, *option_sections, *later_sections]

    def write(self, request: OperationRequest) -> None:
        name = request["format"]
        options = self.formats[name].accepts
        values = {}
        for option in options:
            values[option.name] = option.parse(request[_field_name(name, option)])
        # Untouched options keep their spelling, since a task with runs may not change them.
        untouched = self._has_format(name) and values == self._stored_options(name)
        if not untouched:
            self.instance.options = options_to_store(options, values)
        super().write(request)


class TaskAdmin(SetupItemAdmin):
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
        ("Measure", {"fields": ["rank_by", "mean_over"]}),
        (OUTSIDE_MEASURES, {"fields": ["outside_measures"]}),
        ("Window", {"fields": ["opens", "due", "results"]}),
        ("Runs", {"fields": ["max_runs", "max_runs_per_day", "ranked_run"]}),
        ("Rules", {"fields": ["feedback", "practice", "unofficial_runs", "above_mean_only", "secret_labels"]}),
        (TEST_AND_VOTE, {"fields": ["test", "majority_vote"]}),
    ]

    @admin.display
    def task(self, task: Task) -> str:
        return str(task)

    def buttons(self, challenge: Challenge | None, row: Any = None) -> list[Button]:
        buttons = super().buttons(challenge, row)
        if row is not None:
            url = reverse("publishing", args=[row.challenge.slug, row.name])
            buttons.insert(0, Button("Publish results", url))
        elif challenge is not None and challenge.tasks.count() >= FEWEST_TASKS:
            buttons.append(Button("Combined rankings", admin_url("ranking-list", challenge)))
        return buttons

    @operation(
        "Check the gold",
        "The worker reads this task's gold, and lists its errors and warnings.",
        form=PlainForm,
        when=lambda task: is_large(gold_versions(task)),
    )
    def check_gold(self, request: OperationRequest, task: Task) -> HttpResponse:
        arguments = {"task": task.pk, "url": admin_url("readiness", request.challenge)}
        return hand_to_worker(request, request.challenge, f"Checking the gold of “{task}”", REPORT_IN_WORKER, arguments)
