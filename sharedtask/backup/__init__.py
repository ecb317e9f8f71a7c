"""Backups: a whole site in one zip, which restores to SQLite or PostgreSQL.

    rows/APP.MODEL.jsonl   a table, with one JSON object of columns on each line
    files/KEY              a stored file, under its key in the storage
    manifest.json          what the backup holds

The manifest names each app's latest migration, so that a later release can rebuild the tables as they were, and gives
the SHA-256 of every member that is to be restored. `damaged` describes the files that --skip-damaged left out.

    {"format": 1, "made_at": "2027-04-22T09:00:00+00:00", "migrations": [["challenge", "0001_initial"], ...],
     "sha256": {"rows/challenge.team.jsonl": "9f86...", ...}, "damaged": []}
"""

from typing import Any

FORMAT = 1
MANIFEST = "manifest.json"
FILES_PREFIX = "files/"


def rows_member(label: str) -> str:
    """The name in the zip of the table whose model has this label, such as "challenge.team"."""
    return f"rows/{label}.jsonl"


def file_member(key: str) -> str:
    """The name in the zip of the stored file with this key."""
    return FILES_PREFIX + key


def count_files(manifest: dict[str, Any]) -> int:
    """The number of stored files in a backup."""
    return sum(member.startswith(FILES_PREFIX) for member in manifest["sha256"])
