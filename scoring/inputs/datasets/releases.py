"""Chooses the files of a dataset that a release carries, and takes the answers out of those that must not show them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from scoring.inputs.datasets.recognition import TEXT, InstalledFormats, MultiDocumentFile
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import kind_of
from scoring.inputs.sources import Source, open_source
from scoring.limits import Limits
from scoring.problems import FatalProblem, InputError, ProblemCollector
from scoring.text import fold, tidy


def release_files(source: Source, kinds: Collection[str], limits: Limits | None = None) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each file in a release of those kinds. Raises InputError on a bad source.

    The kind "txt" never holds an answer: a file that has both is given without them, unless its own kind is asked for.
    """
    limits = (limits or Limits()).for_dataset()
    formats = InstalledFormats()
    try:
        with open_source(source, limits, ProblemCollector(), formats.extensions) as files:
            yield from _release(files, kinds, formats)
    except FatalProblem as fatal:
        raise InputError([fatal.problem]) from fatal


def _release(
    files: Sequence[SourceFile], kinds: Collection[str], formats: InstalledFormats
) -> Iterator[tuple[str, bytes]]:
    multi_document_files = formats.find_multi_document_files(files)
    notes = {file for file in files if formats.is_note(file, multi_document_files)}
    chosen = [file for file in files if _is_released(file, kinds, formats, notes, multi_document_files.get(file))]
    for path, file in _released_paths(chosen, notes):
        recognized = multi_document_files.get(file)
        if recognized is None or _answers_are_released(recognized, kinds):
            yield path, file.read()
        else:
            without_answers = recognized.format.without_answers(tidy(file.text()))
            yield path, without_answers.encode()


def _answers_are_released(recognized: MultiDocumentFile, kinds: Collection[str]) -> bool:
    return recognized.has_answers and recognized.format.run_kind in kinds


def _is_released(
    file: SourceFile,
    kinds: Collection[str],
    formats: InstalledFormats,
    notes: Collection[SourceFile],
    recognized: MultiDocumentFile | None,
) -> bool:
    """Whether a release of these kinds carries this file, whole or without its answers."""
    if recognized:
        return TEXT in kinds or _answers_are_released(recognized, kinds)
    if file.name.lower() in formats.scheme_files:
        return True
    if file in notes and TEXT in kinds:
        return True
    kind = kind_of(file, formats.standoff)
    return kind in formats.standoff and kind in kinds


def _released_paths(chosen: Sequence[SourceFile], notes: Collection[SourceFile]) -> list[tuple[str, SourceFile]]:
    """Return each file with its path in the release, sorted by that path.

    Folders are kept only where names need them, since a folder for each class would give the labels away.
    """
    note_stems = {fold(note.stem) for note in notes}
    notes_share_names = len(note_stems) < len(notes)
    uses_of_name = Counter(fold(file.name) for file in chosen)
    paths = []
    for file in chosen:
        if notes_share_names or uses_of_name[fold(file.name)] > 1:
            paths.append((file.path, file))
        else:
            paths.append((file.name, file))
    return sorted(paths, key=lambda path_and_file: path_and_file[0])
