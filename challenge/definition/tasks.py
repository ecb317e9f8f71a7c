"""Loads the `[tasks.NAME]` tables of a definition file."""

from collections.abc import Mapping
from typing import Any

import scoring
from challenge.definition.schema import Definition, TaskTable
from challenge.models import Challenge, Dataset, DatasetVersion, Milestone, Task
from challenge.refusals import Invalid
from challenge.services.gold_checks import read_golds
from challenge.services.large_datasets import is_large
from challenge.services.new_versions import PreparedVersion
from scoring.formats import task_formats
from scoring.options import take_option

MILESTONE_KEYS = ("opens", "due", "results")


def load_tasks(
    definition: Definition, challenge: Challenge, datasets: Mapping[str, Dataset], milestones: Mapping[str, Milestone]
) -> None:
    """Create or update the tasks. Call inside `editing`."""
    for name, table in definition.tasks.items():
        fields = _plain_fields(name, table)
        for key in MILESTONE_KEYS:
            fields[key] = milestones.get(getattr(table, key))
        task, _ = challenge.tasks.update_or_create(name=name, defaults=fields)
        task.datasets.set(datasets[dataset_name] for dataset_name in table.datasets)


def read_new_golds(definition: Definition, prepared: Mapping[str, PreparedVersion]) -> None:
    """Read the gold of each task that has only new data. Call inside `reading_unlocked`, before the edit.

    This only saves time: the edit would ask for the same, and be undone and made again. A large gold waits for the
    edit, so that a fault elsewhere in the file is reported first.
    """
    new_versions = {}
    for name, version in prepared.items():
        if version.file:
            new_versions[name] = DatasetVersion(dataset=Dataset(name=name), file=version.file, **version.fields)
    golds = []
    for name, table in definition.tasks.items():
        if not table.datasets or not set(table.datasets) <= set(new_versions):
            continue
        task = Task(name=name, **_plain_fields(name, table))
        versions = [version for dataset_name, version in new_versions.items() if dataset_name in table.datasets]
        if task.has_usable_format and not is_large(versions):
            golds.append((task, versions))
    read_golds(golds)


def _plain_fields(name: str, table: TaskTable) -> dict[str, Any]:
    """Return the values of a task's fields, except those that refer to other rows."""
    fields = table.model_dump(exclude={"datasets", "measures", *MILESTONE_KEYS})
    fields["outside_measures"] = [{"name": key, **measure.model_dump()} for key, measure in table.measures.items()]
    _lift_common_options(fields, f"tasks.{name}")
    # A file that is silent does not make a task's secret labels known. Those of release 0.1 are all secret.
    if "secret_labels" not in table.model_fields_set:
        del fields["secret_labels"]
    return fields


def _lift_common_options(fields: dict[str, Any], place: str) -> None:
    """Move `rank_by` and `mean_over` out of a task's options, where they may be written too, into its own fields."""
    task_format = task_formats().get(fields["format"])
    if task_format is None:
        return
    for option in task_format.common_options():
        key = option.name.replace("-", "_")
        value = take_option(option, fields["options"])
        if not value:
            continue
        if fields[key]:
            raise Invalid(f"{place}: {key} stands both there and in its options. Remove one.")
        try:
            fields[key] = option.parse(value)
        except scoring.UsageError as error:
            raise Invalid(f"{place}: {error}") from None
