"""Rewording a question's choices, with the answers that runs have given."""

from django import forms
from django.template.defaultfilters import pluralize

from challenge.admin import questions
from challenge.admin.operations import OperationRequest
from submissions.services.questions import reword_answers, rewordings


class QuestionForm(questions.QuestionForm):
    keep_answers = forms.BooleanField(
        label="A changed line is the same choice in other words",
        required=False,
        initial=True,
        help_text="Runs that chose it keep their answer. Add or remove the lines next to it in a separate save.",
    )

    def prepare(self) -> None:
        super().prepare()
        if self.row is None or not self.row.choices:
            del self.fields["keep_answers"]

    def write(self, request: OperationRequest) -> None:
        super().write(request)
        if not self.cleaned_data.get("keep_answers"):
            return
        reworded = rewordings(self.row.choices, self.instance.choices)
        lines = []
        for old, count in sorted(reword_answers(self.instance, reworded).items()):
            lines.append(f"“{old}” becomes “{reworded[old]}” in {count} run{pluralize(count)}.")
        if lines:
            self.consequences = [("Answers are reworded", lines)]


class QuestionAdmin(questions.QuestionAdmin):
    form = QuestionForm
    fieldsets = [(None, {"fields": ["name", "title", "choices", "keep_answers", "multiple"]})]
