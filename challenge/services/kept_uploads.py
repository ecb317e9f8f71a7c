"""The files of a form that waits for the worker. They lie in one zip, which is the `file` of its `DatasetJob`."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from challenge.models import DatasetJob


class KeptUpload(NamedTuple):
    """A file, with the form field that it was chosen in."""

    field: str
    name: str
    content: IO[bytes]


def pack_uploads(uploads: Sequence[KeptUpload], packed: IO[bytes]) -> list[tuple[str, str]]:
    """Write the uploads to `packed` as a zip. Return their fields and names, for the job's argument `uploads`."""
    with zipfile.ZipFile(packed, "w") as archive:
        for number, upload in enumerate(uploads):
            upload.content.seek(0)
            with archive.open(str(number), "w", force_zip64=True) as member:
                shutil.copyfileobj(upload.content, member)
    return [(upload.field, upload.name) for upload in uploads]


def unpack_uploads(job: DatasetJob) -> Iterator[KeptUpload]:
    """Yield the uploads that the job has kept, each in a temporary file that the caller closes."""
    if job.file is None:
        return
    with job.file.open() as packed, zipfile.ZipFile(packed) as archive:
        for number, (field, name) in enumerate(job.arguments["uploads"]):
            content = tempfile.TemporaryFile()  # noqa: SIM115
            with archive.open(str(number)) as member:
                shutil.copyfileobj(member, content)
            content.seek(0)
            yield KeptUpload(field, name, content)
