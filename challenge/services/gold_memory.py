"""Remembers what was found out about a large gold, so that a request need not read again what the worker has read.

It lies in the site's cache, which erasing does not reach. So nothing that quotes or names a document may be put here.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from typing import Any

from django.conf import settings
from django.core.cache import cache

from challenge.models import DatasetVersion, Task


class GoldMemory:
    """One fact, named by `topic`, about these versions as a task's gold. A change to what it rests on forgets it."""

    def __init__(self, topic: str, task: Task, versions: Sequence[DatasetVersion]) -> None:
        files = [(version.dataset.name, version.file.sha256, version.declaration) for version in versions]
        scorer = [metadata.version("sharedtask"), task.scoring_format.signature, task.scoring_options]
        limits = [asdict(settings.LIMITS), settings.SCORER_MEMORY_BYTES, settings.SCORER_SECONDS, settings.JOB_SECONDS]
        grounds = json.dumps([topic, task.name, files, scorer, limits], sort_keys=True)
        self._key = f"gold:{hashlib.sha256(grounds.encode()).hexdigest()}"

    def recall(self) -> Any:
        """Return the fact, or None if it is not known."""
        return cache.get(self._key)

    def remember(self, fact: object) -> None:
        cache.set(self._key, fact, timeout=None)
