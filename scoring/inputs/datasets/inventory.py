"""What each file of a dataset is. Recognition or a declaration fills it in, and descriptions and releases read it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.format import OneFileFormat
from scoring.inputs.files import SourceFile
from scoring.inputs.rows import DocumentRows


class MultiDocumentFile(NamedTuple):
    """What was recognized of a file of a one-file format, such as a CoNLL file or a table of labels."""

    format: OneFileFormat
    has_answers: bool
    #: Whether it goes out with the inputs, once its answers are taken out.
    gives_input: bool = True


@dataclass
class Inventory:
    """The files of a dataset, by what they are."""

    files: list[SourceFile]
    #: The .txt files that are the text of one document each.
    notes: list[SourceFile] = field(default_factory=list)
    #: Standoff files by their kind, such as ann.
    annotations: dict[str, list[SourceFile]] = field(default_factory=dict)
    multi_document_files: dict[SourceFile, MultiDocumentFile] = field(default_factory=dict)
    #: Declared tables or parallel lines.
    rows: DocumentRows | None = None
    #: Declared files that no format reads.
    other_inputs: list[SourceFile] = field(default_factory=list)
    other_answers: list[SourceFile] = field(default_factory=list)
    #: Those notes and other inputs that hold the topics of judgments, each with its queries' texts by their ids.
    topics: dict[SourceFile, dict[str, str]] = field(default_factory=dict)
    #: Files such as annotation.conf, which every release carries.
    schemes: list[SourceFile] = field(default_factory=list)
    #: Those of the above that are background.
    background: set[SourceFile] = field(default_factory=set)
    #: The files that no release carries, each with the reason.
    left_out: dict[SourceFile, str] = field(default_factory=dict)

    def answer_files(self) -> set[SourceFile]:
        """Return every file that holds answers."""
        files = set(self.other_answers)
        files.update(*self.annotations.values())
        files.update(file for file, recognized in self.multi_document_files.items() if recognized.has_answers)
        files.update(self.rows.answer_files if self.rows else ())
        return files
