"""A task's documents, and the one way that a run is read against them, for checking and scoring alike."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from scoring.format import Annotation, Format
from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile
from scoring.inputs.layouts import layout_of
from scoring.inputs.names import DocumentGroup, GroupIndex, Pairing, name_groups
from scoring.inputs.sources import Source, open_source, source_name
from scoring.inputs.summaries import summarize_files
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector, UsageError
from scoring.progress import Progress
from scoring.reading import Reading, Vocabulary
from scoring.text import tidy
from scoring.wording import listing, pluralize

#: One source, or several by the names of their datasets.
Datasets = Source | Mapping[str, Source]


@dataclass(slots=True, eq=False)
class Document:
    """One text, with its gold annotations if those were loaded. `name` is unique in the task."""

    name: str
    dataset: str
    text: str
    gold: Sequence[Annotation] = ()


#: Annotations by their document's group and its name within that group.
_GoldAnnotations = dict[tuple[DocumentGroup, str], Sequence[Annotation]]


class _OpenDataset(NamedTuple):
    """A dataset while it is being loaded: all its files, and its groups with the files of their texts."""

    source: Source
    files: list[SourceFile]
    groups: dict[DocumentGroup, SourceFile]


class Corpus:
    """The documents of a task's datasets: their texts, and their gold only if that is asked for.

    Loading raises InputError on any error, and leaves the warnings in `problems`. Nothing changes afterwards, so
    threads may share a corpus.
    """

    def __init__(self, format: Format, datasets: Datasets, limits: Limits, *, with_gold: bool) -> None:
        sources = datasets if isinstance(datasets, Mapping) else {"": datasets}
        self.format = format
        self._layout = layout_of(format)
        self._gold_labels: Vocabulary = {}
        self.groups: list[DocumentGroup] = []
        if not sources:
            raise UsageError("No dataset was given.")

        problems = ProblemCollector()
        gold: _GoldAnnotations = {}
        try:
            gold = self._load(sources, limits.for_dataset(), problems, with_gold)
        except FatalProblem as fatal:
            problems.add(fatal.problem)
        problems.raise_errors()
        self.problems = problems.as_list()

        self._index = GroupIndex(self.groups)
        self._documents: dict[tuple[DocumentGroup, str], Document] = {}
        for group in self.groups:
            for local_name, text in group.texts.items():
                name = self._layout.document_name(group, local_name, is_only_group=len(self.groups) == 1)
                annotations = gold.get((group, local_name), ())
                self._documents[group, local_name] = Document(name, group.dataset, text, annotations)
        self.documents = list(self._documents.values())

    def _load(
        self, sources: Mapping[str, Source], limits: Limits, problems: ProblemCollector, with_gold: bool
    ) -> _GoldAnnotations:
        """Fill `groups` with the texts of every dataset, then read and return the gold if it is wanted."""
        layout = self._layout
        with ExitStack() as stack:
            reading = Reading(problems, limits, allowed={})
            datasets = []
            for name, source in sources.items():
                files = stack.enter_context(open_source(source, limits, problems, layout.dataset_extensions))
                read_scheme_files(self.format, files, reading)
                groups = layout.find_groups(name, files, reading)
                if not any(group.texts for group in groups):
                    message = f"There are no documents here: expected {layout.input_description}."
                    raise FatalProblem(source_name(source), "no-documents", f"{message} {summarize_files(files)}")
                self.groups += groups
                datasets.append(_OpenDataset(source, files, groups))
            name_groups(self.groups)
            if not with_gold or problems.errors:
                return {}
            gold_files: dict[DocumentGroup, SourceFile] = {}
            for dataset in datasets:
                gold_files.update(self._find_gold_files(dataset, problems))
            return self._read_gold(gold_files, limits, problems)

    def _find_gold_files(self, dataset: _OpenDataset, problems: ProblemCollector) -> dict[DocumentGroup, SourceFile]:
        """Return each group's gold file, and report the groups that have none."""
        kind = self._layout.extension
        gold_files = self._layout.pair_gold(dataset.groups, dataset.files, problems)
        without_gold = [group.name for group in dataset.groups if group not in gold_files]
        if not gold_files:
            message = f"There is no gold here: {self.format.name} needs .{kind} files with answers."
            problems.error(source_name(dataset.source), "no-gold", f"{message} {summarize_files(dataset.files)}")
        elif without_gold:
            documents = pluralize(len(without_gold), "document")
            message = (
                f"The gold has no .{kind} file for {documents}: {listing(without_gold)}. "
                "Every prediction there is wrong; if that is meant, add empty files."
            )
            problems.warning(source_name(dataset.source), "missing-gold", message)
        return gold_files

    def _read_gold(
        self, gold_files: dict[DocumentGroup, SourceFile], limits: Limits, problems: ProblemCollector
    ) -> _GoldAnnotations:
        reading = Reading(problems, limits, self.format.vocabulary)
        gold = {}
        for group, file in gold_files.items():
            reading.file = file.path
            content = self._layout.read_content(file, limits)
            self._layout.fit_texts(group, content)
            for local_name, annotations in self.format.read_file(content, group.texts, reading).items():
                reading.check_size(len(annotations))
                gold[group, local_name] = annotations
        reading.finish()
        if not problems.errors and not any(gold.values()):
            message = f"The gold holds nothing that {self.format.name} scores, so every run gets 0. Check the format."
            problems.warning(None, "no-annotations", message)
        self._gold_labels = reading.vocabulary()
        return gold

    def expected_files(self) -> list[str]:
        """Return the path of each file that a complete run has."""
        return [f"{group.name}.{self._layout.extension}" for group in self.groups]

    def read_run(
        self, run: Source, limits: Limits, problems: ProblemCollector, progress: Progress | None = None
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        """Yield each document that the run answers, with its predictions, reading one file at a time.

        Faults are not raised but added to `problems`, which is complete only after the last document.
        """
        try:
            with open_source(run, limits, problems, self._layout.run_extensions) as files:
                pairing = self._layout.pair_run(self.groups, self._index, files, limits, problems)
                if pairing.files:
                    yield from self._read_run_files(pairing, limits, problems, progress)
                    if len(pairing.files) < len(self.groups):
                        _warn_of_nested_archives(files, problems)
                elif not problems.errors:
                    raise self._no_match_error(source_name(run), files, pairing)
        except FatalProblem as fatal:
            problems.add(fatal.problem)

    def _read_run_files(
        self, pairing: Pairing, limits: Limits, problems: ProblemCollector, progress: Progress | None
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        reading = Reading(problems, limits, self.format.vocabulary, familiar=self._gold_labels)
        answered = set()
        has_annotations = False
        for done, (group, file) in enumerate(pairing.files.items(), 1):
            reading.file = file.path
            content = self._layout.read_content(file, limits)
            for local_name, annotations in self.format.read_file(content, group.texts, reading).items():
                reading.check_size(len(annotations))
                document = self._documents[group, local_name]
                answered.add(document)
                if annotations:
                    has_annotations = True
                yield document, annotations
            if progress:
                progress(done, len(pairing.files))
        reading.finish()

        _warn_of_unknown_files(pairing.unknown, problems)
        if problems.errors:
            return
        if not answered:
            problems.error(reading.file, "no-match", "This answers no document. Check that it is for this test set.")
            return
        self._warn_of_missing_documents(answered, problems)
        if not has_annotations:
            message = f"The run holds nothing that {self.format.name} scores, so it gets 0. Check what was written."
            problems.warning(None, "no-annotations", message)

    def _warn_of_missing_documents(self, answered: set[Document], problems: ProblemCollector) -> None:
        missing = [document.name for document in self.documents if document not in answered]
        if missing:
            message = f"Nothing was given for {len(missing):,} of {pluralize(len(self.documents), 'document')}"
            cure = "They count as having no predictions; add them if that is not meant."
            problems.warning(None, "missing-documents", f"{message}: {listing(missing)}. {cure}")

    def _no_match_error(self, run_name: str, files: list[SourceFile], pairing: Pairing) -> FatalProblem:
        """Return the error for a run in which no file answers a document, with the likeliest cause."""
        extension = self._layout.extension
        expected = f"Expected .{extension} files named like {listing(self.expected_files()[:3])}."
        archives = _archive_paths(files)
        if archives:
            message = f"This holds another archive ({listing(archives)}), which is not opened. Pack the files directly."
            return FatalProblem(run_name, "nested-archive", f"{message} {expected}")
        if pairing.unknown:
            found = listing((file.name for file in pairing.unknown), 3)
            message = f"No file matches any document. {expected} Found {found}. Check the names and the test set."
            return FatalProblem(run_name, "no-match", message)
        message = f"There are no .{extension} files here. {summarize_files(files)} {expected}"
        return FatalProblem(run_name, "wrong-files", f"{message} Check that the run is for this task.")


def read_scheme_files(format: Format, files: Sequence[SourceFile], reading: Reading) -> None:
    """Hand the format each of these files that is named like its `scheme_file`."""
    for file in files:
        if file.name.lower() == format.scheme_file:
            reading.file = file.path
            format.use_scheme(tidy(file.text()), reading)


def _archive_paths(files: Sequence[SourceFile]) -> list[str]:
    return [file.path for file in files if file.extension in ARCHIVE_EXTENSIONS]


def _warn_of_nested_archives(files: Sequence[SourceFile], problems: ProblemCollector) -> None:
    archives = _archive_paths(files)
    if archives:
        message = f"Archives inside a run are not opened: {listing(archives)}. If they hold predictions, unpack them."
        problems.warning(None, "nested-archive", message)


def _warn_of_unknown_files(files: Sequence[SourceFile], problems: ProblemCollector) -> None:
    if files:
        names = listing(file.path for file in files)
        message = f"Ignored {pluralize(len(files), 'file')} named after no document: {names}."
        problems.warning(None, "unknown-documents", f"{message} Check that the run is for this test set.")
