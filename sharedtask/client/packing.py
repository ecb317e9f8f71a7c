"""Turns a run's folder or file into the bytes that `sharedtask submit` sends."""

import shutil
import zipfile
from pathlib import Path
from typing import IO

from scoring import Limits, UsageError
from scoring.cli.terminal import show_problems
from scoring.inputs.sources import open_source, source_name
from scoring.problems import FatalProblem, ProblemCollector
from scoring.wording import size_in_words

# What a zip records of each member: the system that made it, and its Unix file mode.
UNIX = 3
READABLE_FILE = 0o100644


def pack(path: Path, target: IO[bytes]) -> str:
    """Write the run to `target` and return its file name. A file is copied, so that every try sends the same bytes."""
    if path.is_dir():
        _zip_folder(path, target)
    elif path.is_file():
        with path.open("rb") as source:
            shutil.copyfileobj(source, target)
    else:
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    target.flush()
    if path.is_dir():
        return source_name(path) + ".zip"
    return source_name(path)


def _zip_folder(folder: Path, target: IO[bytes]) -> None:
    """Zip a folder's visible files.

    Only names and contents go in, so the same files give the same zip, which the site knows as a repeat.
    """
    problems = ProblemCollector()
    try:
        with open_source(folder, Limits(), problems, ()) as entries, zipfile.ZipFile(target, "w") as archive:
            # Hidden files are never part of a run, and may hold secrets.
            visible = [entry for entry in entries if not _is_hidden(entry.path)]
            show_problems(problems.as_list())
            if not visible:
                raise UsageError(f"The folder {folder} holds no files to send. Check the path.")
            size = sum(entry.size for entry in visible)
            if size > Limits().unpacked_bytes:
                cure = "Name a folder with only the run's files, or zip them yourself."
                raise UsageError(f"The folder {folder} holds {size_in_words(size)}, too much for a run. {cure}")
            for entry in visible:
                member = zipfile.ZipInfo(entry.path)
                member.create_system = UNIX
                member.external_attr = READABLE_FILE << 16
                archive.writestr(member, entry.read(), zipfile.ZIP_DEFLATED)
    except FatalProblem as refusal:
        raise UsageError(str(refusal.problem)) from None


def _is_hidden(path: str) -> bool:
    return any(name.startswith(".") for name in path.split("/"))
