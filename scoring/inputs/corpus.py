"""A task's documents, and the one way that a run is read against them, for checking and scoring alike."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from scoring.format import Annotation, Format
from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile
from scoring.inputs.layouts import layout_of
from scoring.inputs.names import DocumentGroup, GroupIndex, Pairing, name_groups
from scoring.inputs.sources import Source, open_source, source_name
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector, UsageError
from scoring.progress import Progress
from scoring.reading import Reading, Vocabulary
from scoring.text import tidy
from scoring.wording import listing, pluralize

Datasets = Source | Mapping[str, Source]


@dataclass(slots=True, eq=False)
class Document:
    name: str
    dataset: str
    text: str
    gold: Sequence[Annotation] = ()


class Corpus:
    """Loads the texts, and the gold only if asked to. Nothing changes afterwards, so threads may share it."""

    def __init__(self, format: Format, datasets: Datasets, limits: Limits, *, with_gold: bool) -> None:
        self.format = format
        self._layout = layout_of(format)
        self._familiar: Vocabulary = {}
        self.parts: list[DocumentGroup] = []
        sources = datasets if isinstance(datasets, Mapping) else {"": datasets}
        if not sources:
            raise UsageError("No dataset was given.")
        problems = ProblemCollector()
        gold = {}
        try:
            gold = self._load(sources, limits.for_dataset(), problems, with_gold)
        except FatalProblem as fatal:
            problems.add(fatal.problem)
        problems.raise_errors()
        self.problems = problems.as_list()
        self._directory = GroupIndex(self.parts)
        self._documents = {
            (part, key): Document(
                self._layout.document_name(part, key, len(self.parts) == 1),
                part.dataset,
                text,
                gold.get((part, key), ()),
            )
            for part in self.parts
            for key, text in part.texts.items()
        }
        self.documents = list(self._documents.values())

    def _load(
        self, sources: Mapping[str, Source], limits: Limits, problems: ProblemCollector, with_gold: bool
    ) -> dict[tuple[DocumentGroup, str], Sequence[Annotation]]:
        layout = self._layout
        with ExitStack() as stack:
            reading = Reading(problems, limits, {})
            found = []
            for dataset, source in sources.items():
                entries = stack.enter_context(open_source(source, limits, problems, layout.dataset_extensions))
                use_schemes(self.format, entries, reading)
                parts = layout.find_groups(dataset, entries, reading)
                if not any(part.texts for part in parts):
                    message = f"There are no documents here: expected {layout.input_description}. {contents(entries)}"
                    raise FatalProblem(source_name(source), "no-documents", message)
                self.parts += parts
                found.append((source, entries, parts))
            name_groups(self.parts)
            if not with_gold or problems.errors:
                return {}
            files: dict[DocumentGroup, SourceFile] = {}
            for source, entries, parts in found:
                files |= self._gold_files(source, entries, parts, problems)
            return self._read_gold(files, limits, problems)

    def _gold_files(
        self,
        source: Source,
        entries: list[SourceFile],
        parts: dict[DocumentGroup, SourceFile],
        problems: ProblemCollector,
    ) -> dict[DocumentGroup, SourceFile]:
        kind = self._layout.extension
        files = self._layout.pair_gold(parts, entries, problems)
        if not files:
            message = f"There is no gold here: {self.format.name} needs .{kind} files with answers. {contents(entries)}"
            problems.error(source_name(source), "no-gold", message)
        elif bare := [part.name for part in parts if part not in files]:
            message = (
                f"The gold has no .{kind} file for {pluralize(len(bare), 'document')}: {listing(bare)}. "
                "Every prediction there is wrong; if that is meant, add empty files."
            )
            problems.warning(source_name(source), "missing-gold", message)
        return files

    def _read_gold(
        self, files: dict[DocumentGroup, SourceFile], limits: Limits, problems: ProblemCollector
    ) -> dict[tuple[DocumentGroup, str], Sequence[Annotation]]:
        reading = Reading(problems, limits, self.format.vocabulary)
        gold = {}
        for part, entry in files.items():
            reading.file = entry.path
            content = self._layout.content(entry, limits)
            self._layout.fit_texts(part, content)
            for key, annotations in self.format.read_file(content, part.texts, reading).items():
                reading.check_size(len(annotations))
                gold[part, key] = annotations
        reading.finish()
        if not problems.errors and not any(gold.values()):
            message = f"The gold holds nothing that {self.format.name} scores, so every run gets 0. Check the format."
            problems.warning(None, "no-annotations", message)
        self._familiar = reading.vocabulary()
        return gold

    def expected_files(self) -> list[str]:
        return [f"{part.name}.{self._layout.extension}" for part in self.parts]

    def read_run(
        self, run: Source, limits: Limits, problems: ProblemCollector, progress: Progress | None = None
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        """Each document that the run answers, with its predictions, one file at a time."""
        try:
            with open_source(run, limits, problems, self._layout.run_extensions) as entries:
                pairing = self._layout.pair_run(self.parts, self._directory, entries, limits, problems)
                if pairing.files:
                    yield from self._read_files(pairing, limits, problems, progress)
                    _mention_archives(entries, len(pairing.files) < len(self.parts), problems)
                elif not problems.errors:
                    raise self._nothing_matches(source_name(run), entries, pairing)
        except FatalProblem as fatal:
            problems.add(fatal.problem)

    def _read_files(
        self, pairing: Pairing, limits: Limits, problems: ProblemCollector, progress: Progress | None
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        reading = Reading(problems, limits, self.format.vocabulary, self._familiar)
        answered = set()
        annotated = False
        for done, (part, entry) in enumerate(pairing.files.items(), 1):
            reading.file = entry.path
            content = self._layout.content(entry, limits)
            for key, annotations in self.format.read_file(content, part.texts, reading).items():
                reading.check_size(len(annotations))
                document = self._documents[part, key]
                answered.add(document)
                annotated = annotated or bool(annotations)
                yield document, annotations
            if progress:
                progress(done, len(pairing.files))
        reading.finish()
        if pairing.unknown:
            names = listing(entry.path for entry in pairing.unknown)
            message = f"Ignored {pluralize(len(pairing.unknown), 'file')} named after no document: {names}."
            problems.warning(None, "unknown-documents", f"{message} Check that the run is for this test set.")
        if problems.errors:
            return
        if not answered:
            problems.error(reading.file, "no-match", "This answers no document. Check that it is for this test set.")
        elif missing := [document.name for document in self.documents if document not in answered]:
            message = f"Nothing was given for {len(missing):,} of {pluralize(len(self.documents), 'document')}"
            cure = "They count as having no predictions; add them if that is not meant."
            problems.warning(None, "missing-documents", f"{message}: {listing(missing)}. {cure}")
        if answered and not annotated:
            message = f"The run holds nothing that {self.format.name} scores, so it gets 0. Check what was written."
            problems.warning(None, "no-annotations", message)

    def _nothing_matches(self, name: str, entries: list[SourceFile], pairing: Pairing) -> FatalProblem:
        expected = f"Expected .{self._layout.extension} files named like {listing(self.expected_files()[:3])}."
        if inner := _archives(entries):
            message = f"This holds another archive ({listing(inner)}), which is not opened. Pack the files directly."
            return FatalProblem(name, "nested-archive", f"{message} {expected}")
        if pairing.unknown:
            found = listing((entry.name for entry in pairing.unknown), 3)
            message = f"No file matches any document. {expected} Found {found}. Check the names and the test set."
            return FatalProblem(name, "no-match", message)
        message = f"There are no .{self._layout.extension} files here. {contents(entries)} {expected}"
        return FatalProblem(name, "wrong-files", f"{message} Check that the run is for this task.")


def use_schemes(format: Format, entries: Sequence[SourceFile], reading: Reading) -> None:
    for entry in entries:
        if entry.name.lower() == format.scheme_file:
            reading.file = entry.path
            format.use_scheme(tidy(entry.text()), reading)


def contents(entries: Sequence[SourceFile]) -> str:
    """A sentence on the kinds of file that a source holds."""
    kinds = Counter(f".{entry.extension} file" if entry.extension else "other file" for entry in entries)
    if not kinds:
        return "It is empty."
    return f"It holds {listing((pluralize(number, kind) for kind, number in kinds.most_common()), 5)}."


def _archives(entries: Sequence[SourceFile]) -> list[str]:
    return [entry.path for entry in entries if entry.extension in ARCHIVE_EXTENSIONS]


def _mention_archives(entries: Sequence[SourceFile], incomplete: bool, problems: ProblemCollector) -> None:
    if incomplete and (inner := _archives(entries)):
        message = f"Archives inside a run are not opened: {listing(inner)}. If they hold predictions, unpack them."
        problems.warning(None, "nested-archive", message)
