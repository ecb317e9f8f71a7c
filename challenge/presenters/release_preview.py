"""What a release holds and leaves out, for its page in the admin."""

import zipfile
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings

import scoring
from challenge.models import Release, StoredFile
from challenge.policy.releases import can_be_built
from challenge.services.datasets import opened
from challenge.services.packages import package_of


class ZipEntry(NamedTuple):
    """A file in the zip. `note` says how it differs from the dataset's own file, if it does."""

    path: str
    size: int
    note: str


class Excerpt(NamedTuple):
    """The first lines of a dataset's first file of one kind."""

    dataset: str
    kind: str
    path: str
    lines: str


class LeftOut(NamedTuple):
    """The files that stay on the server for one reason."""

    reason: str
    paths: list[str]


@dataclass
class ReleasePreview:
    """A release as it would go out now. Without a `file`, its zip cannot be built."""

    file: StoredFile | None = None
    entries: list[ZipEntry] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def release_preview(release: Release) -> ReleasePreview:
    """Describe the release. Its files are listed from the very zip that teams get."""
    preview = ReleasePreview()
    notes = {}
    paths_by_reason: dict[str, list[str]] = {}
    with opened(release.versions) as sources:
        for dataset, source in sources.items():
            listing = scoring.list_release(source, release.files, settings.LIMITS)
            for file in listing.files:
                path = f"{dataset}/{file.path}"
                notes[path] = file.note
                if file.first_lines:
                    preview.excerpts.append(Excerpt(dataset, file.kind, path, file.first_lines))
            for left_out in listing.left_out:
                paths_by_reason.setdefault(left_out.reason, []).append(f"{dataset}/{left_out.path}")
    preview.left_out = [LeftOut(reason, paths) for reason, paths in paths_by_reason.items()]

    if can_be_built(release):
        preview.file = package_of(release).file
        with preview.file.open() as content, zipfile.ZipFile(content) as archive:
            for member in archive.infolist():
                preview.entries.append(ZipEntry(member.filename, member.file_size, notes.get(member.filename, "")))
    return preview
