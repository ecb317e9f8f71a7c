"""The form fields in which an organizer says what is input and what is answer in a dataset."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms

import scoring
from challenge.admin.fields import TextField
from challenge.admin.forms import ScopedForm
from challenge.services.datasets import UnreadableDataset
from challenge.services.declarations import declaration_from

FILES_HEADING = "Parts of a zip"
COLUMNS_HEADING = "Parts of a table"
# The label and help text of each key of a declaration.
FILE_KEYS = {
    "inputs": ("Input files", "What teams work on, such as *.txt. One pattern on each line."),
    "answers": ("Answer files", "Never released with the inputs, such as *.ann."),
    "background": ("Background files", "Released and checked like inputs, but never scored, such as extra/*.txt."),
}
COLUMN_KEYS = {
    "id_column": ("Id column", ""),
    "input_columns": ("Input columns", "What teams work on."),
    "answer_columns": ("Answer columns", "Never released with the inputs. A row with no answer is background."),
    "slice_columns": ("Slice columns", "Results can be split by these."),
    "group_column": ("Group column", "Rows with the same value, such as one patient's, are resampled together."),
}
KEYS = [*FILE_KEYS, "lines", *COLUMN_KEYS]


class NamesField(TextField):
    """A list of patterns or column names, one on each line."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return "\n".join(value)
        return value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).splitlines()
        return [line.strip() for line in lines if line.strip()]


class DeclarationForm(ScopedForm):
    """A form that can hold a dataset's declaration, below the first rows of the dataset's tables."""

    #: The template that `admin/form.html` shows above the form.
    lead = "admin/parts/samples.html"
    samples: Sequence[scoring.TableSample] = ()

    def add_declaration_fields(self, shown: scoring.Declaration, columns: Sequence[str] = ()) -> None:
        """Add a field for each key, filled in from `shown`. Columns are typed, unless they are given to choose from."""
        for key, (label, help_text) in FILE_KEYS.items():
            self.fields[key] = NamesField(label=label, help_text=help_text, required=False)
        self.fields["lines"] = forms.BooleanField(label="Each line of these files is a document", required=False)
        for key, (label, help_text) in COLUMN_KEYS.items():
            field = _column_field(key, columns)
            field.label = label
            field.help_text = f"{help_text} {field.help_text}".strip()
            self.fields[key] = field
        for key, value in shown.to_json().items():
            if key in KEYS:
                self.fields[key].initial = value

    def declaration_sections(self) -> list[tuple[str, list[str]]]:
        return [(FILES_HEADING, [*FILE_KEYS, "lines"]), (COLUMNS_HEADING, list(COLUMN_KEYS))]

    @property
    def folded(self) -> list[str]:
        """The headings that start closed: those with nothing under them, unless the form has come back refused."""
        if self.errors:
            return []
        headings = []
        for heading, keys in self.declaration_sections():
            is_filled = any(self[key].value() for key in keys if key in self.fields)
            if not is_filled:
                headings.append(heading)
        return headings

    @contextmanager
    def showing_samples_if_refused(self) -> Iterator[None]:
        """If the block cannot read its upload, show the first rows of its tables with the refusal."""
        try:
            yield
        except UnreadableDataset as unreadable:
            self.samples = unreadable.samples
            raise

    def declaration(self) -> scoring.Declaration:
        """Return what the valid form declares. Raise `Invalid` if its keys do not go together."""
        return declaration_from({key: self.cleaned_data[key] for key in KEYS})


def _column_field(key: str, columns: Sequence[str]) -> forms.Field:
    takes_several = key.endswith("columns")
    choices = [(column, column) for column in columns]
    if columns and takes_several:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, required=False)
    if columns:
        return forms.ChoiceField(choices=[("", "None"), *choices], required=False)
    if takes_several:
        return NamesField(help_text="One on each line.", required=False)
    return forms.CharField(required=False)
