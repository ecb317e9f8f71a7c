"""Opens the file or folder that a definition gives as a dataset's path or as an attachment."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from challenge.refusals import Invalid
from challenge.zips import add_to_zip

# Not for teams: a repository's history may hold files that were taken out of it on purpose.
REPOSITORY_FOLDERS = {".git", ".hg", ".svn"}


@contextmanager
def as_one_file(path: Path, dataset_name: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Give a dataset's file name and content, as if it had been uploaded. A folder is zipped."""
    _require_exists(path, f"datasets.{dataset_name}")
    if path.is_file():
        with path.open("rb") as content:
            yield path.name, content
        return
    with tempfile.TemporaryFile() as packed:
        _zip_folder(path, packed, f"datasets.{dataset_name}")
        yield f"{dataset_name}.zip", packed


@contextmanager
def as_attachment(path: Path, place: str) -> Iterator[IO[bytes]]:
    """Give the content of an attachment that stands at `place` in the definition. A folder is zipped."""
    _require_exists(path, place)
    if path.is_file():
        with path.open("rb") as content:
            yield content
        return
    _check_attached_folder(path, place)
    with tempfile.TemporaryFile() as packed:
        _zip_folder(path, packed, place)
        yield packed


def _require_exists(path: Path, place: str) -> None:
    if not path.exists():
        raise Invalid(f"{place}: {path} does not exist. Paths are relative to the definition file.")


def _check_attached_folder(folder: Path, place: str) -> None:
    """Refuse a folder that holds no file, or a repository's history."""
    entries = sorted(folder.rglob("*"))
    for entry in entries:
        if entry.name in REPOSITORY_FOLDERS:
            raise Invalid(f"{place}: {entry} would hand out a repository's history. Attach a copy without it.")
    if not any(entry.is_file() for entry in entries):
        raise Invalid(f"{place}: the folder {folder} holds no files. Add some, or leave it out.")


def _zip_folder(folder: Path, target: IO[bytes], place: str) -> None:
    """Zip a folder the same way every time, so that loading it again makes no new version of the dataset."""
    with zipfile.ZipFile(target, "w") as archive:
        for file in sorted(folder.rglob("*")):
            raw_name = os.fsencode(file.relative_to(folder).as_posix())
            name = raw_name.decode(errors="replace")
            if "\N{REPLACEMENT CHARACTER}" in name:
                raise Invalid(f"{place}: the name “{name}” is not UTF-8. Rename the file.")
            if file.is_file():
                add_to_zip(archive, name, file.read_bytes())
            elif file.is_symlink():
                raise Invalid(f"{place}: “{name}” links to a folder or to nothing. Copy its files here.")
