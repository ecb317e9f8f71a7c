"""Chooses the files of a dataset that a release carries, and takes the answers out of those that must not show them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from scoring.inputs.datasets.recognition import TEXT, InstalledFormats, OneFile
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import kind_of
from scoring.inputs.sources import Source, open_source
from scoring.limits import Limits
from scoring.problems import FatalProblem, InputError, ProblemCollector
from scoring.text import fold, tidy


def release_files(source: Source, kinds: Collection[str], limits: Limits | None = None) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file in a release of those kinds. Raises InputError if the source is unreadable.

    The kind "txt" never holds an answer: a file that has both is given without them, unless its own kind is asked for.
    """
    formats = InstalledFormats()
    try:
        with open_source(source, (limits or Limits()).for_dataset(), ProblemCollector(), formats.extensions) as entries:
            tables = formats.tables(entries)
            notes = {entry for entry in entries if formats.is_note(entry, tables)}
            chosen = [entry for entry in entries if _is_released(entry, kinds, formats, notes, tables.get(entry))]
            for path, entry in _released_paths(chosen, notes):
                table = tables.get(entry)
                if table and not (table.has_answers and table.format.run_kind in kinds):
                    yield path, table.format.without_answers(tidy(entry.text())).encode()
                else:
                    yield path, entry.read()
    except FatalProblem as fatal:
        raise InputError([fatal.problem]) from fatal


def _is_released(
    entry: SourceFile,
    kinds: Collection[str],
    formats: InstalledFormats,
    notes: Collection[SourceFile],
    table: OneFile | None,
) -> bool:
    if table:
        return TEXT in kinds or (table.has_answers and table.format.run_kind in kinds)
    return (
        entry.name.lower() in formats.scheme_files
        or (TEXT in kinds and entry in notes)
        or kind_of(entry, formats.standoff) in formats.standoff.keys() & kinds
    )


def _released_paths(chosen: Sequence[SourceFile], notes: Collection[SourceFile]) -> list[tuple[str, SourceFile]]:
    """Sorted, and with folders only where names need them: a folder for each class would give the labels away."""
    namesakes = len({fold(note.stem) for note in notes}) < len(notes)
    uses = Counter(fold(entry.name) for entry in chosen)
    paths = [(entry.path if namesakes or uses[fold(entry.name)] > 1 else entry.name, entry) for entry in chosen]
    return sorted(paths, key=lambda named: named[0])
