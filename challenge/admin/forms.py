"""The base classes of the admin's forms."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import forms

from challenge.admin.fields import LocalTimeField, current_zone, reason_field
from challenge.admin.scope import restrict_choices
from challenge.models import Challenge, Milestone, User
from challenge.times import in_words


def _milestone_label(milestone: Milestone) -> str:
    return f"{milestone} ({in_words(milestone.at, current_zone())})"


# A heading and the fields under it.
Group = tuple[str, list[forms.BoundField]]


class ScopedForm(forms.BaseForm):
    """What every admin form has: its challenge, the row that it is about, and choices and times that fit them."""

    #: Whether the worker reads any large gold that the form needs, before the form is carried out.
    waits_for_large_gold = False

    def __init__(self, *args: Any, challenge: Any = None, row: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)  # type: ignore[misc]
        self.challenge: Challenge = challenge
        self.row = row
        self.prepare()
        if "reason" in self.fields:
            self.fields["reason"] = self.fields.pop("reason")  # Moves it to the end.
        restrict_choices(self, challenge)
        for name, field in self.fields.items():
            queryset = getattr(field, "queryset", None)
            if queryset is not None and queryset.model is Milestone:
                field.label_from_instance = _milestone_label  # type: ignore[attr-defined]
            elif isinstance(field, LocalTimeField):
                field.start_from(self.initial.get(name))

    def prepare(self) -> None:
        """Add or adjust fields, now that `challenge` and `row` are known."""

    def on_shown(self, actor: User, now: datetime) -> None:
        """Record what must be recorded of someone seeing this form."""

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        """Headings with the names of their fields. Fields that none names come last."""
        return []

    def groups(self) -> list[Group]:
        """The bound fields under their headings, for the template. Empty groups are left out."""
        groups = []
        placed = set()
        for title, names in self.sections():
            present = [name for name in names if name in self.fields]
            placed.update(present)
            if present:
                groups.append((title, [self[name] for name in present]))
        remaining = [self[name] for name in self.fields if name not in placed]
        if remaining:
            groups.append(("", remaining))
        return groups


class PlainForm(ScopedForm, forms.Form):
    """An admin form that is not made from a model. With no fields added, it only asks for a click."""


class ReasonForm(PlainForm):
    """Asks for a reason, which goes into the audit log."""

    reason = reason_field()


class ToldReasonForm(PlainForm):
    """Asks for a reason that the people concerned are also told."""

    reason = reason_field("Those concerned are told this reason, and it is kept in the audit log. Quote no notes.")


class EmailForm(ReasonForm):
    """Asks for an existing account, by its email address, and a reason."""

    email = forms.EmailField(label="Email address", help_text="That of an existing account.")
