"""The cache that all processes and machines share. It lives in the database, so that it needs no other service."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.core.cache.backends.db import DatabaseCache
from django.db import Error as DatabaseError


class SharedCache(DatabaseCache):
    """Reading and writing never fail a request. `add` may: sign-in limits use it as their lock, and so stay shut."""

    def get_many(self, keys: Iterable[str], version: int | None = None) -> dict[str, Any]:
        with suppress(DatabaseError):
            return super().get_many(keys, version)
        return {}

    def set(self, *args: Any, **kwargs: Any) -> None:
        with suppress(DatabaseError):
            super().set(*args, **kwargs)
