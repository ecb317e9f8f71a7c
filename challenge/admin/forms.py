"""The admin's forms and the fields that they share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone

from challenge.admin.scope import restrict_choices
from challenge.models import Challenge, Milestone
from challenge.refusals import Invalid
from challenge.times import in_words, instant_of

YEARS = range(1970, 3000)


def current_zone() -> ZoneInfo:
    """The challenge's, inside `scoped`."""
    return timezone.get_current_timezone()


class TextField(forms.CharField):
    """Browsers send CRLF and we strip, so neither makes an untouched text count as changed."""

    widget = forms.Textarea({"rows": 4})

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class _LocalTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"
    supports_microseconds = True  # Or the form would compare what is posted with a rounded instant.

    def format_value(self, value: Any) -> str | None:
        if isinstance(value, datetime):
            return value.isoformat(timespec="seconds" if value.second else "minutes")
        return super().format_value(value)


class LocalTimeField(forms.Field):
    """A wall-clock time in the challenge's zone. Left as it was shown, it is the very instant that it was."""

    widget = _LocalTimeInput
    stored: datetime | None = None

    def prepare_value(self, value: Any) -> Any:
        return _wall_clock(value) if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if not (value or "").strip():
            return None
        try:
            typed = datetime.fromisoformat(value.strip())
        except ValueError:
            raise forms.ValidationError("Give a date and a time, such as 2027-07-22 09:00.") from None
        if typed.year not in YEARS:
            raise forms.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        if self.stored and typed == _wall_clock(self.stored):
            return self.stored
        try:
            return instant_of(typed, current_zone())
        except Invalid as error:
            raise forms.ValidationError(error.detail) from None


def _wall_clock(instant: datetime) -> datetime:
    return instant.astimezone(current_zone()).replace(tzinfo=None, microsecond=0)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.year not in YEARS:
            raise forms.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")


def reason_field(help_text: str = "Kept in the audit log.", *, required: bool = True) -> forms.Field:
    return TextField(
        label="Reason", max_length=2000, required=required, help_text=help_text, widget=forms.Textarea({"rows": 2})
    )


def _with_its_time(milestone: Milestone) -> str:
    return f"{milestone} ({in_words(milestone.at, current_zone())})"


Group = tuple[str, list[forms.BoundField]]


class InScope(forms.BaseForm):
    """What every admin form has: its challenge, the row that it is about, and choices and times that fit them."""

    def __init__(self, *args: Any, challenge: Any = None, row: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)  # type: ignore[misc]
        self.challenge: Challenge = challenge
        self.row = row
        self.prepare()
        if "reason" in self.fields:
            self.fields["reason"] = self.fields.pop("reason")
        restrict_choices(self, challenge)
        for name, field in self.fields.items():
            if getattr(getattr(field, "queryset", None), "model", None) is Milestone:
                field.label_from_instance = _with_its_time  # type: ignore[attr-defined]
            elif isinstance(field, LocalTimeField):
                field.stored = self.initial.get(name)
                field.help_text = f"In the challenge's time zone, {current_zone().key}. {field.help_text}".strip()
                if field.stored and field.stored.second:
                    field.widget.attrs["step"] = 1

    def prepare(self) -> None:
        """Add or adjust fields, now that `challenge` and `row` are known."""

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        """Headings with the names of their fields. Fields that none names come last."""
        return []

    def groups(self) -> list[Group]:
        sections = [(title, [name for name in names if name in self.fields]) for title, names in self.sections()]
        placed = {name for _, names in sections for name in names}
        sections.append(("", [name for name in self.fields if name not in placed]))
        return [(title, [self[name] for name in names]) for title, names in sections if names]


class PlainForm(InScope, forms.Form):
    pass


class ReasonForm(PlainForm):
    reason = reason_field()


class ToldReasonForm(PlainForm):
    reason = reason_field("Those concerned are told this reason, and it is kept in the audit log. Quote no notes.")
