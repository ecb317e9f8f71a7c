"""Columns and filters for the admin's lists."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from challenge.admin.fields import current_zone
from challenge.admin.scope import scope_of
from challenge.times import in_words

# The states that a badge shows in each colour. Any other state is grey.
TONES = {
    "good": {"approved", "accepted", "counted", "done", "applied", "public"},
    "warn": {"waiting", "pending", "late", "over_limit", "queued", "running", "open", "received"},
    "bad": {"rejected", "revoked", "disqualified", "invalid", "failed"},
}


def _value_at(row: Any, path: str) -> Any:
    """Follow a path such as `team__name` from a row. The result is None if a step is missing."""
    value = row
    for name in path.split("__"):
        value = getattr(value, name, None)
    return value


def _tone(state: str) -> str:
    for tone, states in TONES.items():
        if state in states:
            return tone
    return ""


def badge(state: str, label: object) -> SafeString:
    """A label in the colour of a state."""
    return format_html('<span class="badge {}">{}</span>', _tone(state), label)


def time_text(instant: datetime) -> SafeString:
    """An instant in words, in the challenge's zone."""
    return format_html('<time datetime="{}">{}</time>', instant.isoformat(), in_words(instant, current_zone()))


def _cell_text(value: Any) -> str | None:
    """A value as a list shows it. For None, Django shows a dash."""
    if value in (None, ""):
        return None
    if isinstance(value, datetime):
        return time_text(value)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if hasattr(value, "all"):  # A relation to many rows.
        value = list(value.all())
    if isinstance(value, list):
        return ", ".join(map(str, value)) or None
    return str(value)


def column(path: str, heading: str) -> Callable[[Any], Any]:
    """A column of the value at a path such as `team__name`. Times are in the challenge's zone, and sets are listed."""

    @admin.display(description=heading)
    def cell(row: Model) -> str | None:
        return _cell_text(_value_at(row, path))

    return cell


def sortable(path: str, heading: str) -> Callable[[Any], Any]:
    """A `column` by which the list can be sorted."""
    return admin.display(ordering=path)(column(path, heading))


def status_column(field: str = "status", heading: str = "Status") -> Callable[[Any], Any]:
    """A column that shows a field with choices as a badge."""

    @admin.display(description=heading, ordering=field)
    def cell(row: Model) -> SafeString:
        label = getattr(row, f"get_{field}_display")()
        return badge(getattr(row, field), label)

    return cell


Choices = Callable[[Any], Iterable[tuple[object, object]]]


def choice_filter(name: str, path: str, choices: Choices) -> type[admin.SimpleListFilter]:
    """A filter `?name=` on the value at `path`. `choices` takes the challenge and gives values with labels.

    Django's own filter on a relation would list the rows of every challenge.
    """

    class Filter(admin.SimpleListFilter):
        title = name.capitalize()
        parameter_name = name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(str(value), str(label)) for value, label in choices(scope_of(request))]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if not self.value():
                return queryset
            if self.value() not in dict(self.lookup_choices):
                return queryset.none()
            return queryset.filter(**{path: self.value()})

    return Filter


def related_filter(name: str, path: str) -> type[admin.SimpleListFilter]:
    """A filter by one of the challenge's own rows. With the name "task", it offers `challenge.tasks`."""

    def choices(challenge: Any) -> list[tuple[int, Model]]:
        rows = getattr(challenge, f"{name}s").all()
        return [(row.pk, row) for row in rows]

    return choice_filter(name, path, choices)
