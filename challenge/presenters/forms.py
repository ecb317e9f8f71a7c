"""The base class of the participants' forms, and helpers that read a POST."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from challenge.refusals import Refusal

# A longer number may not fit the database's 64-bit integers.
MAX_ID_DIGITS = 18


class Form(forms.Form):
    """A form with no colon after its labels, which can show a service's refusal."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("label_suffix", "")
        super().__init__(*args, **kwargs)

    @contextmanager
    def showing_refusals(self, field: str | None = None) -> Iterator[None]:
        """Turn a refusal in the block into the form's error, so the page comes back with what was typed."""
        try:
            yield
        except Refusal as refusal:
            self.add_error(field, refusal.detail)


def post_data(request: HttpRequest, button: str | None = None) -> QueryDict | None:
    """The data to bind a form to: that of a POST, or None. With `button`, only if that button was pressed."""
    if request.method != "POST":
        return None
    if button is not None and button not in request.POST:
        return None
    return request.POST


def posted_id(request: HttpRequest, key: str) -> int:
    """The id of the row that a button names. Anything else gives 0, which no row has."""
    value = request.POST.get(key, "")
    if value.isdecimal() and len(value) <= MAX_ID_DIGITS:
        return int(value)
    return 0


def form_status(*shown_forms: forms.BaseForm) -> int:
    """The HTTP status of a page with these forms: 400 if one has errors, else 200."""
    if any(form.errors for form in shown_forms):
        return 400
    return 200
