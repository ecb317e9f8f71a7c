"""`sharedtask scores`: previews a table of scores for a task's outside measures, and applies or drops it."""

import argparse
import json
from typing import Any

from scoring import Problem
from scoring.wording import listing, pluralize
from sharedtask.client.connection import Connection, Refused
from sharedtask.client.terminal import say


def import_scores(connection: Connection, options: argparse.Namespace) -> int:
    """Send the table and print its preview. Then apply it, drop it, or leave it open in the admin."""
    route = f"tasks/{options.task}/imports/"
    table = (options.path.name.encode(errors="replace").decode(), options.path.read_bytes())

    def send_and_decide() -> dict[str, Any]:
        """Send the table, then any decision. A retry repeats both: the same table twice gives the same scores."""
        preview = connection.request_json("POST", route, files={"file": table})
        if not options.decision:
            return preview
        closed = connection.request_json("POST", f"{route}{preview['id']}/{options.decision}/")
        return preview | {"status": closed["status"]}

    try:
        preview = connection.with_retries(send_and_decide)
    except Refused as refusal:
        if options.json:
            say(json.dumps(refusal.body, indent=2))
        raise
    if options.json:
        say(json.dumps(preview, indent=2))
    else:
        _print_preview(preview)
        say(_outcome(connection, preview))
    return 0


def _print_preview(preview: dict[str, Any]) -> None:
    for problem in preview["problems"]:
        say(f"warning: {Problem(**problem)}")
    for row in preview["scores"]:
        say(_score_line(row))
    if left_out := preview["runs_left_out"]:
        say(f"Not in the table: {listing([f'run {run}' for run in left_out])}.")
    for track, changes in preview["ranks"].items():
        say(f"Ranks before and after ({track}):")
        for change in changes:
            say(f"  {change['team']}: {change['before'] or 'none'} -> {change['after'] or 'none'}")


def _score_line(row: dict[str, Any]) -> str:
    names = [row["team"] or "baseline"]
    if row["name"]:
        names.append(row["name"])
    line = f"Run {row['run']} ({', '.join(names)}): {row['measure']} {row['score']:.4f}"
    if row["documents"]:
        line += f" over {pluralize(row['documents'], 'document')}"
    if row["replaces"] is not None:
        line += f", in place of {row['replaces']:.4f}"
    return line


def _outcome(connection: Connection, preview: dict[str, Any]) -> str:
    if preview["status"] == "applied":
        return "The scores are imported. Published results change only with a new edition."
    if preview["status"] == "dropped":
        return "The import is dropped. Nothing has changed."
    page = f"{connection.site}/admin/challenges/{connection.challenge}/imports/{preview['id']}/"
    return f"Nothing has changed yet. Run this again with --apply or --drop, or decide at {page}"
