"""Writes a challenge as a definition file with its data, for `load` here or elsewhere."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

import tomli_w
from django.utils.text import get_valid_filename

from challenge.definition import schema
from challenge.definition.load import SETTINGS
from challenge.models import Challenge, Dataset, Milestone
from challenge.models.setup_items import SetupItem
from challenge.refusals import Invalid
from challenge.times import instant_of


def dump(challenge: Challenge, folder: Path) -> Path:
    if challenge.purged_at:
        raise Invalid(f"The data of “{challenge.slug}” was erased when it was archived, so it cannot be dumped.")
    data: dict[str, Any] = {"format_version": schema.FORMAT_VERSION, "slug": challenge.slug, "title": challenge.title}
    data |= _table(challenge, schema.Definition, {*SETTINGS, "registration_opens", "registration_closes"})
    data["milestones"] = {each.name: _milestone(each, challenge) for each in challenge.milestones.all()}
    data["agreements"] = {
        each.name: _table(each, schema.AgreementTable, {"title", "evidence"}) | {"text": each.current.text}
        for each in challenge.agreements.all()
    }
    data["datasets"] = {
        each.name: {"path": _write_data(each, folder)} | _table(each, schema.DatasetTable, {"title", "source", "part"})
        | {"agreements": _names(each.agreements.all())}
        for each in challenge.datasets.all()
    }  # fmt: skip
    data["releases"] = {
        each.name: _table(each, schema.ReleaseTable, {"title", "description", "datasets", "files", "at"})
        | ({"retracted": each.retraction_reason} if each.retracted_at else {})
        for each in challenge.releases.all()
    }
    data["tasks"] = {each.name: _table(each, schema.TaskTable) for each in challenge.tasks.all()}
    data["questions"] = {each.name: _table(each, schema.QuestionTable) for each in challenge.questions.all()}
    data["tracks"] = {"resources_due": challenge.resources_due.name} if challenge.resources_due else {}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "challenge.toml"
    text = tomli_w.dumps({key: value for key, value in data.items() if value != {}}, multiline_strings=True)
    path.write_text(text, encoding="utf-8")
    return path


def _table(row: object, table: type[schema.Table], keys: set[str] | None = None) -> dict[str, Any]:
    """The row's values for these keys of a table, less those that are the default."""
    values = {}
    for key, spec in table.model_fields.items():
        if keys is None or key in keys:
            value = getattr(row, key)
            value = (
                value.name if isinstance(value, SetupItem) else _names(value.all()) if hasattr(value, "all") else value
            )
            if value != spec.default:
                values[key] = value
    return values


def _names(parts: Any) -> list[str]:
    return [part.name for part in parts]


def _milestone(milestone: Milestone, challenge: Challenge) -> object:
    when: datetime | str
    if milestone.base:
        offset = milestone.offset.strip()
        sign = "-" if offset.startswith("-") else "+"
        when = f"{milestone.base.name} {sign} {offset.lstrip('+- ')}" if offset else milestone.base.name
    else:
        when = milestone.at.astimezone(challenge.zone)
        try:
            instant_of(when.replace(tzinfo=None), challenge.zone)
            when = when.replace(tzinfo=None)
        except Invalid:
            pass  # The wall-clock time happens twice, so it keeps its offset.
    return {"title": milestone.title, "at": when} if milestone.title else when


def _write_data(dataset: Dataset, folder: Path) -> str:
    stored = dataset.version.file
    relative = f"data/{dataset.name}/{get_valid_filename(stored.name)}"
    target = folder / relative
    target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with stored.open() as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return relative
