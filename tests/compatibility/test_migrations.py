"""A released migration is never edited."""

import hashlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The start of each file's SHA-256.
RELEASED = {
    "challenge/migrations/0001_initial.py": "918f98ef471c76a1",
    "sharedtask/migrations/0001_cache_table.py": "c3630e9bcc58529c",
    "submissions/migrations/0001_initial.py": "714f2b6c5ba365b9",
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_migration_is_unchanged(path):
    content = (ROOT / path).read_text(encoding="utf-8").encode()
    assert hashlib.sha256(content).hexdigest().startswith(RELEASED[path])
