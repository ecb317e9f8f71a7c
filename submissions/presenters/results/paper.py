"""The overview paper's tables of systems and of the corpus."""

from collections import Counter
from typing import Any

from challenge.models import Question
from submissions.models import Run
from submissions.presenters.results.leaderboard import NO_TEAMS
from submissions.presenters.results.sheets import Column, Page, Section, Sheet, sentence_case
from submissions.presenters.results.visit import Visit
from submissions.services.results.board import Entry


def systems(visit: Visit) -> Page:
    """Descriptions are read as they are now, since teams may complete them after the results."""
    board, sections = visit.board, []
    questions = list(board.task.challenge.questions.all())
    shown = [entry.run_id for track in board.tracks for entry in track.teams + track.baselines]
    runs = Run.objects.only("description", "answers").in_bulk(shown)
    columns = [
        Column("rank", "Rank", "count"),
        Column("team", "Team"),
        Column("f1", sentence_case(board.metric), "score"),
        *(Column(question.name, str(question), "prose") for question in questions),
        Column("description", "Description", "prose"),
    ]
    for track in board.tracks:
        entries, title = track.teams + track.baselines, visit.heading("Systems", track)
        rows = [_system(entry, runs[entry.run_id], questions) for entry in entries]
        note = "Each team’s best run, as the team describes it."
        if any(entry.pseudonymous for entry in entries):
            note += " Teams with a pseudonym show no free text."
        sheet = Sheet(f"systems-{track.name}", visit.titled("Systems", track), columns, rows, keys=2, note=note)
        sections.append(Section(track.name, title, [sheet]) if rows else Section(track.name, title, lead=NO_TEAMS))
    return Page(sections)


def _system(entry: Entry, run: Run, questions: list[Question]) -> list[Any]:
    def own_words(text: Any) -> str | None:
        return None if entry.pseudonymous else str(text or "").strip() or None

    def answer(question: Question) -> str | None:
        given = run.answers.get(question.name) or []
        given = given if isinstance(given, list) else [given]
        if question.choices:
            return ", ".join(choice for choice in question.choices if choice in given) or None
        return own_words(", ".join(map(str, given)))

    team = str(entry) if entry.is_baseline else entry.team
    return [entry.rank, team, entry.f1, *map(answer, questions), own_words(run.description)]


def corpus(visit: Visit) -> Page:
    assert visit.board.edition is not None
    task, tables = visit.board.task, visit.board.edition.analysis["corpus"]
    notes = _notes(tables["notes"], f"Notes by source and part ({task.challenge})")
    scheme = _scheme(tables, f"Gold annotations by label ({task})")
    return Page(
        [Section("sources", "Notes by source and part", [notes]), Section("labels", "The annotation scheme", [scheme])]
    )


def _notes(datasets: list[list[Any]], title: str) -> Sheet:
    notes: Counter[tuple[str, str]] = Counter()
    for source, part, count in datasets:
        notes[source, part] += count
    sources, parts = (list(dict.fromkeys(names)) for names in zip(*notes, strict=True))
    columns = [Column("source", "Source"), *(Column(part, sentence_case(part), "count") for part in parts)]
    rows = [[source, *(notes.get((source, part)) for part in parts)] for source in sources]
    return _with_totals("notes", title, columns, rows, keys=1)


def _scheme(tables: dict[str, Any], title: str) -> Sheet:
    columns = [Column(name, sentence_case(name)) for name in tables["columns"]]
    columns += [Column(name, name, "count") for name in tables["datasets"]]
    sheet = _with_totals("scheme", title, columns, tables["rows"], keys=len(tables["columns"]))
    sheet.note = (
        "Counted in the datasets that this task is scored on, and in the gold that teams had before its deadline."
    )
    return sheet


def _with_totals(name: str, title: str, columns: list[Column], rows: list[list[Any]], keys: int) -> Sheet:
    total = ["Total", *[""] * (keys - 1), *(sum(row[at] or 0 for row in rows) for at in range(keys, len(columns)))]
    if len(columns) > keys + 1:
        columns = [*columns, Column("total", "Total", "count")]
        *rows, total = [[*row, sum(filter(None, row[keys:]))] for row in [*rows, total]]
    return Sheet(name, title, columns, rows, total, keys)
