"""Checks what a request says about a run with the page's own forms, so that both follow the same rules."""

from typing import Any, TypeVar

from django import forms

from challenge.models import Challenge
from challenge.refusals import Invalid
from scoring.wording import listing
from submissions.presenters.forms import QUESTION_PREFIX, DescriptionForm

FormT = TypeVar("FormT", bound=DescriptionForm)


def valid_form(form_class: type[FormT], challenge: Challenge, body: dict[str, Any]) -> FormT:
    """Return the form filled in from a request's body. Raise `Invalid` with its errors, under the API's field names."""
    data = body | _answers_as_form_data(challenge, body.get("answers", {}))
    form = form_class(challenge, data=data, files=body)
    resources = form.fields.get("resources")
    if isinstance(resources, forms.ModelMultipleChoiceField):
        resources.error_messages["invalid_choice"] = "%(value)s is not an id on this challenge's resource list."
    if form.is_valid():
        return form

    causes = []
    for field, errors in form.errors.items():
        api_field = field.replace(QUESTION_PREFIX, "answers.", 1)
        for error in errors:
            causes.append(f"{api_field}: {error}")
    raise Invalid(*causes)


def _answers_as_form_data(challenge: Challenge, answers: dict[str, list[str]]) -> dict[str, Any]:
    """Return the answers as a browser would post them. Refuse an answer to a question that is not asked."""
    questions = {question.name: question for question in challenge.questions.all()}
    if unknown := answers.keys() - questions.keys():
        asked = listing(questions) or "none"
        raise Invalid(f"answers: There is no question {listing(sorted(unknown))}. The questions are: {asked}.")

    data: dict[str, Any] = {}
    for name, texts in answers.items():
        question = questions[name]
        if question.multiple and question.choices:
            data[QUESTION_PREFIX + name] = texts
        else:
            data[QUESTION_PREFIX + name] = ", ".join(texts)
    return data
