"""Finds out whether a complete run for a task fits the site's limits on an upload."""

import zlib
from collections.abc import Sequence

from django.conf import settings

import scoring
from challenge.models import DatasetVersion, Task
from challenge.policy.answers import ANSWERS
from challenge.services.datasets import opened
from scoring.wording import size_in_words

# A zip has two headers for each file, and each of them has its path.
ZIP_HEADER_BYTES = 76


def faults_of_file_count(task: Task, gold: scoring.Gold) -> list[str]:
    """Return a fault if a complete run has more files than the site takes."""
    needed = len(gold.expected_files())
    allowed = settings.LIMITS.for_run(needed).files
    if needed <= allowed:
        return []
    return [
        f"A complete run for task “{task.name}” has {needed:,} files, and this site's limit is {allowed:,}. "
        "Use fewer notes, or ask whoever hosts the site to raise MAX_FILES."
    ]


def warnings_of_size(task: Task, versions: Sequence[DatasetVersion]) -> list[str]:
    """Warn if the answers, sent as a run, would be too large. A real run's size may differ, so this refuses nothing."""
    try:
        zipped, unpacked = _size_of_answers(task, versions)
    except scoring.InputError:
        return []  # The answers cannot be set apart from the texts.
    sizes = [
        ("zipped", zipped, settings.LIMITS.upload_bytes, "MAX_UPLOAD_BYTES"),
        ("unpacked", unpacked, settings.LIMITS.unpacked_bytes, "MAX_UNPACKED_BYTES"),
    ]
    warnings = []
    for state, size, limit, setting in sizes:
        if size > limit:
            warnings.append(
                f"A complete run for task “{task.name}” may not fit: its answers take {size_in_words(size)} {state}, "
                f"and this site's limit is {size_in_words(limit)}. "
                f"Use fewer documents, or ask whoever hosts the site to raise {setting}."
            )
    return warnings


def _size_of_answers(task: Task, versions: Sequence[DatasetVersion]) -> tuple[int, int]:
    """Return the bytes of the answers' files, in a zip and unpacked."""
    run_kind = task.scoring_format.run_kind
    zipped = unpacked = 0
    with opened(versions) as sources:
        for version in versions:
            kind = ANSWERS if ANSWERS in version.release_kinds else run_kind
            for path, content in scoring.release_files(sources[version.dataset.name], [kind], settings.LIMITS):
                zipped += ZIP_HEADER_BYTES + 2 * len(path) + len(zlib.compress(content, wbits=-zlib.MAX_WBITS))
                unpacked += len(content)
    return zipped, unpacked
