"""Says which data take too long to read while someone waits for a page."""

from collections.abc import Iterable

from django.conf import settings

from challenge.models import DatasetVersion


def is_long_reading(size: int) -> bool:
    """Whether data of so many bytes are left to the worker."""
    return size > settings.LARGE_DATASET_BYTES


def is_large(versions: Iterable[DatasetVersion]) -> bool:
    return is_long_reading(sum(version.file.size for version in versions))
