"""Hides in older editions what the corrections that release 0.1 published left named there."""

from typing import Any

TOLERANCE = 1e-12


def hide_in_older_editions(apps: Any, schema_editor: Any) -> None:
    published = apps.get_model("submissions", "Edition").objects.exclude(number=None)
    published = published.only("task", "number", "board", "pseudonyms", "unlisted")
    pseudonyms = dict(apps.get_model("challenge", "Team").objects.exclude(pseudonym="").values_list("pk", "pseudonym"))
    for older in published:
        later_editions = list(published.filter(task=older.task_id, number__gt=older.number).order_by("number"))
        if not later_editions:
            continue
        for later in later_editions:
            older.unlisted += keys_to_unlist(older, later)
        still_ranked = {entry["team_id"] for entry in later_editions[-1].board["entries"]}
        for entry in older.board["entries"]:
            team_id = entry["team_id"]
            if team_id in pseudonyms and team_id not in still_ranked:
                older.pseudonyms[str(team_id)] = pseudonyms[team_id]
        older.save(update_fields=["pseudonyms", "unlisted"])
    # PostgreSQL builds no index while changed rows have checks pending.
    schema_editor.connection.check_constraints()


def keys_to_unlist(older: Any, later: Any) -> list[str]:
    """Return the keys of the runs whose teams the later edition does not list, or that were below the older's mean."""
    unlisted_later = [entry for entry in later.board["entries"] if not entry["listed"]]
    if not unlisted_later:
        return []
    run_ids = {entry["run_id"] for entry in unlisted_later}
    hidden = {(entry["team_id"], entry["track"]) for entry in unlisted_later}
    means = {track["name"]: track.get("mean") for track in older.board["tracks"]}
    for entry in older.board["entries"]:
        is_below_mean = entry["rank"] and entry["f1"] < means[entry["track"]] - TOLERANCE
        if is_below_mean or entry["run_id"] in run_ids:
            hidden.add((entry["team_id"], entry["track"]))
    listed = [entry for entry in older.board["entries"] if entry["listed"] and entry["key"] not in older.unlisted]
    return [entry["key"] for entry in listed if (entry["team_id"], entry["track"]) in hidden]
