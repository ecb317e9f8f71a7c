"""Reads the texts, and perhaps the gold, of a task's datasets."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from scoring.format import Annotation, Format, OneFileFormat, StandoffFormat
from scoring.formats.rankings import Rankings
from scoring.formats.readers.table import TableFormat
from scoring.inputs.files import SourceFile
from scoring.inputs.layouts import Layout, OneFileLayout, StandoffLayout, TableLayout
from scoring.inputs.names import DocumentGroup, name_groups
from scoring.inputs.ranking_layout import RankingLayout
from scoring.inputs.roles import Roles
from scoring.inputs.row_datasets import RowDataset
from scoring.inputs.sources import Source, declaration_of, open_source, source_name
from scoring.inputs.summaries import summarize_files
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.reading import Reading, Vocabulary
from scoring.text import tidy
from scoring.wording import listing, pluralize


class _OpenDataset(NamedTuple):
    """A dataset while it is being loaded. It has either `rows`, or groups with the files of their texts."""

    source: Source
    roles: Roles
    groups: dict[DocumentGroup, SourceFile]
    rows: RowDataset | None = None


class LoadedDatasets:
    """The groups of documents in some datasets, with their gold if it is wanted. Raises InputError on any error."""

    def __init__(self, format: Format, sources: Mapping[str, Source], limits: Limits, with_gold: bool) -> None:
        self._format = format
        self._layout = layout_of(format)
        self._limits = limits
        self.problems = ProblemCollector()
        self.groups: list[DocumentGroup] = []
        #: Annotations by their document's group and its name within that group.
        self.gold: dict[DocumentGroup, Mapping[str, Sequence[Annotation]]] = {}
        self.gold_labels: Vocabulary = {}
        try:
            with ExitStack() as stack:
                datasets = [self._open(name, source, stack) for name, source in sources.items()]
                name_groups(self.groups)
                if with_gold and not self.problems.errors:
                    self._read_gold(datasets)
        except FatalProblem as fatal:
            self.problems.add(fatal.problem)
        self.problems.raise_errors()

    def _open(self, name: str, source: Source, stack: ExitStack) -> _OpenDataset:
        """Read the texts of one dataset, and add its groups."""
        files = stack.enter_context(open_source(source, self._limits, self.problems, self._layout.dataset_extensions))
        reading = Reading(self.problems, self._limits, allowed={})
        read_scheme_files(self._format, files, reading)
        roles = Roles(files, declaration_of(source))
        if isinstance(self._format, TableFormat) and not roles.declaration.is_empty:
            rows = RowDataset(name, roles, self._format, reading)
            dataset = _OpenDataset(source, roles, {}, rows)
            groups = [rows.group]
        else:
            dataset = _OpenDataset(source, roles, self._find_groups(name, roles, reading))
            groups = list(dataset.groups)
            self._layout.add_inputs(groups, roles)
        if not any(group.texts for group in groups):
            message = f"There are no documents here: expected {self._layout.input_description}."
            raise FatalProblem(source_name(source), "no-documents", f"{message} {summarize_files(files)}")
        self.groups += groups
        return dataset

    def _find_groups(self, name: str, roles: Roles, reading: Reading) -> dict[DocumentGroup, SourceFile]:
        """Return the groups of a dataset, its background included, with the files of their texts."""
        files = roles.inputs if roles.declaration.inputs else roles.unnamed
        if not isinstance(self._format, StandoffFormat) and roles.answers:
            # Such gold holds the texts too.
            files = roles.answers
        groups = self._layout.find_groups(name, files, reading)
        return groups | self._layout.find_groups(name, roles.background, reading)

    def _read_gold(self, datasets: Sequence[_OpenDataset]) -> None:
        reading = Reading(self.problems, self._limits, self._format.vocabulary)
        for dataset in datasets:
            dataset.roles.report_unused_patterns(self.problems)
            if dataset.rows:
                self.gold[dataset.rows.group] = dataset.rows.read_gold(reading)
                continue
            for group, file in self._find_gold_files(dataset).items():
                reading.file = file.path
                content = self._layout.read_content(file, self._limits)
                self._layout.fit_texts(group, content)
                self.gold[group] = self._format.read_file(content, group.texts, reading)
        self._check_sizes(reading)
        reading.finish()
        reading.report_to_organizer()
        self.gold_labels = reading.vocabulary()

    def _check_sizes(self, reading: Reading) -> None:
        """Refuse a document with too many annotations, and warn if none has any."""
        most = 0
        for annotations in self.gold.values():
            most = max(most, max(map(len, annotations.values()), default=0))
        reading.check_size(most)
        if not self.problems.errors and most == 0:
            message = f"The gold holds nothing that {self._format.name} scores, so every run gets 0. Check the format."
            self.problems.warning(None, "no-annotations", message)

    def _find_gold_files(self, dataset: _OpenDataset) -> dict[DocumentGroup, SourceFile]:
        """Return the gold file of each scored group. Mark the background, and report other groups that have none."""
        roles = dataset.roles
        files = roles.answers if roles.declaration.answers else roles.unnamed
        gold_files = self._layout.pair_gold(dataset.groups, files, self.problems)
        background_files = set(roles.background)
        without_gold = []
        for group, file in dataset.groups.items():
            if file in background_files:
                group.background = set(group.texts)
                gold_files.pop(group, None)
            elif group not in gold_files:
                without_gold.append(group.name)
        if not gold_files:
            self._report_no_gold(dataset)
        elif without_gold:
            documents = pluralize(len(without_gold), "document")
            message = (
                f"The gold has no .{self._layout.extension} file for {documents}: {listing(sorted(without_gold))}. "
                "Every prediction there is wrong; if that is meant, add empty files."
            )
            self.problems.warning(source_name(dataset.source), "missing-gold", message)
        return gold_files

    def _report_no_gold(self, dataset: _OpenDataset) -> None:
        errors_before = self.problems.errors
        for file in dataset.groups.values():
            self._layout.explain_missing_gold(file, self.problems)
        if self.problems.errors == errors_before:
            message = f"There is no gold here: {self._format.name} needs .{self._layout.extension} files with answers."
            summary = summarize_files(dataset.roles.files)
            self.problems.error(source_name(dataset.source), "no-gold", f"{message} {summary}")


def layout_of(format: Format) -> Layout:
    """Return the layout in which a format stores its documents."""
    if isinstance(format, Rankings):
        return RankingLayout(format)
    if isinstance(format, TableFormat):
        return TableLayout(format)
    if isinstance(format, OneFileFormat):
        return OneFileLayout(format)
    if isinstance(format, StandoffFormat):
        return StandoffLayout(format)
    raise TypeError(f"{type(format).__name__} must be a StandoffFormat or a OneFileFormat.")


def read_scheme_files(format: Format, files: Sequence[SourceFile], reading: Reading) -> None:
    """Hand the format each of these files that is named like its `scheme_file`."""
    for file in files:
        if file.name.lower() == format.scheme_file:
            reading.file = file.path
            format.use_scheme(tidy(file.text()), reading)
