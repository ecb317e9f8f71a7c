"""The rankings that combine several tasks."""

from typing import Any

from django import forms
from django.contrib import admin

from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Ranking, Task
from challenge.policy.rankings import LARGEST_WEIGHT
from challenge.policy.setup_fields import can_rename_what_links_name
from challenge.services.rankings import set_ranked_tasks


def _weight_field_name(task: Task) -> str:
    return f"weight.{task.name}"


class RankingForm(SetupForm):
    """A ranking, with a weight for each of the challenge's tasks. A task without one is not in the ranking."""

    def prepare(self) -> None:
        super().prepare()
        if self.row:
            self.disable_unless(can_rename_what_links_name(self.challenge), "name")
            weights = self.row.weights
        else:
            weights = dict.fromkeys(self.challenge.tasks.filter(practice=False), 1)
        # Its own tasks come first, so that saving keeps their order.
        self.tasks = list(dict.fromkeys([*weights, *self.challenge.tasks.all()]))
        for task in self.tasks:
            self.fields[_weight_field_name(task)] = forms.FloatField(
                label=str(task), initial=weights.get(task), required=False, min_value=0, max_value=LARGEST_WEIGHT
            )

    def sections(self) -> list[tuple[str, Any]]:
        weight_fields = [_weight_field_name(task) for task in self.tasks]
        return [*super().sections(), ("Each task's weight (empty or 0 leaves it out)", weight_fields)]

    def write(self, request: OperationRequest) -> None:
        super().write(request)
        weights = {}
        for task in self.tasks:
            if weight := self.cleaned_data[_weight_field_name(task)]:
                weights[task] = weight
        set_ranked_tasks(self.instance, weights)


class RankingAdmin(SetupItemAdmin):
    route = "tasks/rankings"
    heading = "Combined rankings"
    introduction = (
        "A combined ranking orders the teams over several tasks. It is public once all of them have published results, "
        "and follows their corrections. Only teams that are listed in every one of them get a rank."
    )
    list_display = ["ranking", "tasks", column("by", "By")]
    form = RankingForm
    fieldsets = [(None, {"fields": ["name", "title", "by"]})]

    @admin.display
    def ranking(self, ranking: Ranking) -> str:
        return str(ranking)

    @admin.display(description="Tasks and weights")
    def tasks(self, ranking: Ranking) -> str:
        return ", ".join(f"{task.name} × {weight:g}" for task, weight in ranking.weights.items())
