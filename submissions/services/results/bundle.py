"""The zip from which `sharedtask recompute` works out every published figure again."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import scoring
from challenge.models import Task
from challenge.zips import add_to_zip
from scoring.recompute import MANIFEST, VERSION, counts_file
from submissions.services.results.analysis import public_counts
from submissions.services.results.board import Board, Entry

README = """\
Per-document counts behind one edition of a task's results. There is no text and no name of a document in here.

results.json   the published scores, ranks and tests
counts/        gold, predicted and correct items for each run, document and label

To recompute every figure in results.json from the counts, install sharedtask and run:

    sharedtask recompute BUNDLE.zip
"""


def _is_bundled(entry: Entry) -> bool:
    """A team that is not listed is in it without a name, since the mean and the ranks rest on its best run."""
    return entry.listed or entry.rank is not None


def pack_counts(task: Task, entries: Sequence[Entry], loaded: Mapping[str, scoring.Counts]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for entry in filter(_is_bundled, entries):
            counts = loaded.get(entry.key) or public_counts(task, [entry.evaluation_id])[0]
            add_to_zip(archive, counts_file(entry.key), json.dumps(counts.to_json(), separators=(",", ":")), level=1)
    return packed.getvalue()


def bundle(board: Board) -> bytes:
    assert board.edition is not None
    packed = io.BytesIO(board.edition.counts)
    with zipfile.ZipFile(packed, "a") as archive:
        add_to_zip(archive, MANIFEST, json.dumps(_manifest(board), indent=1, ensure_ascii=False))
        add_to_zip(archive, "README.txt", README)
    return packed.getvalue()


def _manifest(board: Board) -> dict[str, Any]:
    assert board.edition is not None
    return {
        "version": VERSION,
        "challenge": board.task.challenge.slug,
        "task": board.task.name,
        "edition": board.number,
        **{name: board.facts[name] for name in ("metric", "signature", "gold", "method", "repetitions", "seed")},
        "runs": [_run(entry) for entry in board.all_entries if _is_bundled(entry)],
        "tracks": {
            track.name: {
                **{name: track.summary[name] for name in ("mean", "median", "deviation")},
                "pairs": [{**pair._asdict(), "a": pair.a.key, "b": pair.b.key} for pair in board.pairs(track)],
                "ranks": {entry.key: board.rank_shares(entry) for entry in track.teams},
            }
            for track in board.tracks
            if track.teams
        },
        "differences": {
            pair: figures
            for pair, figures in sorted(board.edition.differences.items())
            if all(key in board.entries for key in pair.split(":"))
        },
    }


def _run(entry: Entry) -> dict[str, Any]:
    common = {"key": entry.key, "track": entry.track, "ranked": entry.rank is not None}
    if not entry.listed:
        return common | {"team": None}
    names = ("team", "run", "rank", "precision", "recall", "f1", "interval", "secondary")
    return common | {name: getattr(entry, name) for name in names}
