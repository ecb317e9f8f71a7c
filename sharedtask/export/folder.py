"""The folder that an export goes to. It may hold an earlier export, which is replaced, and other files, which stay."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from challenge.refusals import Conflict
from scoring.wording import listing

#: Lists what the export wrote: `{"challenge": SLUG, "files": [[PATH, SHA-256], ...]}`.
MANIFEST = ".sharedtask-export.json"
#: Holds the new export until it is whole.
STAGING = ".sharedtask-export-unfinished"

#: Each file's path inside the folder, with its SHA-256.
Files = set[tuple[str, str]]


@contextmanager
def replacing_export(folder: Path, slug: str) -> Iterator[Path]:
    """Give the block an empty folder, and then move what it wrote into `folder`, in place of any earlier export.

    If the block fails, as on a full disk, `folder` stays as it was.
    """
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / STAGING
    with _locked(folder):
        try:
            shutil.rmtree(staging, ignore_errors=True)  # An export that was killed leaves it.
            _earlier_files(folder, slug)  # Refuses before the long work, if it will.
            staging.mkdir()
            yield staging
            _move_into_place(staging, folder, slug)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            if is_new and not any(folder.iterdir()):
                folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict("busy", f"Another export is writing to {folder}. Wait for it to end.") from None
        yield
    finally:
        os.close(descriptor)


def _earlier_files(folder: Path, slug: str) -> Files:
    """Return the files of an earlier export that are still there. Refuse if one was edited since."""
    listed = _read_manifest(folder, slug)
    present = set()
    for path in {path for path, _ in listed}:
        if _is_really_inside(folder, path) and (folder / path).is_file():
            present.add((path, _sha256(folder / path)))
    edited = sorted(path for path, _ in present - listed)
    if edited:
        cause = f"These files in {folder} were changed after the last export: {listing(edited)}."
        raise Conflict("edited", f"{cause} Move them away, or choose another folder.")
    return present


def _read_manifest(folder: Path, slug: str) -> Files:
    manifest_path = folder / MANIFEST
    if not manifest_path.exists():
        return set()
    try:
        manifest = json.loads(manifest_path.read_bytes())
        exported_slug = manifest["challenge"]
        files = {(str(path), str(sha256)) for path, sha256 in manifest["files"]}
    except (ValueError, KeyError, TypeError):
        cause = f"{manifest_path} is damaged, so the earlier export's files are not known."
        raise Conflict("damaged", f"{cause} Empty the folder, or choose another.") from None
    if exported_slug != slug:
        raise Conflict("taken", f"{folder} holds the export of “{exported_slug}”. Choose another folder.")
    return files


def _is_really_inside(folder: Path, path: str) -> bool:
    """Whether the path leads to a place inside the folder, and through no symbolic link."""
    inside = folder.resolve() / path
    return inside.resolve() == inside and inside.is_relative_to(folder.resolve())


def _move_into_place(staging: Path, folder: Path, slug: str) -> None:
    earlier = _earlier_files(folder, slug)
    new = {(path.relative_to(staging).as_posix(), _sha256(path)) for path in staging.rglob("*") if path.is_file()}
    earlier_paths = {path for path, _ in earlier}
    new_paths = {path for path, _ in new}
    in_the_way = sorted(path for path in new_paths - earlier_paths if not _is_free(folder, path))
    if in_the_way:
        cause = f"{folder} has files that no export wrote, where these would go: {listing(in_the_way)}."
        raise Conflict("in_the_way", f"{cause} Move them away, or choose another folder.")

    # Both are listed while files move, so that the next export can clear up after one that is killed here.
    _write_manifest(staging, folder, slug, earlier | new)
    for path in earlier_paths - new_paths:
        _delete(folder, path)
    for path in new_paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (staging / path).replace(folder / path)
    _write_manifest(staging, folder, slug, new)


def _is_free(folder: Path, path: str) -> bool:
    """Whether a file can be put there without overwriting or passing through anything but folders."""
    if not _is_really_inside(folder, path) or (folder / path).exists():
        return False
    return not any((folder / parent).is_file() for parent in Path(path).parents)


def _delete(folder: Path, path: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    (folder / path).unlink()
    with suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (folder / parent).rmdir()


def _write_manifest(staging: Path, folder: Path, slug: str, files: Files) -> None:
    draft = staging / MANIFEST
    draft.write_text(json.dumps({"challenge": slug, "files": sorted(files)}), encoding="utf-8")
    draft.replace(folder / MANIFEST)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
