"""Breakdowns for one run or for the top teams, with a challenge's like tasks side by side."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from django import forms

from challenge.models import Task
from challenge.refusals import Refusal
from submissions.policy.results import can_see_breakdowns
from submissions.presenters.results import figures
from submissions.presenters.results.sheets import Cell, Column, Figure, Page, Section, Sheet, sentence_case
from submissions.presenters.results.visit import Visit
from submissions.services.results.analysis import TOP_TEAMS, analyse, public_counts
from submissions.services.results.board import PREVIEW, Board, Entry, open_board

Analysis = Mapping[str, Any]
COUNTS = ("gold", "predicted", "correct")
RATIOS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
MOST_LABELS_DRAWN = 80
MOST_ROWS_OPEN = 40
NO_SUCH_RUN = dict.fromkeys(["invalid_choice", "required"], "Choose one of this edition’s runs.")


def run_choices(entries: Sequence[Entry]) -> list[tuple[str, str]]:
    return [(entry.key, f"{entry}, {entry.f1:.4f}") for entry in entries]


class Choice(forms.Form):
    run = forms.ChoiceField(label="Show", required=False, error_messages=NO_SUCH_RUN)
    top = forms.IntegerField(label="How many top teams", min_value=1, required=False)
    track = forms.ChoiceField(required=False)

    def __init__(self, visit: Visit) -> None:
        board = visit.board
        tracks = [track for track in board.tracks if track.teams] or board.tracks
        super().__init__({"top": TOP_TEAMS, "track": tracks[0].name, **visit.query.dict()})
        self.fields["run"].choices = [("", "The top teams together"), *run_choices(list(board.entries.values()))]  # type: ignore[attr-defined]
        self.fields["track"].choices = [(track.name, track.title) for track in tracks]  # type: ignore[attr-defined]
        if len(tracks) == 1:
            self.fields["track"].widget = forms.HiddenInput()


def analysis(visit: Visit) -> Page:
    board, form = visit.board, Choice(visit)
    if not form.is_valid():
        return Page([], form)
    if key := form.cleaned_data["run"]:
        entry = board.entries[key]
        own = _analysis_of(board, [entry])
        lead = f"{entry} has {board.metric} {entry.f1:.4f}."
        return Page([Section("about", "", lead=lead), *breakdown_sections(board.task, str(entry), own)], form)
    track, top = form.cleaned_data["track"] or form.fields["track"].choices[0][0], form.cleaned_data["top"] or TOP_TEAMS  # type: ignore[attr-defined]
    if not (teams := _top_teams(board, track, top)):
        return Page(
            [Section("about", "", lead="No team is ranked yet. Choose a baseline to see its breakdowns.")], form
        )
    boards = [board if task.pk == board.task.pk else _other_board(visit, task) for task in _like_tasks(visit)]
    beside = {each.task: _top(each, track, top) for each in boards if each and _top_teams(each, track, top)}
    subject = f"top {len(teams)} teams" if len(teams) > 1 else "top team"
    names = ", ".join(entry.team for entry in teams[:10]) + (" and others" if teams[10:] else "")
    text = ["Their best runs’ counts are added up, so a gold item counts once for each team."] if teams[1:] else []
    about = Section("about", "", lead=f"The {subject}: {names}.", text=text)
    return Page([about, *breakdown_sections(board.task, subject, beside[board.task], beside)], form)


def _like_tasks(visit: Visit) -> list[Task]:
    own = visit.board.task
    alike = [task for task in visit.person.tasks if (task.format, task.practice) == (own.format, own.practice)]
    return [task for task in alike if can_see_breakdowns(visit.person, task, visit.now)]


def _other_board(visit: Visit, task: Task) -> Board | None:
    """Only what this visitor may see of it."""
    preview = visit.which == PREVIEW and task.editions.filter(number=None).exclude(built_at=None).exists()
    try:
        return open_board(visit.person, task, visit.now, PREVIEW if preview else None)
    except Refusal:
        return None


def _top_teams(board: Board, track: str, top: int) -> list[Entry]:
    return [entry for each in board.tracks if each.name == track for entry in each.teams][:top]


def _top(board: Board, track: str, top: int) -> Analysis:
    teams = _top_teams(board, track, top)
    if board.edition and teams == _top_teams(board, track, TOP_TEAMS):
        return dict(board.edition.analysis["top"][track])
    return _analysis_of(board, teams)


def _analysis_of(board: Board, entries: Sequence[Entry]) -> Analysis:
    """A published edition's are public and never change, so they are kept."""
    assert board.edition is not None
    work_out = _kept if board.number else _kept.__wrapped__
    return work_out(board.edition.build, board.task, tuple(entry.evaluation_id for entry in entries))


@lru_cache(maxsize=256)
def _kept(build: str, task: Task, evaluation_ids: tuple[int, ...]) -> Analysis:
    return analyse(public_counts(task, evaluation_ids))


