"""Columns and filters for the admin's lists."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import reduce
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from challenge.admin.forms import current_zone
from challenge.admin.scope import scope_of
from challenge.times import in_words

TONES = {
    "good": {"approved", "accepted", "counted", "done", "applied", "public"},
    "warn": {"pending", "late", "over_limit", "queued", "running", "open", "received"},
    "bad": {"rejected", "revoked", "disqualified", "invalid", "failed"},
}


def _value(row: Any, path: str) -> Any:
    return reduce(lambda value, name: getattr(value, name, None), path.split("__"), row)


def badge(state: str, label: object) -> SafeString:
    tone = next((tone for tone, states in TONES.items() if state in states), "")
    return format_html('<span class="badge {}">{}</span>', tone, label)


def time_text(instant: datetime) -> SafeString:
    return format_html('<time datetime="{}">{}</time>', instant.isoformat(), in_words(instant, current_zone()))


def column(path: str, heading: str) -> Callable[[Any], Any]:
    """A value found by a path such as `team__name`. Times are in the challenge's zone, and sets are listed."""

    @admin.display(description=heading)
    def cell(row: Model) -> Any:
        value = _value(row, path)
        if isinstance(value, datetime):
            return time_text(value)
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if hasattr(value, "all") or isinstance(value, list):
            return ", ".join(map(str, value if isinstance(value, list) else value.all())) or None
        return None if value in (None, "") else str(value)

    return cell


def sortable(path: str, heading: str) -> Callable[[Any], Any]:
    return admin.display(ordering=path)(column(path, heading))


def status_column(field: str = "status", heading: str = "Status") -> Callable[[Any], Any]:
    @admin.display(description=heading, ordering=field)
    def cell(row: Model) -> SafeString:
        return badge(getattr(row, field), getattr(row, f"get_{field}_display")())

    return cell


Choices = Callable[[Any], Iterable[tuple[object, object]]]


def choice_filter(name: str, path: str, choices: Choices) -> type[admin.SimpleListFilter]:
    """`choices` gets the challenge. Django's own filter on a relation would list the rows of every challenge."""

    class Filter(admin.SimpleListFilter):
        title = name.capitalize()
        parameter_name = name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(str(value), str(label)) for value, label in choices(scope_of(request))]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if not self.value():
                return queryset
            known = self.value() in dict(self.lookup_choices)
            return queryset.filter(**{path: self.value()}) if known else queryset.none()

    return Filter


def related_filter(name: str, path: str) -> type[admin.SimpleListFilter]:
    """By one of the challenge's tasks, teams, releases and so on."""
    return choice_filter(name, path, lambda challenge: [(row.pk, row) for row in getattr(challenge, f"{name}s").all()])
