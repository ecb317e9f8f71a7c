"""The base class of the forms that change a challenge's set-up."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import forms
from django.db import models

from challenge.admin.fields import reason_field
from challenge.admin.forms import ScopedForm
from challenge.admin.operations import OperationRequest
from challenge.models import Agreement, Release, Task
from challenge.policy.setup_fields import can_rename_what_links_name, can_rename_what_runs_name, edit_needs_reason
from challenge.presenters.consequences import Consequence
from challenge.refusals import Verdict

LOGGED_LENGTH = 80


class SetupForm(ScopedForm, forms.ModelForm):
    """The form of a set-up item or of the challenge's settings. `row` is None while adding."""

    fieldsets: Any = ()
    #: Runs refer to some items by name, which then has to stay.
    runs_use_the_name = False
    #: What `write` has done that the organizer must confirm, beyond what comparing the set-up shows.
    consequences: Sequence[Consequence] = ()

    def prepare(self) -> None:
        is_change = self.row is not None
        help_text = "Kept in the audit log."
        if self.instance._meta.model_name in ("challenge", "milestone", "task"):
            help_text += " If a deadline moves, participants are mailed this reason."
        if self.instance._meta.model_name in ("challenge", "agreement", "dataset", "release"):
            help_text += " Anyone who must sign anew is mailed this reason."
        self.fields["reason"] = reason_field(help_text, required=is_change and edit_needs_reason(self.challenge))
        if is_change and self.runs_use_the_name:
            self.disable_unless(can_rename_what_runs_name(self.challenge), "name")
        if isinstance(self.row, Task | Release | Agreement):
            self.disable_unless(can_rename_what_links_name(self.challenge), "name")

    def disable_unless(self, verdict: Verdict, field_name: str) -> None:
        """If policy forbids changing a field, disable it and show the reason as its help text."""
        if not verdict:
            self.fields[field_name].disabled = True
            self.fields[field_name].help_text = verdict.reason

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        return [(title or "", options["fields"]) for title, options in self.fieldsets]

    def state(self) -> str:
        """A digest of what the form shows before anything is typed. The page posts it, to detect a lost update."""
        shown = [field.prepare_value(self[name].initial) for name, field in self.fields.items()]
        return hashlib.sha256(repr([self.challenge.timezone, shown]).encode()).hexdigest()

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        others = type(self.instance).objects.filter(challenge=self.challenge).exclude(pk=self.instance.pk)
        if others.filter(name=name).exists():
            raise forms.ValidationError(f"Another {self.instance._meta.verbose_name} has this name. Choose a new one.")
        return name

    def write(self, request: OperationRequest) -> None:
        """Store the row. A change writes only editable columns, so it undoes nothing that was written meanwhile."""
        row = self.save(commit=False)
        if self.row is None:
            row.save()
        else:
            row.save(update_fields=_editable_columns(row))
        self.save_m2m()

    def changes(self) -> list[str]:
        """A line for the audit log for each changed field."""
        lines = []
        for name in self.changed_data:
            if name != "reason":
                value = self._logged_value(self.cleaned_data.get(name))
                lines.append(f"{self.fields[name].label}: {value}")
        return lines

    def _logged_value(self, value: Any) -> str:
        """A field's new value in words, if it is short."""
        if value in (None, ""):
            return "(empty)"
        if isinstance(value, datetime):
            text = self.challenge.local(value)
        elif isinstance(value, list | models.QuerySet):
            text = ", ".join(map(str, value))
        else:
            text = str(value)
        if len(text) > LOGGED_LENGTH:
            return "(changed)"
        return text


def _editable_columns(row: models.Model) -> list[str]:
    """The columns that a form may write. A challenge's status has operations of its own."""
    columns = []
    for field in row._meta.concrete_fields:
        if field.editable and not field.primary_key and field.name != "status":
            columns.append(field.name)
    return columns
