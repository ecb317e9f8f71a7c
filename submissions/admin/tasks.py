"""What organizers do to a task that has runs: correct its scorer."""

from typing import Any

from django import forms
from django.http import HttpResponse

from challenge.admin import tasks
from challenge.admin.fields import reason_field
from challenge.admin.format_options import option_field, options_to_store
from challenge.admin.forms import PlainForm
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.rank_by import EXAMPLE, RankByField
from challenge.admin.scope import admin_url
from challenge.models import Task
from challenge.policy.setup_items import can_edit_setup
from submissions.models import OutsideResult
from submissions.policy.outside import present_gold_key
from submissions.services.scorer_corrections import correct_scorer


class ScorerForm(PlainForm):
    """The options of the task's format, and what ranks, starting from their present values."""

    waits_for_large_gold = True
    rank_by = RankByField()
    mean_over = forms.fields_for_model(Task, ["mean_over"])["mean_over"]
    reason = reason_field("What is wrong with the present scores. Kept in the audit log.")

    def prepare(self) -> None:
        task: Task = self.row
        self.fields["mean_over"].initial = task.mean_over
        self.fields["rank_by"].initial = task.rank_by
        self.format = None
        if not task.has_usable_format:
            return  # The service says what is wrong.
        self.format = task.scoring_format
        names = ", ".join(measure.name for measure in task.measures)
        self.fields["rank_by"].help_text = f"This task has: {names}. For a weighted mean, write “{EXAMPLE}”."
        for option in self.format.accepts:
            self.fields[f"option.{option.name}"] = option_field(option, self.format.options[option.name])
        for name, in_use in task.scorer_versions.items():
            self._add_version_field(task, name, in_use)

    def _add_version_field(self, task: Task, name: str, in_use: str) -> None:
        """Offer the versions of an outside measure's scorer, if judges have used several."""
        results = OutsideResult.objects.filter(run__task=task, measure=name, gold_key=present_gold_key(task))
        versions = {in_use, *results.values_list("scorer_version", flat=True)}
        if len(versions) > 1:
            choices = [(version, version or "(unnamed)") for version in sorted(versions)]
            label = f"Version of the scorer for {name}"
            self.fields[f"version.{name}"] = forms.ChoiceField(
                choices=choices, initial=in_use, label=label, required=False
            )

    def sections(self) -> list[tuple[str, list[str]]]:
        options = [name for name in self.fields if name.startswith("option.")]
        return [("Measure", ["rank_by", "mean_over"]), ("Options", options)]

    def changes(self) -> dict[str, Any]:
        """The task's fields as the valid form has them. Untouched options keep their spelling."""
        changes = {name: self.cleaned_data[name] for name in ("rank_by", "mean_over")}
        if self.format is None:
            return changes
        options = self.format.accepts
        values = {option.name: option.parse(self.cleaned_data[f"option.{option.name}"]) for option in options}
        if any(value != self.format.options[name] for name, value in values.items()):
            changes["options"] = options_to_store(options, values)
        for name, in_use in self.row.scorer_versions.items():
            chosen = self.cleaned_data.get(f"version.{name}", in_use)
            if chosen != in_use:
                changes.setdefault("scorer_versions", {})[name] = chosen
        return changes


def has_runs(task: Task) -> bool:
    return task.first_run_at is not None and bool(can_edit_setup(task.challenge))


class TaskAdmin(tasks.TaskAdmin):
    @operation(
        "Correct the scorer",
        "Every run is scored again with what you choose here, by the format's installed version. You then see the "
        "ranks before and after. Nothing changes until you apply the correction.",
        form=ScorerForm,
        when=has_runs,
    )
    def scorer(self, request: OperationRequest, task: Task) -> HttpResponse:
        form = request.form
        assert isinstance(form, ScorerForm)
        rescore = correct_scorer(request.actor, task, form.changes(), request.now, request.reason)
        return request.done("The runs are being rescored.", admin_url("rescore", request.challenge, rescore.pk))
