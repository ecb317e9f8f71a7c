from typing import Any

from django import forms

from challenge.models import Challenge, Question, Resource
from challenge.policy.resources import counts_as_public
from challenge.presenters.forms import Form
from submissions.services.runs import Upload

QUESTION = "question-"


class DescriptionForm(Form):
    """A run's system, in the team's words and as answers to the organizers' questions."""

    description = forms.CharField(
        label="System description",
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text="It may be published with the results, so quote no notes.",
    )

    def __init__(self, challenge: Challenge, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["description"].required = challenge.require_description
        for question in challenge.questions.all():
            self.fields[QUESTION + question.name] = _field_for(question)

    @staticmethod
    def initial_from(description: str, answers: dict[str, Any]) -> dict[str, Any]:
        return {"description": description} | {QUESTION + name: answer for name, answer in answers.items()}

    @property
    def description_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name == "description" or field.name.startswith(QUESTION)]

    @property
    def answers(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if name.startswith(QUESTION) and value}
        return {
            name.removeprefix(QUESTION): [value] if type(self.fields[name]) is forms.ChoiceField else value
            for name, value in given.items()
        }


def _field_for(question: Question) -> forms.Field:
    choices = [(choice, choice) for choice in question.choices]
    if not choices:
        return forms.CharField(label=str(question), required=False, max_length=500)
    if question.multiple:
        return forms.MultipleChoiceField(
            label=str(question), required=False, choices=choices, widget=forms.CheckboxSelectMultiple
        )
    return forms.ChoiceField(label=str(question), required=False, choices=choices, widget=forms.RadioSelect)


class ResourcesField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple
    challenge: Challenge

    def label_from_instance(self, obj: Any) -> str:
        return str(obj) if counts_as_public(obj, self.challenge) else f"{obj} (private)"


class RunForm(DescriptionForm):
    file = forms.FileField(label="Your run", max_length=255, allow_empty_file=True)
    name = forms.CharField(label="Name of this run", max_length=80, required=False)
    resources = ResourcesField(Resource.objects.none(), label="Listed resources that it uses", required=False)
    private_resources = forms.CharField(
        label="Other resources that it uses",
        max_length=2000,
        required=False,
        help_text="Anything beyond the challenge's data that is not on the list. Leave empty if there is none.",
    )

    def __init__(self, challenge: Challenge, *args: Any, **kwargs: Any) -> None:
        super().__init__(challenge, *args, **kwargs)
        field = self.fields["resources"]
        assert isinstance(field, ResourcesField)
        field.challenge, field.queryset = challenge, challenge.resources.all()
        self.private_ids = [each.pk for each in challenge.resources.all() if not counts_as_public(each, challenge)]

    def upload(self) -> Upload:
        data = self.cleaned_data
        details = {key: data[key] for key in ("name", "description", "resources", "private_resources")}
        return Upload(data["file"].name, data["file"].file, answers=self.answers, **details)
