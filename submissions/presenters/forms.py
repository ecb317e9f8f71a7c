"""The forms for uploading and describing a run. The API and the admin check their input with them too."""

from typing import Any

from django import forms

from challenge.models import Challenge, Resource
from challenge.policy.resources import counts_as_public
from challenge.presenters.forms import Form
from challenge.presenters.questions import QUESTION_PREFIX, answers_from, field_for, initial_answers
from submissions.services.uploads import Upload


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
            self.fields[QUESTION_PREFIX + question.name] = field_for(question)

    @staticmethod
    def initial_from(description: str, answers: dict[str, Any]) -> dict[str, Any]:
        """Return the initial values that show a run's description and answers."""
        return {"description": description} | initial_answers(answers)

    @property
    def description_fields(self) -> list[forms.BoundField]:
        """The description and the questions, without the fields that a subclass adds."""
        return [field for field in self if field.name == "description" or field.name.startswith(QUESTION_PREFIX)]

    @property
    def answers(self) -> dict[str, Any]:
        return answers_from(self)


class ResourcesField(forms.ModelMultipleChoiceField):
    """Checkboxes for the listed resources, which mark those that put a run in the private track."""

    widget = forms.CheckboxSelectMultiple
    challenge: Challenge

    def label_from_instance(self, obj: Any) -> str:
        return str(obj) if counts_as_public(obj, self.challenge) else f"{obj} (private)"


class RunForm(DescriptionForm):
    """A run's file and name, the resources that it uses, and its description."""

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
        field.challenge = challenge
        field.queryset = challenge.resources.all()
        # The page's script shows the track as boxes are ticked.
        self.private_ids = [each.pk for each in challenge.resources.all() if not counts_as_public(each, challenge)]

    def upload(self) -> Upload:
        return upload_from(self)


def upload_from(form: forms.BaseForm) -> Upload:
    """Return the upload in a valid form that has the fields of `RunForm`."""
    data = form.cleaned_data
    return Upload(
        file_name=data["file"].name,
        content=data["file"].file,
        name=data["name"],
        description=data["description"],
        answers=answers_from(form),
        resources=data["resources"],
        private_resources=data["private_resources"],
    )
