"""A released migration is never edited."""

import hashlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The start of each file's SHA-256.
RELEASED = {
    "challenge/migrations/0001_initial.py": "918f98ef471c76a1",
    "challenge/migrations/0002_release_0_2.py": "317e41d4af8b8cc2",
    "challenge/migrations/_audit_of_0_1.py": "345221a3da3f80f5",
    "sharedtask/migrations/0001_cache_table.py": "c3630e9bcc58529c",
    "sharedtask/migrations/0002_restore_blank_email.py": "b7d5d0b752176f2f",
    "submissions/migrations/0001_initial.py": "714f2b6c5ba365b9",
    "submissions/migrations/0002_release_0_2.py": "3a16840fd9be03c8",
    "submissions/migrations/_editions_of_0_1.py": "a84e62d1cf2129ca",
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_migration_is_unchanged(path):
    content = (ROOT / path).read_text(encoding="utf-8").encode()
    assert hashlib.sha256(content).hexdigest().startswith(RELEASED[path])
