from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest

from challenge.refusals import Refusal


class Form(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("label_suffix", "")
        super().__init__(*args, **kwargs)

    @contextmanager
    def showing_refusals(self, field: str | None = None) -> Iterator[None]:
        """A service's refusal becomes the form's error, so the page comes back with what was typed."""
        try:
            yield
        except Refusal as refusal:
            self.add_error(field, refusal.detail)


def posted_id(request: HttpRequest, key: str) -> int:
    """The row that a button names, or 0, which no row has."""
    value = request.POST.get(key, "")
    return int(value) if value.isdecimal() and len(value) < 19 else 0
