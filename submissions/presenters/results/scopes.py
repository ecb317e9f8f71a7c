"""What a table or figure holds: which edition, which runs and which p. Its downloads say so, since they travel."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.text import get_text_list

from submissions.models import Run
from submissions.policy.disclosure import public_team_name
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow, Track

MOST_TEAMS_NAMED = 10
# These keep a file's name within what file systems allow.
LONGEST_SLUG = 64
MOST_STEM_BYTES = 160


class Scope(NamedTuple):
    """One fact about what a table or figure holds, such as `Scope("top-3", "The top 3 teams: …")`."""

    #: For the file's name. It may be empty, and may be anyone's text.
    slug: str
    #: A sentence, for the file's content.
    words: str


class PValues(NamedTuple):
    slug: str
    words: str


RAW = PValues("raw-p", "Raw p, not adjusted for other comparisons")
HOLM = PValues("holm-p", "Holm-adjusted p")
BOTH = PValues("raw-and-holm-p", "Raw and Holm-adjusted p")
ALL_RUNS = Scope("all-runs", "Every counted run of the listed teams.")


def file_stem(name: str, scope: Sequence[Scope]) -> str:
    """Return a table's or figure's name with what it holds, such as "matrix-all-best-runs-raw-and-holm-p"."""
    parts = [name]
    for fact in scope:
        slug = re.sub(r"\W+", "-", fact.slug)[:LONGEST_SLUG].strip("-")
        if slug and slug not in parts:
            parts.append(slug)
    return "-".join(parts).encode()[:MOST_STEM_BYTES].decode(errors="ignore")


def caption(opening: str, scope: Sequence[Scope]) -> str:
    """Return these opening sentences, followed by each fact that they do not state already."""
    sentences = [opening.strip()]
    for fact in scope:
        if fact.words.rstrip(".") not in opening:
            sentences.append(fact.words)
    return " ".join(sentences)


def of_edition(board: Board) -> Scope:
    """Name the challenge and the edition. The names of a board's downloads begin with them anyway."""
    challenge = board.task.challenge
    if board.number:
        return Scope("", f"{challenge}, edition {board.number} of the results.")
    return Scope("", f"{challenge}, provisional results.")


def of_ranked_runs(board: Board) -> Scope:
    """Say that each team stands with one run: its best, its last or the one that it chose."""
    which = board.task.ranked_run
    return Scope(f"{which}-runs", f"Each team’s {which} run.")


def of_runs(rows: Sequence[BoardRow]) -> Scope:
    """Name one or two single runs."""
    names = [str(row) for row in rows]
    room = LONGEST_SLUG // len(rows) - len("-run-99-vs-")
    slugs = []
    for row in rows:
        run = "baseline" if row.is_baseline else f"run-{row.slot}"
        slugs.append(f"{row.team[:room].lower()}-{run}")
    noun = "Run" if len(rows) == 1 else "Runs"
    return Scope("-vs-".join(slugs), f"{noun}: {get_text_list([*names], 'and')}.")


def of_own_run(run: Run) -> Scope:
    """Name a run outside any edition. The names of its downloads begin with it anyway."""
    which = f"run {run.slot}" if run.slot else "not ranked"
    return Scope("", f"{run.task.challenge}: {public_team_name(run)}, {which}.")


def of_top_teams(rows: Sequence[BoardRow]) -> Scope:
    """Name the runs of a track's first teams."""
    names = [str(row) for row in rows[:MOST_TEAMS_NAMED]]
    if len(rows) > MOST_TEAMS_NAMED:
        names.append(f"{len(rows) - MOST_TEAMS_NAMED} more")
    slug = f"top-{len(rows)}"
    if rows[0].track != "all":
        slug += f"-{rows[0].track}"
    teams = "team" if len(rows) == 1 else f"{len(rows)} teams"
    return Scope(slug, f"The top {teams}: {get_text_list([*names], 'and')}.")


def of_p(board: Board, which: PValues, track: Track | None = None) -> Scope:
    """Say which p-values these are, and from which test. `track` is given if they are between its teams."""
    method = board.method
    repetitions = board.repetitions_of(track) if track else board.stored["repetitions"]
    return Scope(which.slug, f"{which.words}, from a two-sided paired {method} test with {repetitions:,} repetitions.")
