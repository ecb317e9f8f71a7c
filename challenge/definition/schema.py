"""The keys of a definition file, and how a wrong one is explained."""

import difflib
import tomllib
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    ValidationError,
    field_validator,
)

from challenge.refusals import Invalid

FORMAT_VERSION = 1
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,50}$")]
Title = Annotated[str, StringConstraints(max_length=200)]
Label = Annotated[str, StringConstraints(max_length=80)]
Count = Annotated[int, Field(ge=1, le=32000)]


def _when(value: object) -> object:
    if not isinstance(value, date | str):
        raise ValueError('Write a time such as 2027-07-22T09:00:00, or an offset such as "test-data + 24h"')
    return datetime.fromisoformat(value.isoformat()) if isinstance(value, date) else value


When = Annotated[datetime | str, BeforeValidator(_when)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @field_validator("*")
    @classmethod
    def _storable(cls, value: object) -> object:
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        if any(isinstance(item, str) and "\0" in item for item in items):
            raise ValueError("Remove the NUL character")
        return value


class Titled(Table):
    title: Title = ""


class MilestoneTable(Titled):
    at: When


class AgreementTable(Titled):
    text: str = ""
    text_file: str = ""
    evidence: bool = False
    sign_again: bool = True


class DatasetTable(Titled):
    path: str
    agreements: list[str] = []
    source: Label = ""
    part: Label = ""
    note: str = ""


class ReleaseTable(Titled):
    description: str = ""
    datasets: list[str]
    files: list[str]
    at: str
    retracted: str = ""


class TaskTable(Titled):
    description: str = ""
    format: Label
    datasets: list[str]
    opens: str
    due: str
    results: str | None = None
    max_runs: Count = 3
    feedback: Literal["blind", "live"] = "blind"
    practice: bool = False
    options: dict[str, str | bool | int | FiniteFloat | list[str]] = {}
    unofficial_runs: bool = False
    above_mean_only: bool = False


class QuestionTable(Titled):
    choices: list[str] = []
    multiple: bool = False


class TracksTable(Table):
    resources_due: str


def _as_table(value: object) -> object:
    return value if isinstance(value, dict) else {"at": value}


class Definition(Titled):
    format_version: Literal[1] = 1
    slug: Name
    description: str = ""
    rules: str = ""
    timezone: str = "UTC"
    status: Literal["draft", "public", "archived"] = "draft"
    approve_teams: bool = True
    registration_opens: str | None = None
    registration_closes: str | None = None
    max_team_size: Count | None = None
    whole_team_signs: bool = False
    require_description: bool = False
    reminder_hours: Annotated[int, Field(ge=0, le=32000)] = 4
    milestones: dict[Name, Annotated[MilestoneTable, BeforeValidator(_as_table)]] = {}
    agreements: dict[Name, AgreementTable] = {}
    datasets: dict[Name, DatasetTable] = {}
    releases: dict[Name, ReleaseTable] = {}
    tasks: dict[Name, TaskTable] = {}
    questions: dict[Name, QuestionTable] = {}
    tracks: TracksTable | None = None


def read_text(path: Path) -> str:
    """A file as editors save it: UTF-8 with or without a mark, UTF-16, or Windows-1252."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def read_definition(path: Path) -> Definition:
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{path.name} is not valid TOML: {error}.") from None
    if data.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise Invalid(f"This sharedtask reads format_version = {FORMAT_VERSION}. Correct the file, or upgrade.")
    try:
        return Definition.model_validate(data)
    except ValidationError as error:
        raise Invalid(*dict.fromkeys(_explain(fault) for fault in error.errors())) from None


def suggestion(name: str, known: list[str]) -> str:
    if nearest := difflib.get_close_matches(name, known, n=1):
        return f"Did you mean “{nearest[0]}”?"
    return f"Choose from: {', '.join(known)}." if known else "Define it first."


def _explain(fault: Any) -> str:
    keys = [str(key) for key in fault["loc"] if key != "[key]"]
    place = ".".join(keys)
    if fault["type"] == "extra_forbidden":
        return f"{place}: unknown key. {suggestion(keys[-1], list(_table_at(keys).model_fields))}"
    if fault["type"] == "missing":
        return f"{place}: this key is required. Add it."
    if fault["type"] == "string_pattern_mismatch":
        return f"{place}: use up to 50 letters, digits, hyphens and underscores."
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."


def _table_at(keys: list[str]) -> type[Table]:
    pending: list[Any] = [Definition.model_fields[keys[0]].annotation] if len(keys) > 1 else []
    while pending:
        annotation = pending.pop()
        if isinstance(annotation, type) and issubclass(annotation, Table):
            return annotation
        pending += get_args(annotation)
    return Definition
