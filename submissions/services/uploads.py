"""Storing an upload: first its file, then its run. Nothing here judges it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from challenge.models import Resource, StoredFile, Task, Team, User
from challenge.refusals import Invalid
from challenge.services.files import write_file
from submissions.models import Run


@dataclass(frozen=True)
class Upload:
    """A file and what its sender says about it."""

    file_name: str
    content: IO[bytes]
    name: str = ""
    description: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    resources: Sequence[Resource] = ()
    private_resources: str = ""


def store_upload(user: User, task: Task, team: Team | None, upload: Upload, arrival: datetime) -> Run:
    """Write the upload's file to storage, and return an unsaved run for `save_new_run`."""
    size = upload.content.seek(0, os.SEEK_END)
    if size > settings.LIMITS.upload_bytes:
        limit = filesizeformat(settings.LIMITS.upload_bytes)
        raise Invalid(f"The file is larger than {limit}. Zip only the annotation files.", code="too_large")
    return Run(
        task=task,
        team=team,
        uploaded_by=user,
        file=write_file(task.challenge, StoredFile.Purpose.RUN, upload.file_name, upload.content),
        received_at=arrival,
        name=upload.name,
        description=upload.description,
        answers=upload.answers,
        private_resources=upload.private_resources,
    )


@transaction.atomic
def save_new_run(run: Run, upload: Upload) -> None:
    """Save a run from `store_upload`, with the row of its file and its declared resources."""
    run.file.save()
    run.save()
    if upload.resources:
        run.resources.set(upload.resources)
