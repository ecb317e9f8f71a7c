"""Where the gold, the texts or a run come from: a folder, an archive or a single file."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, NamedTuple

from scoring.inputs.files import SourceFile, check_count, check_size, safe_path, skip_link, unreadable
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector


class NamedFile(NamedTuple):
    """An open, seekable binary file, such as an upload. It is read from its start and left open."""

    name: str
    file: IO[bytes]


Source = str | os.PathLike[str] | NamedFile

_JUNK_NAMES = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git"}


def source_name(source: Source) -> str:
    path = source.name if isinstance(source, NamedFile) else os.path.abspath(source)
    return safe_path(path).rpartition("/")[2]


@contextmanager
def open_source(
    source: Source, limits: Limits, problems: ProblemCollector, extensions: Collection[str]
) -> Iterator[list[SourceFile]]:
    """The files of a source without the litter of operating systems, in the order that is quickest to read.

    In a folder only files with one of `extensions` count against the size limit, since no other is ever read.
    """
    name = source_name(source)
    with ExitStack() as stack:
        try:
            if isinstance(source, NamedFile):
                entries = _list_file(name, source.file, limits, problems)
            elif os.path.isdir(source):
                entries = _list_folder(name, os.fspath(source), limits, problems)
                check_size(name, sum(entry.size for entry in entries if entry.extension in extensions), limits)
            elif os.path.isfile(source):
                entries = _list_file(name, stack.enter_context(open(source, "rb")), limits, problems)
            else:
                raise FatalProblem(name, "not-found", "There is no such file or folder. Check the path.")
        except OSError as error:
            raise unreadable(name, error) from error
        yield [entry for entry in entries if entry.path and not _is_junk(entry.path)]


def _list_file(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    # zipfile and tarfile are slow to import, and a folder needs neither.
    from scoring.inputs.archives import list_file

    return list_file(name, file, limits, problems)


def _list_folder(name: str, root: str, limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    entries = []
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as children:
            for child in children:
                path = safe_path(prefix + child.name)
                if child.is_symlink():
                    skip_link(path, problems)
                elif child.is_dir() and not _is_junk(path):
                    pending.append((child.path, path + "/"))
                elif child.is_file():
                    size = child.stat().st_size
                    entries.append(SourceFile(path, size, partial(_read_path, child.path, size)))
                    check_count(name, len(entries), limits)
    return sorted(entries, key=lambda entry: entry.path)


def _read_path(path: str, size: int) -> bytes:
    # With thousands of small files, open() costs more than the reading.
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, size)
        while len(data) < size and (more := os.read(descriptor, size - len(data))):
            data += more
        return data
    finally:
        os.close(descriptor)


def _is_junk(path: str) -> bool:
    parts = path.lower().split("/")
    return parts[-1].startswith(("._", "~$", ".~lock")) or not _JUNK_NAMES.isdisjoint(parts)
