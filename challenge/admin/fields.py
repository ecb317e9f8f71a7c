"""Form fields that the admin's pages share."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone

from challenge.models.challenges import zone_names
from challenge.refusals import Invalid
from challenge.times import ANYWHERE_ON_EARTH, instant_of

YEARS = range(1970, 3000)


def current_zone() -> ZoneInfo:
    """The zone in which times are shown and typed. Inside `scoped`, it is the challenge's."""
    return timezone.get_current_timezone()


class TextField(forms.CharField):
    """Text of several lines. Neither a browser's CRLF nor stripped spaces make an untouched text count as changed."""

    widget = forms.Textarea({"rows": 4})

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class LinesField(TextField):
    """A list of texts, typed one on each line. Empty and repeated lines are dropped."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(value)
        return value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str]:
        lines = [line.strip() for line in super().clean(value).splitlines()]
        distinct = dict.fromkeys(lines)
        return [line for line in distinct if line]


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Any number of files."""

    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or []]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)


class _LocalTimeInput(forms.DateTimeInput):
    """The browser's picker for a date and time. It shows seconds only if there are any."""

    input_type = "datetime-local"
    supports_microseconds = True  # Or the form would compare what is posted with a rounded instant.

    def format_value(self, value: Any) -> str | None:
        if isinstance(value, datetime):
            return value.isoformat(timespec="seconds" if value.second else "minutes")
        return super().format_value(value)


class LocalTimeField(forms.Field):
    """A wall-clock time in the challenge's zone. If it is left as shown, the stored instant stays exactly as it was."""

    widget = _LocalTimeInput
    #: The instant that the form showed, which is more exact than its text.
    stored: datetime | None = None

    def start_from(self, stored: datetime | None) -> None:
        """Remember the instant that the form shows, and name the zone in the help text."""
        self.stored = stored
        self.help_text = f"In the challenge's time zone, {current_zone().key}. {self.help_text}".strip()
        if stored and stored.second:
            self.widget.attrs["step"] = 1

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, datetime):
            return _wall_clock(value)
        return value

    def to_python(self, value: Any) -> datetime | None:
        if not (value or "").strip():
            return None
        try:
            typed = datetime.fromisoformat(value.strip())
        except ValueError:
            raise forms.ValidationError("Give a date and a time, such as 2027-07-22 09:00.") from None
        _require_sensible_year(typed.year)
        if self.stored and typed == _wall_clock(self.stored):
            return self.stored
        try:
            return instant_of(typed, current_zone())
        except Invalid as error:
            raise forms.ValidationError(error.detail) from None


def _require_sensible_year(year: int) -> None:
    if year not in YEARS:
        raise forms.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")


def _wall_clock(instant: datetime) -> datetime:
    """What a clock in the challenge's zone shows at an instant, to the second."""
    return instant.astimezone(current_zone()).replace(tzinfo=None, microsecond=0)


class DayField(forms.DateField):
    """A date, with the browser's picker."""

    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value:
            _require_sensible_year(value.year)


def reason_field(help_text: str = "Kept in the audit log.", *, required: bool = True) -> forms.Field:
    """The field in which an organizer says why. Forms show it last."""
    return TextField(
        label="Reason", max_length=2000, required=required, help_text=help_text, widget=forms.Textarea({"rows": 2})
    )


def zone_choices() -> list[tuple[str, str]]:
    """Every time zone, with the two usual ones for deadlines first."""
    first = [("UTC", "UTC"), (ANYWHERE_ON_EARTH, "Anywhere on Earth (UTC−12)")]
    others = zone_names() - {"UTC", ANYWHERE_ON_EARTH}
    return first + [(name, name) for name in sorted(others)]
