"""Checks what a request says about a run with the page's own forms, so that both follow the same rules."""

from typing import Any, TypeVar

from django import forms

from challenge.api.questions import answers_as_form_data, require_valid
from challenge.models import Challenge
from submissions.presenters.forms import DescriptionForm

FormT = TypeVar("FormT", bound=DescriptionForm)


def valid_form(form_class: type[FormT], challenge: Challenge, body: dict[str, Any]) -> FormT:
    """Return the form filled in from a request's body. Raise `Invalid` with its errors, under the API's field names."""
    data = body | answers_as_form_data(challenge.questions.all(), body.get("answers", {}))
    form = form_class(challenge, data=data, files=body)
    resources = form.fields.get("resources")
    if isinstance(resources, forms.ModelMultipleChoiceField):
        resources.error_messages["invalid_choice"] = "%(value)s is not an id on this challenge's resource list."
    require_valid(form)
    return form