def breakdown_sections(
    task: Task, subject: str, own: Analysis, beside: Mapping[Task, Analysis] | None = None
) -> list[Section]:
    """`beside` has the same analysis for each like task, this one included."""
    sections = []
    for table in own["tables"]:
        alike = {
            other: each
            for other, tables in (beside or {}).items()
            for each in tables["tables"]
            if (each["name"], each["columns"]) == (table["name"], table["columns"]) and table["name"] != "dataset"
        }
        sheet = _sheet(table, f"{table['title']} ({task}, {subject})")
        if own["average"] == "macro":
            sheet.note = f"Where a row has several labels, its scores are their means. {sheet.note}".strip()
        rows, blocks = _keys(table, *alike.values()), list[Sheet | Figure]([sheet])
        if len(alike) > 1:
            series = {str(other): _column(each, rows, "f1") for other, each in alike.items()}
            blocks.append(_side_by_side(table, rows, alike, subject))
            measure = "F1"
        else:
            series = {heading: _column(table, rows, name) for name, heading in RATIOS.items()}
            measure = "precision, recall and F1"
        if 0 < len(rows) <= MOST_LABELS_DRAWN:
            draw = partial(
                figures.dots, [" · ".join(filter(None, keys)) for keys in rows], series, sentence_case(measure)
            )
            blocks.insert(1, Figure(f"{table['name']}-figure", f"{table['title']}: {measure}", draw))
        sections.append(Section(f"by-{table['name']}", table["title"], blocks))
    if own["confusion"] and own["confusion"]["labels"]:
        sections.append(_confusion(own["confusion"], f"Confusion matrix ({task}, {subject})"))
    return sections


def _row_keys(table: Analysis, row: Analysis) -> tuple[str, ...]:
    return tuple(row[column] for column in table["columns"])


def _keys(*tables: Analysis) -> list[tuple[str, ...]]:
    """The rows of all the tables; one that only a later table has goes after its neighbour there."""
    merged: list[tuple[str, ...]] = []
    for table in tables:
        at = 0
        for keys in (_row_keys(table, row) for row in table["rows"]):
            if keys not in merged:
                merged.insert(at, keys)
            at = merged.index(keys) + 1
    return merged


def _column(table: Analysis, rows: Sequence[tuple[str, ...]], name: str) -> list[Any]:
    values = {_row_keys(table, row): row[name] for row in table["rows"]}
    return [values.get(keys) for keys in rows]


def _key_columns(table: Analysis) -> list[Column]:
    headings = {"density": f"{table['units']} in the note"}
    return [Column(name, sentence_case(headings.get(name, name))) for name in table["columns"]]


def _sheet(table: Analysis, title: str) -> Sheet:
    columns = _key_columns(table)
    if len({row["documents"] for row in [*table["rows"], table["overall"]]}) > 1:
        columns.append(Column("documents", "Notes", "count"))
    if units := table["units"]:
        columns.append(Column("units", f"Gold {units}", "count"))
        columns.append(Column("units_per_document", f"{sentence_case(units)} per note", "decimal"))
    columns += [Column(name, name.title(), "count", minor=name != "gold") for name in COUNTS]
    columns += [Column(name, heading, "score") for name, heading in RATIOS.items()]
    *rows, total = [[row[column.key] for column in columns] for row in [*table["rows"], table["overall"]]]
    rows = [[*row[:-1], Cell(row[-1], style="primary")] for row in rows]
    note = "Rows for 0 hold what was predicted in notes that have none in the gold." * ("density" in table["columns"])
    return Sheet(
        table["name"], title, columns, rows, total, len(table["columns"]), note, folded=len(rows) > MOST_ROWS_OPEN
    )


def _side_by_side(table: Analysis, rows: list[tuple[str, ...]], alike: Mapping[Task, Analysis], subject: str) -> Sheet:
    measures = [Column(name, heading, "score") for name, heading in RATIOS.items()]
    if table["units"]:
        measures.insert(0, Column("units", sentence_case(table["units"]), "count"))
    parts = [(task, each, measure) for task, each in alike.items() for measure in measures]
    columns = [measure._replace(key=f"{task.name}_{measure.key}", group=str(task)) for task, _, measure in parts]
    values = zip(*(_column(each, rows, measure.key) for _, each, measure in parts), strict=True)
    return Sheet(
        f"{table['name']}-side-by-side",
        f"{table['title']}, tasks side by side ({subject})",
        [*_key_columns(table), *columns],
        [[*keys, *row] for keys, row in zip(rows, values, strict=True)],
        [*_row_keys(table, table["overall"]), *(each["overall"][measure.key] for _, each, measure in parts)],
        keys=len(table["columns"]),
        folded=True,
    )


def _confusion(matrix: Analysis, title: str) -> Section:
    labels = matrix["labels"]
    cells = [[*row, missed] for row, missed in zip(matrix["cells"], matrix["missed"], strict=True)]
    across = [*labels, "(missed)"]
    rows = [
        [label, *(Cell(count, style="primary" * (at == row)) for at, count in enumerate(counts))]
        for row, (label, counts) in enumerate(zip(labels, cells, strict=True))
    ]
    sheet = Sheet(
        "confusion",
        title,
        [Column("gold", "Gold"), *(Column(label, label, "count", group="Predicted") for label in across)],
        [*rows, ["(spurious)", *matrix["spurious"], None]],
        note="Off the diagonal, another label was predicted in the gold item’s place.",
    )
    blocks: list[Sheet | Figure] = [sheet]
    if len(labels) <= figures.MOST_NUMBERED_COLUMNS - 1:
        shares = [[count / (sum(row) or 1) for count in row] for row in cells]
        draw = partial(figures.shares, labels, across, shares, "Predicted", "Gold")
        blocks.append(Figure("confusion-figure", "Percentage of each gold label, by what was predicted", draw))
    return Section("confusions", "Confusion matrix", blocks)
