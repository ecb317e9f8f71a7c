"""Lists the documents of a dataset and its faults, whatever its format."""

from dataclasses import dataclass, field, replace

from scoring.inputs.datasets.declared import take_inventory
from scoring.inputs.datasets.documents import DocumentDescription, DocumentLister, items_of
from scoring.inputs.datasets.inventory import Inventory
from scoring.inputs.datasets.items import ANSWERS, ENTITIES
from scoring.inputs.datasets.proposals import TableSample, find_tables, propose, sample_of
from scoring.inputs.datasets.recognition import InstalledFormats, frozen_declaration
from scoring.inputs.declarations import Declaration
from scoring.inputs.sources import Source, declaration_of, open_source, source_name
from scoring.inputs.summaries import summarize_files
from scoring.limits import Limits
from scoring.problems import FatalProblem, Problem, ProblemCollector, has_errors
from scoring.reading import Reading
from scoring.wording import listing


@dataclass(frozen=True)
class DatasetDescription:
    """What `describe_dataset` found."""

    documents: list[DocumentDescription]
    problems: list[Problem]
    #: The source's declaration, perhaps empty, with the formats that read it. Store it with the dataset.
    declaration: Declaration = field(default_factory=Declaration)
    #: What was declared, or else what was recognized, for an organizer to confirm or change.
    proposal: Declaration = field(default_factory=Declaration)
    samples: list[TableSample] = field(default_factory=list)

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of file that any of its documents has."""
        kinds: set[str] = set()
        for document in self.documents:
            kinds.update(document.kinds)
        return frozenset(kinds)

    @property
    def items(self) -> frozenset[str]:
        """The items that any of its documents has answers for."""
        return frozenset(items_of(self.documents))

    @property
    def release_kinds(self) -> frozenset[str]:
        """The kinds that a release may ask for: its kinds of file, and those that stand for parts of its answers."""
        kinds = set(self.kinds)
        items = self.items
        if items:
            kinds.add(ANSWERS)
        if ENTITIES in items:
            kinds.add(ENTITIES)
        kinds.update(f"{ANSWERS}:{column}" for column in self.declaration.answer_columns)
        return frozenset(kinds)

    @property
    def ok(self) -> bool:
        return not has_errors(self.problems)


def describe_dataset(source: Source, limits: Limits | None = None) -> DatasetDescription:
    """Return the documents of a dataset and its faults. It never raises on bad input."""
    limits = (limits or Limits()).for_dataset()
    declaration = declaration_of(source)
    proposal = replace(declaration, formats=())
    problems = ProblemCollector()
    documents = []
    samples = []
    try:
        formats = InstalledFormats(declaration.formats)
        with open_source(source, limits, problems, formats.extensions) as files:
            tables = find_tables(files)
            samples = [sample_of(file, table) for file, table in tables.items()]
            inventory = take_inventory(files, declaration, formats, Reading(problems, limits, allowed={}))
            if declaration.is_empty:
                proposal = propose(inventory, tables)
            documents = DocumentLister(inventory, formats, limits, problems).documents()
            if not documents:
                problems.error(source_name(source), "no-documents", _explain_no_documents(inventory, samples))
    except FatalProblem as fatal:
        problems.add(fatal.problem)
    description = DatasetDescription(documents, problems.as_list(), declaration, proposal, samples)
    if declaration.formats:
        return description
    frozen = replace(declaration, formats=frozen_declaration(description.kinds).formats)
    return replace(description, declaration=frozen)


def outline_dataset(source: Source, limits: Limits | None = None) -> DatasetDescription:
    """Return only the `proposal` and `samples` of a dataset that has no errors. For a large one this is far quicker."""
    limits = (limits or Limits()).for_dataset()
    declaration = declaration_of(source)
    proposal = replace(declaration, formats=())
    problems = ProblemCollector()
    formats = InstalledFormats(declaration.formats)
    try:
        with open_source(source, limits, problems, formats.extensions) as files:
            tables = find_tables(files)
            samples = [sample_of(file, table) for file, table in tables.items()]
            if declaration.is_empty:
                inventory = take_inventory(files, declaration, formats, Reading(problems, limits, allowed={}))
                proposal = propose(inventory, tables)
    except FatalProblem as fatal:
        return DatasetDescription([], [fatal.problem], declaration, proposal)
    return DatasetDescription([], [], declaration, proposal, samples)


def _explain_no_documents(inventory: Inventory, samples: list[TableSample]) -> str:
    message = "There are no documents here: expected .txt files, one file that holds them all, or declared inputs."
    message += f" {summarize_files(inventory.files)}"
    if samples:
        columns = listing(samples[0].columns, 20)
        message += f" The columns of {samples[0].path} are: {columns}. Declare its id, input and answer columns."
    return message
