"""The files of a release, and a listing of what it holds and what it leaves out."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from scoring.inputs.datasets.contents import Contents, Member
from scoring.inputs.datasets.declared import take_inventory
from scoring.inputs.datasets.inventory import Inventory
from scoring.inputs.datasets.recognition import TEXT, InstalledFormats
from scoring.inputs.files import SourceFile
from scoring.inputs.sources import Source, declaration_of, open_source
from scoring.limits import Limits
from scoring.problems import FatalProblem, InputError, Problem, ProblemCollector, has_errors
from scoring.reading import Reading
from scoring.text import decode, tidy

_SHOWN_LINES = 5
_SHOWN_BYTES = 2000


class ReleasedFile(NamedTuple):
    """A file of a release. `note` says how it differs from the dataset's. The first of each sort has `first_lines`."""

    path: str
    kind: str
    size: int
    note: str
    first_lines: str


class LeftOutFile(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True)
class ReleaseListing:
    """What `list_release` found. With an error there is no release, and no file is listed in it."""

    files: list[ReleasedFile]
    left_out: list[LeftOutFile]
    problems: list[Problem]

    @property
    def ok(self) -> bool:
        return not has_errors(self.problems)


def release_files(source: Source, kinds: Collection[str], limits: Limits | None = None) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file in a release of those kinds. Raises InputError on a bad source.

    The kind "txt" never holds an answer: a file that has both is given without them, unless they are asked for.
    A release of "txt" that would hold no text is refused.
    """
    problems = ProblemCollector()
    try:
        with _open_release(source, kinds, limits, problems) as (_inventory, members):
            problems.raise_errors()
            for path, member in members:
                yield path, member.read()
    except FatalProblem as fatal:
        raise InputError([fatal.problem]) from fatal


def list_release(source: Source, kinds: Collection[str], limits: Limits | None = None) -> ReleaseListing:
    """Return what `release_files` gives, and why each other file is left out. It never raises on bad input."""
    problems = ProblemCollector()
    files: list[ReleasedFile] = []
    left_out = []
    try:
        with _open_release(source, kinds, limits, problems) as (inventory, members):
            if not problems.errors:
                files = _list_members(members)
                left_out = _list_left_out(inventory, members, kinds)
    except FatalProblem as fatal:
        problems.add(fatal.problem)
    return ReleaseListing(files, left_out, problems.as_list())


@contextmanager
def _open_release(
    source: Source, kinds: Collection[str], limits: Limits | None, problems: ProblemCollector
) -> Iterator[tuple[Inventory, list[tuple[str, Member]]]]:
    limits = (limits or Limits()).for_dataset()
    declaration = declaration_of(source)
    formats = InstalledFormats(declaration.formats)
    reading = Reading(problems, limits, allowed={})
    with open_source(source, limits, problems, formats.extensions) as files:
        inventory = take_inventory(files, declaration, formats, reading)
        members = [] if problems.errors else Contents(inventory, kinds, reading).by_path()
        yield inventory, members


def _list_members(members: list[tuple[str, Member]]) -> list[ReleasedFile]:
    files = []
    shown = set()
    for path, member in members:
        content = member.read()
        sort = (member.kind, member.sources[0].extension)
        first_lines = ""
        if content and sort not in shown:
            shown.add(sort)
            first_lines = _first_lines(content)
        files.append(ReleasedFile(path, member.kind, len(content), member.note, first_lines))
    return files


def _first_lines(content: bytes) -> str:
    """Return the start of a file, or "" if it is no text."""
    text = decode(content)[:_SHOWN_BYTES]
    if "\0" in text or text.startswith("%PDF"):
        return ""
    return "\n".join(tidy(text).split("\n")[:_SHOWN_LINES]).rstrip()


def _list_left_out(
    inventory: Inventory, members: list[tuple[str, Member]], kinds: Collection[str]
) -> list[LeftOutFile]:
    used: set[SourceFile] = set()
    for _path, member in members:
        used.update(member.sources)
    answers = inventory.answer_files()
    left_out = []
    for file in sorted(inventory.files, key=lambda file: file.path):
        if file in used:
            continue
        if file in inventory.left_out:
            reason = inventory.left_out[file]
        elif file in answers:
            reason = "It holds answers that this release does not carry."
        elif TEXT in kinds:
            reason = "It has none of the columns that this release carries."
        else:
            reason = f"It is an input, and this release does not carry the kind {TEXT}."
        left_out.append(LeftOutFile(file.path, reason))
    return left_out
