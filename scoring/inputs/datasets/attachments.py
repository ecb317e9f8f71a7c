"""Looks for a task's answers in the files that are attached to a release."""

import hashlib
import io
from collections.abc import Iterator, Mapping
from typing import Any

from scoring.formats import get_format
from scoring.inputs.corpus import Corpus, Datasets, sources_by_name
from scoring.inputs.datasets.declared import take_inventory
from scoring.inputs.datasets.recognition import InstalledFormats
from scoring.inputs.files import ARCHIVE_EXTENSIONS, WORKBOOK, SourceFile
from scoring.inputs.layouts import kind_of
from scoring.inputs.loading import layout_of
from scoring.inputs.sources import NamedFile, Source, declaration_of, open_source
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector
from scoring.reading import Reading
from scoring.text import decode, text_identity
from scoring.wording import listing, pluralize

_DEEPEST_ARCHIVE = 3
# These are not looked into, but they are not meant as archives of files either.
_OPAQUE_KINDS = ("office-file",)
# Answers are saved under these extensions too, and a team could rename the file.
_DATA_EXTENSIONS = ("", "bak", "dat", "data", "gold", "hyp", "key", "old", "orig", "out", "pred", "ref", "tab")


def attachment_problems(
    format_name: str,
    datasets: Datasets,
    attachment: Source,
    options: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
) -> list[Problem]:
    """Return an error for each file of an attachment that would score as a run, or is an answer file of the task.

    An archive that cannot be looked into is an error too. Raises InputError if the datasets have no readable texts.
    """
    limits = limits or Limits()
    corpus = Corpus(get_format(format_name, options), datasets, limits, with_gold=False)
    extensions = layout_of(corpus.format).run_extensions
    problems = ProblemCollector()
    try:
        answer_files = _answer_files(datasets, limits.for_dataset())
        for path, file in _walk(attachment, "", limits.for_dataset(), problems):
            original = answer_files.get(_fingerprint(file))
            if original:
                problems.error(
                    path, "answer-file", f"This is the answer file {original}. Remove it from the attachment."
                )
            elif kind_of(file, extensions) in extensions or file.extension in _DATA_EXTENSIONS:
                _try_as_run(path, file, corpus, limits, problems)
    except FatalProblem as fatal:
        problems.add(fatal.problem)
    return [problem for problem in problems.as_list() if problem.severity == "error"]


def _walk(
    source: Source, prefix: str, limits: Limits, problems: ProblemCollector, depth: int = 0
) -> Iterator[tuple[str, SourceFile]]:
    """Yield each file of a source with its path, and those of the archives in it."""
    try:
        with open_source(source, limits, problems, extensions=[WORKBOOK]) as files:
            for file in files:
                path = prefix + file.path
                if file.extension not in ARCHIVE_EXTENSIONS:
                    yield path, file
                elif depth < _DEEPEST_ARCHIVE:
                    inner = NamedFile(file.name, io.BytesIO(file.read()))
                    yield from _walk(inner, f"{path}/", limits, problems, depth + 1)
                else:
                    problems.error(
                        path, "nested-archive", "This archive is too deep inside others to be checked. Unpack it."
                    )
    except FatalProblem as fatal:
        if fatal.problem.kind not in _OPAQUE_KINDS:
            raise


def _fingerprint(file: SourceFile) -> str:
    """Return what two files share if they differ only in how they were saved; "" for a blank one."""
    content = file.read()
    if content.startswith(b"PK"):
        return hashlib.sha256(content).hexdigest()
    return text_identity(decode(content))


def _answer_files(datasets: Datasets, limits: Limits) -> dict[str, str]:
    """Return the path of each file of the datasets that holds answers, by its fingerprint."""
    paths = {}
    for source in sources_by_name(datasets).values():
        declaration = declaration_of(source)
        formats = InstalledFormats(declaration.formats)
        reading = Reading(ProblemCollector(), limits, allowed={})
        with open_source(source, limits, reading.problems, formats.extensions) as files:
            for file in take_inventory(files, declaration, formats, reading).answer_files():
                paths[_fingerprint(file)] = file.path
    paths.pop("", None)
    return paths


def _try_as_run(path: str, file: SourceFile, corpus: Corpus, limits: Limits, problems: ProblemCollector) -> None:
    """Report a file that gives any document an answer. Faults in it do not matter: a team could mend them."""
    groups = corpus.groups_answered_by(file)
    answered = []
    for group in groups:
        reading = Reading(ProblemCollector(), limits, allowed={})
        try:
            answers = corpus.read_answers(group, file, limits, reading)
        except FatalProblem:
            continue
        answered += [name or group.name for name, annotations in answers.items() if annotations]
    if answered:
        documents = f"{pluralize(len(answered), 'document')}: {listing(answered, 5)}"
        cure = "Remove it, or let an example use ids that are not the task's."
        problems.error(path, "scores-as-run", f"This would score as a run, with answers for {documents}. {cure}")
