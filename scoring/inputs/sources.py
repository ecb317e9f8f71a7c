"""Where the gold, the texts or a run come from: a folder, an archive or a single file."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import attrgetter
from typing import IO, NamedTuple

from scoring.inputs.declarations import Declaration
from scoring.inputs.files import (
    WORKBOOK,
    SourceFile,
    check_file_count,
    check_unpacked_size,
    office_file_error,
    safe_path,
    unreadable_error,
    warn_of_link,
)
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector


class NamedFile(NamedTuple):
    """An open, seekable binary file, such as an upload. It is read from its start and left open."""

    name: str
    file: IO[bytes]


class Declared(NamedTuple):
    """A dataset's source with its declaration. It may stand wherever that source may."""

    source: str | os.PathLike[str] | NamedFile
    declaration: Declaration


Source = str | os.PathLike[str] | NamedFile | Declared

_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)

# What operating systems and editors leave among people's files.
_JUNK_PREFIXES = ("._", "~$", ".~lock")
_JUNK_NAMES = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git"}


def declaration_of(source: Source) -> Declaration:
    """Return a source's declaration, which is empty if it has none."""
    return source.declaration if isinstance(source, Declared) else Declaration()


def source_name(source: Source) -> str:
    """Return the name of a source's file or folder, without the path to it."""
    if isinstance(source, Declared):
        source = source.source
    path = source.name if isinstance(source, NamedFile) else os.path.abspath(source)
    return safe_path(path).rpartition("/")[2]


@contextmanager
def open_source(
    source: Source, limits: Limits, problems: ProblemCollector, extensions: Collection[str]
) -> Iterator[list[SourceFile]]:
    """Give the files of a source, without junk, in the order that is quickest to read. Raises FatalProblem.

    They can be read until the block ends. In a folder only files with one of `extensions` count against the size
    limit, since no other is ever read.
    """
    name = source_name(source)
    if isinstance(source, Declared):
        source = source.source
    with ExitStack() as stack:
        try:
            if isinstance(source, NamedFile):
                files = _list_file(name, source.file, limits, problems)
            elif os.path.isdir(source):
                files = _list_folder(name, os.fspath(source), limits, problems)
                size = sum(file.size for file in files if file.extension in extensions)
                check_unpacked_size(name, size, limits)
            elif os.path.isfile(source):
                opened = stack.enter_context(open(source, "rb"))
                files = _list_file(name, opened, limits, problems)
            else:
                raise FatalProblem(name, "not-found", "There is no such file or folder. Check the path.")
        except OSError as error:
            raise unreadable_error(name, error) from error
        if WORKBOOK not in extensions and len(files) == 1 and files[0].extension == WORKBOOK and files[0].path == name:
            raise office_file_error(name)
        yield [file for file in files if file.path and not _is_junk(file.path)]


def _list_file(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    # zipfile and tarfile are slow to import, and a folder needs neither.
    from scoring.inputs.archives import list_file

    return list_file(name, file, limits, problems)


def _list_folder(name: str, root: str, limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    """Return the files in a folder and its subfolders, sorted by path. Links are not followed."""
    files = []
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as children:
            for child in children:
                path = safe_path(prefix + child.name)
                if child.is_symlink():
                    warn_of_link(path, problems)
                elif child.is_dir() and not _is_junk(path):
                    pending.append((child.path, path + "/"))
                elif child.is_file():
                    size = child.stat().st_size
                    files.append(SourceFile(path, size, partial(_read_path, child.path, size)))
                    check_file_count(name, len(files), limits)
    return sorted(files, key=attrgetter("path"))


def _read_path(path: str, size: int) -> bytes:
    """Return the first `size` bytes of a file. With thousands of small files, open() costs more than the reading."""
    descriptor = os.open(path, _READ_BYTES)
    try:
        data = os.read(descriptor, size)
        while len(data) < size:
            more = os.read(descriptor, size - len(data))
            if not more:
                break
            data += more
        return data
    finally:
        os.close(descriptor)


def _is_junk(path: str) -> bool:
    parts = path.lower().split("/")
    if parts[-1].startswith(_JUNK_PREFIXES):
        return True
    return not _JUNK_NAMES.isdisjoint(parts)
