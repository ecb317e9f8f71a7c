"""The questions that are asked about the system behind each run."""

from django.contrib import admin

from challenge.admin.fields import LinesField
from challenge.admin.lists import column
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.models import Question


class QuestionForm(SetupForm):
    runs_use_the_name = True
    choices = LinesField(label="Choices", required=False, help_text="One on each line. Empty: the answer is free text.")

    def prepare(self) -> None:
        super().prepare()
        self.fields["title"].label = "Question"


class QuestionAdmin(SetupItemAdmin):
    route = "questions"
    introduction = "Asked about the system behind each run. The answers make the results' table of systems."
    list_display = ["question", column("choices", "Choices"), column("multiple", "Several answers")]
    form = QuestionForm
    fieldsets = [(None, {"fields": ["name", "title", "choices", "multiple"]})]

    @admin.display
    def question(self, question: Question) -> str:
        return str(question)
