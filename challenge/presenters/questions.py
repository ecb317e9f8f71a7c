"""The organizers' questions as form fields, and a form's answers as they are stored."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from challenge.models.questions import BaseQuestion, RegistrationQuestion
from challenge.presenters.forms import Form

# The field for an organizers' question is named with this and the question's name.
QUESTION_PREFIX = "question-"


def field_for(question: BaseQuestion, *, required: bool = False) -> forms.Field:
    """Return the field for a question: free text, checkboxes or radio buttons."""
    label = str(question)
    choices = [(choice, choice) for choice in question.choices]
    if not choices:
        return forms.CharField(label=label, required=required, max_length=500)
    if question.multiple:
        return forms.MultipleChoiceField(
            label=label, required=required, choices=choices, widget=forms.CheckboxSelectMultiple
        )
    return forms.ChoiceField(label=label, required=required, choices=choices, widget=forms.RadioSelect)


def initial_answers(answers: Mapping[str, Any]) -> dict[str, Any]:
    """Return the initial values with which a form shows stored answers."""
    return {QUESTION_PREFIX + name: answer for name, answer in answers.items()}


def answers_from(form: forms.BaseForm) -> dict[str, Any]:
    """Return a valid form's answers as they are stored: by question name, text or a list of choices."""
    answers = {}
    for name, value in form.cleaned_data.items():
        if not name.startswith(QUESTION_PREFIX) or not value:
            continue
        is_single_choice = type(form.fields[name]) is forms.ChoiceField
        answers[name.removeprefix(QUESTION_PREFIX)] = [value] if is_single_choice else value
    return answers


class RegistrationForm(Form):
    """A form that ends with some of the challenge's registration questions."""

    def __init__(self, questions: Iterable[RegistrationQuestion], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.questions = list(questions)
        for question in self.questions:
            field = field_for(question, required=question.required)
            field.help_text = "Only your team and the organizers see this."
            self.fields[QUESTION_PREFIX + question.name] = field

    def answers_over(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return the stored answers, with this valid form's in place of those to the questions that it asks."""
        answers = dict(stored)
        for question in self.questions:
            answers.pop(question.name, None)
        return answers | answers_from(self)
