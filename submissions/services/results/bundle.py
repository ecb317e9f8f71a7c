"""The zip from which `sharedtask recompute` works out every published figure again."""

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from challenge.models import Task
from challenge.zips import add_to_zip
from scoring.analysis.bundles import MANIFEST, VERSION, counts_file
from submissions.services.results.board import Board
from submissions.services.results.json_stream import Streamed, json_pieces
from submissions.services.results.rows import BoardRow, Track

# With more runs, the manifest is written compactly and in pieces: a thousand runs have half a million pairs.
MOST_RUNS_INDENTED = 300
# A published edition never changes, so its bundle keeps the words that release 0.1 gave it.
README_OF_COUNTS = """\
Per-document counts behind one edition of a task's results. There is no text and no name of a document in here.

results.json   the published scores, ranks and tests
counts/        gold, predicted and correct items for each run, document and label

To recompute every figure in results.json from the counts, install sharedtask and run:

    sharedtask recompute BUNDLE.zip
"""
README = """\
Per-document figures behind one edition of a task's results. There is no text and no name of a document in here.

results.json   the published scores, ranks and tests
counts/        for each run and document: the gold, predicted and correct items of each label, or the statistics
               that the task's measures are computed from

To recompute every figure in results.json from them, install sharedtask and run:

    sharedtask recompute BUNDLE.zip
"""


def build_bundle(board: Board) -> bytes:
    """Return the edition's stored counts with the manifest and the README added.

    The manifest is not stored with the counts, since a later edition may rename or hide a team.
    """
    assert board.edition is not None
    packed = io.BytesIO(board.edition.counts)
    if board.edition.unlisted:
        packed = _only_bundled_counts(board, packed)
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _add_manifest(archive, board)
        has_only_counts = board.stored.get("bundle_version", VERSION) == VERSION
        add_to_zip(archive, "README.txt", README_OF_COUNTS if has_only_counts else README)
    return packed.getvalue()


def _add_manifest(archive: zipfile.ZipFile, board: Board) -> None:
    manifest = _manifest(board)
    if len(board.listed_rows) <= MOST_RUNS_INDENTED:
        add_to_zip(archive, MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False, default=Streamed.whole))
        return
    with archive.open(MANIFEST, "w") as member:
        for piece in json_pieces(manifest):
            member.write(piece.encode())


def _bundled_rows(board: Board) -> list[BoardRow]:
    return [row for row in [*board.all_rows, *board.votes] if row.is_bundled]


def _only_bundled_counts(board: Board, stored: io.BytesIO) -> io.BytesIO:
    """Return the stored counts without those of runs that have been hidden since, and that no figure rests on."""
    packed = io.BytesIO()
    with zipfile.ZipFile(stored) as source, zipfile.ZipFile(packed, "w") as archive:
        for row in _bundled_rows(board):
            path = counts_file(row.key)
            add_to_zip(archive, path, source.read(path), level=1)
    return packed


def _manifest(board: Board) -> dict[str, Any]:
    """Return the published figures, which `sharedtask recompute` checks against the counts."""
    version = board.stored.get("bundle_version", VERSION)
    manifest: dict[str, Any] = {
        "version": version,
        "challenge": board.task.challenge.slug,
        "task": board.task.name,
        "edition": board.number,
    }
    for name in ("metric", "signature", "gold", "method", "repetitions", "seed"):
        manifest[name] = board.stored[name]
    if board.task.ranked_run != Task.RankedRun.BEST:
        manifest["ranked_run"] = board.task.ranked_run
    manifest["runs"] = [_run_figures(row, version) for row in _bundled_rows(board)]
    manifest["tracks"] = {track.name: _track_figures(board, track) for track in board.tracks if track.teams}
    manifest["differences"] = Streamed(dict, _listed_differences(board))
    return manifest


def _run_figures(row: BoardRow, version: int) -> dict[str, Any]:
    figures: dict[str, Any] = {"key": row.key, "track": row.track, "ranked": row.rank is not None}
    if not row.listed:
        return figures | {"team": None}
    names = ["team", "run", "rank"]
    if version != VERSION:
        names += ["score", "scores"]
    if row.f1 is None:
        names += ["interval"]
    else:
        names += ["precision", "recall", "f1", "interval", "secondary"]
    for name in names:
        figures[name] = getattr(row, name)
    return figures


def _track_figures(board: Board, track: Track) -> dict[str, Any]:
    pairs = (pair._asdict() | {"a": pair.a.key, "b": pair.b.key} for pair in board.each_pair(track, track.teams))
    figures = {
        "mean": track.summary["mean"],
        "median": track.summary["median"],
        "deviation": track.summary["deviation"],
        "pairs": Streamed(list, pairs),
        "ranks": {row.key: board.rank_shares(row) for row in track.teams},
    }
    if "repetitions" in track.summary:
        figures["repetitions"] = track.summary["repetitions"]
    return figures


def _listed_differences(board: Board) -> Iterator[tuple[str, list[float]]]:
    """Yield the edition's stored differences between runs that are both listed."""
    for key_a, key_b, figures in board.differences([*board.listed_rows.values(), *board.votes]):
        yield f"{key_a}:{key_b}", figures
