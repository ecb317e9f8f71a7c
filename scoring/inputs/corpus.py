"""A task's documents, and the one way that a run is read against them, for checking and scoring alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from scoring.format import Annotation, Format
from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile
from scoring.inputs.loading import LoadedDatasets, layout_of
from scoring.inputs.names import DocumentGroup, GroupIndex, Pairing
from scoring.inputs.sources import Source, open_source, source_name
from scoring.inputs.summaries import summarize_files
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector, UsageError
from scoring.progress import Progress
from scoring.reading import Reading, Vocabulary
from scoring.wording import listing, pluralize

#: One source, or several by the names of their datasets.
Datasets = Source | Mapping[str, Source]

_NO_SLICES: Mapping[str, str] = {}


def sources_by_name(datasets: Datasets) -> Mapping[str, Source]:
    """Return each dataset's source by its name. A single source has an empty name."""
    if isinstance(datasets, Mapping):
        return datasets
    return {"": datasets}


@dataclass(slots=True, eq=False)
class Document:
    """One text, with its gold annotations if those were loaded. `name` is unique in the task."""

    name: str
    dataset: str
    text: str
    gold: Sequence[Annotation] = ()
    #: Its value in each of its dataset's slice columns.
    slices: Mapping[str, str] = field(default_factory=lambda: _NO_SLICES)
    #: Its value in the group column, or "". Documents of a dataset that share one are resampled together.
    group: str = ""


class Corpus:
    """The documents of a task's datasets: their texts, and their gold only if that is asked for.

    Loading raises InputError on any error, and leaves the warnings in `problems`. Nothing changes afterwards, so
    threads may share a corpus.
    """

    def __init__(self, format: Format, datasets: Datasets, limits: Limits, *, with_gold: bool) -> None:
        sources = sources_by_name(datasets)
        if not sources:
            raise UsageError("No dataset was given.")
        self.format = format
        self._layout = layout_of(format)
        loaded = LoadedDatasets(format, sources, limits.for_dataset(), with_gold)
        self.groups = loaded.groups
        self.problems = loaded.problems.as_list()
        self.gold_labels = loaded.gold_labels
        self._index = GroupIndex(self.groups)

        #: With the gold these are the scored documents. Without it, nothing tells the background from them.
        self.documents: list[Document] = []
        self._background: set[Document] = set()
        self._documents: dict[DocumentGroup, dict[str, Document]] = {}
        for group in self.groups:
            self._add_documents(group, loaded.gold.pop(group, {}))
        self._document_count = len(self.documents) + len(self._background)

    def _add_documents(self, group: DocumentGroup, gold: Mapping[str, Sequence[Annotation]]) -> None:
        documents = self._documents[group] = {}
        is_only_group = len(self.groups) == 1
        # Documents with the same values share one mapping of them.
        shared_slices: dict[tuple[str, ...], dict[str, str]] = {}
        for local_name, text in group.texts.items():
            name = self._layout.document_name(group, local_name, is_only_group)
            document = documents[local_name] = Document(name, group.dataset, text, gold.get(local_name, ()))
            if local_name in group.background:
                self._background.add(document)
                continue
            self.documents.append(document)
            document.group = group.resampling_groups.get(local_name, "")
            if group.slices:
                values = tuple(cells.get(local_name, "") for cells in group.slices.values())
                if values not in shared_slices:
                    shared_slices[values] = dict(zip(group.slices, values, strict=True))
                document.slices = shared_slices[values]

    def expected_files(self) -> list[str]:
        """Return the path of each file that a complete run has."""
        paths = []
        for group in self.groups:
            extension = "txt" if group.is_lines else self._layout.extension
            paths.append(f"{group.name}.{extension}")
        return paths

    def read_run(
        self,
        run: Source,
        limits: Limits,
        problems: ProblemCollector,
        progress: Progress | None = None,
        known_labels: Vocabulary | None = None,
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        """Yield each document that the run answers, with its predictions, reading one file at a time.

        Background documents are checked like the rest, but not yielded if the gold is loaded.
        Faults are not raised but added to `problems`, which is complete only after the last document.
        A label that is not among `known_labels` is an error, unless the format's own vocabulary has its category.
        """
        limits = limits.for_run(len(self.groups))
        allowed = {**(known_labels or {}), **self.format.vocabulary}
        reading = Reading(problems, limits, allowed, familiar=self.gold_labels)
        try:
            with open_source(run, limits, problems, self._layout.run_extensions) as files:
                pairing = self._layout.pair_run(self.groups, self._index, files, limits, problems)
                if pairing.files:
                    yield from self._read_run_files(pairing, limits, reading, progress)
                    if len(pairing.files) < len(self.groups):
                        _warn_of_nested_archives(files, problems)
                elif not problems.errors:
                    raise self._no_match_error(source_name(run), files, pairing)
        except FatalProblem as fatal:
            problems.add(fatal.problem)

    def groups_answered_by(self, file: SourceFile) -> Sequence[DocumentGroup]:
        """Return the groups that a run's file might be for: those that it is named after, or any that hold many."""
        return self._index.candidates(file) or [group for group in self.groups if not group.is_one_document]

    def read_answers(
        self, group: DocumentGroup, file: SourceFile, limits: Limits, reading: Reading
    ) -> Mapping[str, Sequence[Annotation]]:
        """Return the annotations that one file of a run gives the documents of a group, by their names in it."""
        reading.file = file.path
        return self._layout.read_run_file(group, self._layout.read_content(file, limits), reading)

    def _read_run_files(
        self, pairing: Pairing, limits: Limits, reading: Reading, progress: Progress | None
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        problems = reading.problems
        answered: list[Document] = []
        has_annotations = False
        for done, (group, file) in enumerate(pairing.files.items(), 1):
            documents = self._documents[group]
            for local_name, annotations in self.read_answers(group, file, limits, reading).items():
                reading.check_size(len(annotations))
                document = documents[local_name]
                answered.append(document)
                if annotations:
                    has_annotations = True
                if document not in self._background:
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
        self._report_missing_documents(answered, reading)
        if not has_annotations:
            message = f"The run holds nothing that {self.format.name} scores, so it gets 0. Check what was written."
            problems.warning(None, "no-annotations", message)

    def _report_missing_documents(self, answered: list[Document], reading: Reading) -> None:
        problems = reading.problems
        if len(answered) == self._document_count:
            return
        given = set(answered)
        missing = []
        for documents in self._documents.values():
            missing += [document.name for document in documents.values() if document not in given]
        message = f"Nothing was given for {len(missing):,} of {pluralize(self._document_count, 'document')}"
        if self.format.needs_every_answer:
            file = reading.file if len(self.groups) == 1 else None
            problems.error(file, "missing-documents", f"{message}: {listing(missing)}. Every one needs an answer.")
            return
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
