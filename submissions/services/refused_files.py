"""The quota for files that failed the check. Only such files are ever dropped, and no upload is refused over it."""

from datetime import datetime
from functools import partial

from django.conf import settings
from django.db import transaction

from challenge.models import StoredFile, Team
from challenge.services.files import discard_file
from submissions.models import Run


def trim_refused_files(team: Team, now: datetime) -> None:
    """Keep the team's newest refused files that fit its quota, each content once, and drop the others' contents.

    Their runs stay, with time, SHA-256 and problems. The caller holds the lock on the team.
    """
    refused_runs = team.runs.filter(status=Run.Status.INVALID, file__purged_at=None)
    kept: set[str] = set()
    kept_bytes = 0
    for file in StoredFile.objects.filter(pk__in=refused_runs.values("file")).order_by("-pk"):
        fits = len(kept) < settings.MAX_REFUSED_FILES and kept_bytes + file.size <= settings.MAX_REFUSED_BYTES
        if fits and file.sha256 not in kept:
            kept.add(file.sha256)
            kept_bytes += file.size
            continue
        StoredFile.objects.filter(pk=file.pk).update(purged_at=now)
        transaction.on_commit(partial(discard_file, file), robust=True)
