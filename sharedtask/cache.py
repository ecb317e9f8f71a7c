"""The cache that all processes and machines share. It lives in the database, so that it needs no other service."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.core.cache.backends.db import DatabaseCache
from django.db import Error as DatabaseError


class SharedCache(DatabaseCache):
    """Django's database cache, except that a database error is a miss on reading and is ignored on writing.

    `add` still raises: the limits on signing in use it as their lock, and must stay shut while the database is down.
    """

    def get_many(self, keys: Iterable[str], version: int | None = None) -> dict[str, Any]:
        with suppress(DatabaseError):
            return super().get_many(keys, version)
        return {}

    def set(self, *args: Any, **kwargs: Any) -> None:
        with suppress(DatabaseError):
            super().set(*args, **kwargs)
