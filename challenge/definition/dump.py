"""Writes a challenge as a definition file with its data, for `load` here or elsewhere."""

import shutil
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import tomli_w
from django.utils.text import get_valid_filename

from challenge.definition import schema
from challenge.definition.pages import dump_pages
from challenge.definition.rankings import ranking_table
from challenge.models import Agreement, Challenge, Dataset, Milestone, Release, Task
from challenge.models.setup_items import SetupItem
from challenge.policy.samples import SAMPLE_NOTE, holds_sample_data
from challenge.refusals import Invalid
from challenge.services.attachments import attached_files
from challenge.services.declarations import declared_parts
from challenge.times import instant_of


def dump(challenge: Challenge, folder: Path) -> Path:
    """Write `challenge.toml` with its datasets and attachments into `folder`, and return the definition's path."""
    if challenge.purged_at:
        raise Invalid(f"The data of “{challenge.slug}” was erased when it was archived, so it cannot be dumped.")
    data: dict[str, Any] = {"format_version": schema.FORMAT_VERSION, "slug": challenge.slug, "title": challenge.title}
    data |= _table(challenge, schema.Definition, {*schema.SETTINGS, "registration_opens", "registration_closes"})
    data["milestones"] = {item.name: _milestone_entry(item, challenge) for item in challenge.milestones.all()}
    data["agreements"] = {item.name: _agreement_table(item) for item in challenge.agreements.all()}
    data["datasets"] = {}
    for dataset in challenge.datasets.all():
        data_path = _write_data(dataset, folder)
        data["datasets"][dataset.name] = _dataset_table(dataset, data_path)
    data["releases"] = {item.name: _release_table(item, folder) for item in challenge.releases.all()}
    data["tasks"] = {item.name: _task_table(item) for item in challenge.tasks.all()}
    data["rankings"] = {item.name: ranking_table(item) for item in challenge.rankings.all()}
    data["questions"] = {item.name: _table(item, schema.QuestionTable) for item in challenge.questions.all()}
    data["registration_questions"] = {
        item.name: _table(item, schema.RegistrationQuestionTable) for item in challenge.registration_questions.all()
    }
    if challenge.resources_due:
        data["tracks"] = {"resources_due": challenge.resources_due.name}
    data |= dump_pages(challenge, folder)
    if challenge.papers_due:
        data["papers"] = {"due": challenge.papers_due.name, "required": challenge.papers_required}
    without_empty_sections = {key: value for key, value in data.items() if value != {}}

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "challenge.toml"
    path.write_text(tomli_w.dumps(without_empty_sections, multiline_strings=True), encoding="utf-8")
    return path


def _table(row: object, table: type[schema.Table], keys: set[str] | None = None) -> dict[str, Any]:
    """Return the row's values for these keys of a table, or for all its keys. Defaults are left out."""
    values = {}
    for key, field in table.model_fields.items():
        if keys is not None and key not in keys:
            continue
        value = _toml_value(getattr(row, key))
        if value != field.default:
            values[key] = value
    return values


def _toml_value(value: Any) -> Any:
    """Return a model field's value as the file has it, where set-up items stand by name."""
    if isinstance(value, SetupItem):
        return value.name
    if hasattr(value, "all"):  # A many-to-many field.
        return _names(value.all())
    return value


def _names(items: Iterable[SetupItem]) -> list[str]:
    return [item.name for item in items]


def _agreement_table(agreement: Agreement) -> dict[str, Any]:
    table = _table(agreement, schema.AgreementTable, {"title", "evidence", "destroy_by"})
    table["text"] = agreement.current.text
    return table


def _dataset_table(dataset: Dataset, data_path: str) -> dict[str, Any]:
    table: dict[str, Any] = {"path": data_path}
    table |= _table(dataset, schema.DatasetTable, {"title", "source", "part"})
    table["agreements"] = _names(dataset.agreements.all())
    if holds_sample_data(dataset):
        table["note"] = SAMPLE_NOTE  # Readiness goes by it.
    table |= declared_parts(dataset.version).to_json()
    return table


def _release_table(release: Release, folder: Path) -> dict[str, Any]:
    keys = {"title", "description", "datasets", "files", "agreements", "at", "until"}
    table = _table(release, schema.ReleaseTable, keys)
    if release.attachments.exists():
        table["attachments"] = _write_attachments(release, folder)
    if release.retracted_at:
        table["retracted"] = release.retraction_reason
    return table


def _task_table(task: Task) -> dict[str, Any]:
    table = _table(task, schema.TaskTable, set(schema.TaskTable.model_fields) - {"measures"})
    if task.outside:
        table["measures"] = {name: _table(measure, schema.MeasureTable) for name, measure in task.outside.items()}
    return table


def _milestone_entry(milestone: Milestone, challenge: Challenge) -> object:
    """Return a milestone as the file has it: its time alone, or a table if it also has a title."""
    when = _when(milestone, challenge)
    if milestone.title:
        return {"title": milestone.title, "at": when}
    return when


def _when(milestone: Milestone, challenge: Challenge) -> datetime | str:
    """Return a milestone's wall-clock time or, if it follows another, a reference such as "test-data + 24h"."""
    if milestone.base:
        offset = milestone.offset.strip()
        if not offset:
            return milestone.base.name
        sign = "-" if offset.startswith("-") else "+"
        return f"{milestone.base.name} {sign} {offset.lstrip('+- ')}"

    local = milestone.at.astimezone(challenge.zone)
    wall_clock = local.replace(tzinfo=None)
    try:
        instant_of(wall_clock, challenge.zone)
    except Invalid:
        return local  # The wall-clock time happens twice, so it keeps its offset from UTC.
    return wall_clock


def _write_attachments(release: Release, folder: Path) -> list[str]:
    """Copy the release's attachments into the folder, and return their paths relative to the folder."""
    relative = f"attachments/{release.name}"
    # Files left by an earlier dump would join an attached folder when this one is loaded.
    shutil.rmtree(folder / relative, ignore_errors=True)
    (folder / relative).mkdir(parents=True, mode=0o700)
    paths = []
    for attachment in release.attachments.all():
        for path, content in attached_files(attachment):
            target = folder / relative / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        paths.append(f"{relative}/{attachment}")
    return paths


def _write_data(dataset: Dataset, folder: Path) -> str:
    """Copy the dataset's current file into the folder, and return its path relative to the folder."""
    stored = dataset.version.file
    relative = f"data/{dataset.name}/{get_valid_filename(stored.name)}"
    target = folder / relative
    target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with stored.open() as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return relative
