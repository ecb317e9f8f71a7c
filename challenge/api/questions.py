"""Answers to the organizers' questions in a request. The pages' own forms check them, so both follow the same rules."""

from collections.abc import Iterable
from typing import Any

from django import forms
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.api.serializers import SetupItemSerializer, Text
from challenge.models.questions import BaseQuestion
from challenge.presenters.questions import QUESTION_PREFIX
from challenge.refusals import Invalid
from scoring.wording import listing


class QuestionSerializer(SetupItemSerializer):
    choices = serializers.ListField(child=serializers.CharField(), help_text="Empty if the answer is free text.")
    multiple = serializers.BooleanField()


@extend_schema_field(
    {
        "type": "object",
        "additionalProperties": {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
    }
)
class AnswersField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        """Return a list of texts for each question name. A single text becomes a list of one."""
        try:
            answers = super().to_internal_value(data)
        except RecursionError:  # JSON that is nested too deeply.
            answers = None
        if not isinstance(answers, dict):
            raise serializers.ValidationError('Send an object such as {"method": ["rules"]}.')
        list_of_texts = serializers.ListField(child=Text(allow_blank=True))
        validated = {}
        for name, answer in answers.items():
            texts = answer if isinstance(answer, list) else [answer]
            validated[name] = list_of_texts.run_validation(texts)
        return validated


def answers_as_form_data(asked: Iterable[BaseQuestion], answers: dict[str, list[str]]) -> dict[str, Any]:
    """Return the answers as a browser would post them. Refuse an answer to a question that is not asked."""
    questions = {question.name: question for question in asked}
    if unknown := answers.keys() - questions.keys():
        names = listing(questions) or "none"
        raise Invalid(f"answers: There is no question {listing(sorted(unknown))}. The questions are: {names}.")

    data: dict[str, Any] = {}
    for name, texts in answers.items():
        question = questions[name]
        if question.multiple and question.choices:
            data[QUESTION_PREFIX + name] = texts
        else:
            data[QUESTION_PREFIX + name] = ", ".join(texts)
    return data


def require_valid(form: forms.BaseForm) -> None:
    """Raise `Invalid` with the form's errors, if it has any, under the API's field names."""
    causes = []
    for field, errors in form.errors.items():
        api_field = field.replace(QUESTION_PREFIX, "answers.", 1)
        for error in errors:
            causes.append(f"{api_field}: {error}")
    if causes:
        raise Invalid(*causes)
