"""The form fields for a format's options, and the values that a task stores for them."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.text import capfirst

import scoring
from challenge.policy.setup_fields import can_set_option


def option_field(option: scoring.Option, stored: Any) -> forms.Field:
    """The form field for one of a format's options, by the type of its default. `stored` is its present value."""
    label = option.name.replace("-", " ").capitalize()
    help_text = f"{capfirst(option.help)}."
    shared: dict[str, Any] = {"label": label, "required": False}
    if isinstance(option.default, bool):
        return forms.BooleanField(initial=stored, help_text=help_text, **shared)
    if isinstance(option.default, tuple):
        help_text += " Separate names with commas."
        return forms.CharField(initial=", ".join(stored), help_text=help_text, **shared)
    if option.choices:
        choices = [(value, _choice_label(option, value)) for value in option.choices]
        return forms.TypedChoiceField(
            initial=stored, help_text=help_text, choices=choices, empty_value=option.default, **shared
        )

    def refuse_paths(value: str) -> None:
        verdict = can_set_option(value, stored)
        if not verdict:
            raise forms.ValidationError(verdict.reason)

    return forms.CharField(initial=stored, help_text=help_text, max_length=200, validators=[refuse_paths], **shared)


def _choice_label(option: scoring.Option, value: str) -> str:
    if value == option.default:
        return f"{value} (default)"
    return value


def options_to_store(options: Sequence[scoring.Option], values: dict[str, Any]) -> dict[str, Any]:
    """The values that differ from their defaults, in JSON's types."""
    stored = {}
    for option in options:
        value = values[option.name]
        if value != option.default:
            stored[option.name] = list(value) if isinstance(value, tuple) else value
    return stored
