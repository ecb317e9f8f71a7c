"""A judge's private folder, which holds the gold and one run at a time, and is removed when the judge ends."""

import errno
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from scoring.inputs.files import WORKBOOK
from scoring.inputs.sources import Source, open_source
from scoring.inputs.unread_files import without_wrapping_folders
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from sharedtask.client.judge.scores import NotScored

PREFIX = "sharedtask-judge-"
LOCK = "in-use"


@contextmanager
def private_folder() -> Iterator[Path]:
    """Give a new folder that only this user can read. First remove those of judges that were killed outright."""
    _remove_abandoned()
    folder = Path(tempfile.mkdtemp(prefix=PREFIX))
    try:
        with (folder / "starting").open("wb") as lock:
            if _try_to_lock(lock):
                (folder / "starting").rename(folder / LOCK)
            yield folder
    finally:
        remove(folder)


def _remove_abandoned() -> None:
    for path in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError), path.open("rb") as lock:
            if not path.parent.is_symlink() and _try_to_lock(lock):
                remove(path.parent)


def _try_to_lock(file: IO[bytes]) -> bool:
    """Take a lock that ends with this process, and return whether that worked. Windows has no such lock."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def remove(folder: Path) -> None:
    """Remove a folder if it is there, even if a script has made parts of it read-only."""
    if not folder.exists():
        return
    for parent, children, _files in os.walk(folder):
        for child in children:
            path = Path(parent, child)
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)


def unpack(source: Source, target: Path, limits: Limits, keep: Collection[str] | None = None) -> list[str]:
    """Write a source's files under `target`, and return a warning for each link that is left out.

    With `keep`, a folder that only wraps all the files is left out, unless one of these paths starts with it.
    """
    problems = ProblemCollector()
    target.mkdir(parents=True)
    try:
        with open_source(source, limits, problems, [WORKBOOK]) as files:
            paths = [file.path for file in files]
            if keep is not None:
                paths = without_wrapping_folders(paths, keep)
            for file, path in zip(files, paths, strict=True):
                _write(target, path, file.read())
    except FatalProblem as fatal:
        raise NotScored(f"It cannot be unpacked. {fatal.problem}") from None
    return [str(problem) for problem in problems.as_list()]


def _write(target: Path, path: str, content: bytes) -> None:
    file = target / path
    try:
        if not file.resolve().is_relative_to(target.resolve()):
            raise NotScored(f"It cannot be unpacked: {path} leads out of its folder.")
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as written:
            written.write(content)
    except (FileExistsError, NotADirectoryError):
        raise NotScored(f"It cannot be unpacked: two of its files or folders have the path of {path}.") from None
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise NotScored("It cannot be unpacked: one of its paths is too long.") from None
