"""A whole site in one zip: `manifest.json`, a file of rows for each table, and every stored file under its key."""

FORMAT = 1
MANIFEST = "manifest.json"


def rows_member(label: str) -> str:
    return f"rows/{label}.jsonl"


def file_member(key: str) -> str:
    return f"files/{key}"
