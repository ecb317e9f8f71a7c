"""The form field for what ranks a task: a measure's name, or several names with their weights."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join

import scoring

EXAMPLE = "rouge1 = 2, rouge2 = 1"


class RankByField(forms.CharField):
    """Reads `bleu` as that name, and `rouge1 = 2, rouge2 = 1` as weights by name. A weight that is left out is 1."""

    def __init__(self) -> None:
        super().__init__(label="Rank by", required=False, max_length=400, empty_value="")

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return ", ".join(f"{name} = {weight}" for name, weight in sorted(value.items()))
        return value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> str | dict[str, float]:
        text: str = super().clean(value)
        if "," not in text and "=" not in text:
            return text
        weights = {}
        for part in text.split(","):
            name, _, weight = part.partition("=")
            name = name.strip()
            if not name or name in weights:
                raise forms.ValidationError(f"Name each measure once, as in “{EXAMPLE}”.")
            weights[name] = _weight(weight.strip() or "1")
        return weights


def _weight(text: str) -> float:
    """Return a weight as a number. A whole number stays one, as it does in a definition file."""
    if text.isdecimal():
        return int(text)
    try:
        weight = float(text)
    except ValueError:
        weight = 0
    if not 0 < weight < float("inf"):
        raise forms.ValidationError(f"A weight must be a number above 0, as in “{EXAMPLE}”, not “{text}”.")
    return weight


def rank_by_help(formats: Iterable[type[scoring.Format]]) -> str:
    """Return the field's help, with a sentence on each format's measures. admin.js shows that of the chosen one."""
    sentences = []
    for task_format in formats:
        names = ", ".join(measure.name for measure in task_format().measures)
        sentences.append((task_format.name, names or "only the outside measures below"))
    measures = format_html_join("", '<span data-measures-of="{}" hidden>This format has: {}. </span>', sentences)
    return format_html("{}Empty: the first. For a weighted mean, write “{}”.", measures, EXAMPLE)
