"""The keys of a definition file, with their types and defaults. Each class is one kind of TOML table."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    field_validator,
)

FORMAT_VERSION = 1
# The keys of `Definition` that go, as they are, to the `Challenge` fields of the same name.
SETTINGS = {
    "description", "rules", "timezone", "status", "approve_teams", "max_team_size", "whole_team_signs",
    "archive_offers_data", "require_description", "reminder_hours", "contact", "take_inquiries",
}  # fmt: skip
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,50}$")]
Title = Annotated[str, StringConstraints(max_length=200)]
Label = Annotated[str, StringConstraints(max_length=80)]
Count = Annotated[int, Field(ge=1, le=32000)]
Weight = Annotated[FiniteFloat, Field(gt=0, le=1_000_000_000)]


def _clean_when(value: object) -> object:
    """Accept a milestone's `at`: text, a date and time, or a date alone, which means its midnight."""
    if not isinstance(value, date | str):
        raise ValueError('Write a time such as 2027-07-22T09:00:00, or an offset such as "test-data + 24h"')
    if isinstance(value, datetime | str):
        return value
    return value.isoformat()  # As text, it can still be told from a time that was spelled out.


When = Annotated[datetime | str, BeforeValidator(_clean_when)]


class Table(BaseModel):
    """The base of every table: unknown keys are refused, and no value is converted to another type."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @field_validator("*")
    @classmethod
    def _refuse_nul(cls, value: object) -> object:
        """Refuse text with a NUL character, which PostgreSQL cannot store."""
        if isinstance(value, dict):
            items = list(value.values())
        elif isinstance(value, list):
            items = value
        else:
            items = [value]
        if any(isinstance(item, str) and "\0" in item for item in items):
            raise ValueError("Remove the NUL character")
        return value


class Titled(Table):
    """A table that may have a title."""

    title: Title = ""


class MilestoneTable(Titled):
    """An entry of `[milestones]`. `at` is a time, or a reference such as "test-data + 24h"."""

    at: When


class AgreementTable(Titled):
    """`[agreements.NAME]`. With `sign_again`, a new wording makes earlier signatures invalid.

    `destroy_by` names the milestone at which it ends.
    """

    text: str = ""
    text_file: str = ""
    evidence: bool = False
    destroy_by: str | None = None
    sign_again: bool = True


class DeclarationKeys(Table):
    """The keys of a dataset that say what is input and what is answer. With none, its parts are recognized."""

    inputs: list[str] = []
    answers: list[str] = []
    background: list[str] = []
    id_column: str = ""
    input_columns: list[str] = []
    answer_columns: list[str] = []
    slice_columns: list[str] = []
    group_column: str = ""
    lines: bool = False


class DatasetTable(Titled, DeclarationKeys):
    """`[datasets.NAME]`. `note` is the change note of the version that loading adds, if the data is new."""

    path: str
    agreements: list[str] = []
    source: Label = ""
    part: Label = ""
    note: str = ""


class ReleaseTable(Titled):
    """`[releases.NAME]`. `files` lists kinds of file, `at` and `until` name milestones, `retracted` is a reason."""

    description: str = ""
    datasets: list[str] = []
    files: list[str] = []
    attachments: list[str] = []
    agreements: list[str] = []
    at: str
    until: str | None = None
    retracted: str = ""


class MeasureTable(Titled):
    """`[tasks.NAME.measures.NAME]`: an outside measure. A judge passes over one that is `imported`."""

    higher_is_better: bool = True
    imported: bool = False


class TaskTable(Titled):
    """`[tasks.NAME]`. `opens`, `due` and `results` name milestones, and `options` go to the format."""

    description: str = ""
    format: Label
    datasets: list[str]
    opens: str
    due: str
    results: str | None = None
    max_runs: Count = 3
    max_runs_per_day: Count | None = None
    ranked_run: Literal["best", "last", "chosen"] = "best"
    feedback: Literal["blind", "live"] = "blind"
    practice: bool = False
    options: dict[str, str | bool | int | FiniteFloat | list[str]] = {}
    rank_by: Label | dict[Label, int | FiniteFloat] = ""
    mean_over: Literal["", "documents", "datasets"] = ""
    measures: dict[Label, MeasureTable] = {}
    secret_labels: bool = False
    unofficial_runs: bool = False
    above_mean_only: bool = False
    test: Literal["auto", "bootstrap", "randomization"] = "auto"
    majority_vote: Annotated[int, Field(ge=0, le=1000)] = 0


class RankingTable(Titled):
    """`[rankings.NAME]`. `weights` are by task, where a missing one is 1, or a list in the order of `tasks`."""

    tasks: list[str]
    weights: dict[str, Weight] | list[Weight] = {}
    by: Literal["mean", "mean-rank"] = "mean"


class QuestionTable(Titled):
    """`[questions.NAME]`, whose title is the question."""

    choices: list[str] = []
    multiple: bool = False


class RegistrationQuestionTable(QuestionTable):
    """`[registration_questions.NAME]`, which each new team is asked."""

    required: bool = False


class PageTable(Titled):
    """`[pages.NAME]`. `images` lists the files that the text shows, each by the last part of its path."""

    text: str = ""
    text_file: str = ""
    audience: Literal["public", "participants"] = "public"
    images: list[str] = []


class CitationTable(Table):
    """`[citation]`: the paper by which the challenge is cited. Each key goes to a `citation_` field of `Challenge`."""

    title: Annotated[str, StringConstraints(max_length=300)]
    authors: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]]
    venue: Annotated[str, StringConstraints(max_length=300)] = ""
    year: int | None = None
    doi: Title = ""
    url: Annotated[str, StringConstraints(max_length=500)] = ""


class TracksTable(Table):
    """`[tracks]`, which ranks a public and a private track. `resources_due` names the cut-off's milestone."""

    resources_due: str


class PapersTable(Table):
    """`[papers]`, which asks each team for a paper on its system. `due` names a milestone."""

    due: str
    required: bool = False


def _as_milestone_table(value: object) -> object:
    """Expand a milestone's short form, `name = WHEN`, to `name = {at = WHEN}`."""
    if isinstance(value, dict):
        return value
    return {"at": value}


class Definition(Titled):
    """A whole definition file. Set-up items are keyed by name, and refer to one another by those names."""

    format_version: Literal[1] = 1
    slug: Name
    description: str = ""
    rules: str = ""
    contact: Annotated[str, StringConstraints(max_length=254)] = ""
    take_inquiries: bool = False
    logo: str = ""
    timezone: str = "UTC"
    status: Literal["draft", "public", "archived"] = "draft"
    approve_teams: bool = True
    registration_opens: str | None = None
    registration_closes: str | None = None
    max_team_size: Count | None = None
    whole_team_signs: bool = False
    archive_offers_data: bool = False
    require_description: bool = False
    reminder_hours: Annotated[int, Field(ge=0, le=32000)] = 4
    milestones: dict[Name, Annotated[MilestoneTable, BeforeValidator(_as_milestone_table)]] = {}
    agreements: dict[Name, AgreementTable] = {}
    datasets: dict[Name, DatasetTable] = {}
    releases: dict[Name, ReleaseTable] = {}
    tasks: dict[Name, TaskTable] = {}
    rankings: dict[Name, RankingTable] = {}
    questions: dict[Name, QuestionTable] = {}
    registration_questions: dict[Name, RegistrationQuestionTable] = {}
    tracks: TracksTable | None = None
    papers: PapersTable | None = None
    pages: dict[Name, PageTable] = {}
    citation: CitationTable | None = None
