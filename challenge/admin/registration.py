"""The questions that teams answer as they register."""

from challenge.admin.lists import column
from challenge.admin.questions import QuestionAdmin, QuestionForm
from challenge.policy.setup_fields import can_rename_what_teams_answered


class RegistrationQuestionForm(QuestionForm):
    runs_use_the_name = False

    def prepare(self) -> None:
        super().prepare()
        if self.row is not None:
            self.disable_unless(can_rename_what_teams_answered(self.row), "name")


class RegistrationQuestionAdmin(QuestionAdmin):
    route = "teams/registration"  # Under the tab of Teams, whose list links here.
    introduction = "Asked of each new team. Its lead can change the answers. They are on its page and in the export."
    list_display = [*QuestionAdmin.list_display, column("required", "Required")]
    form = RegistrationQuestionForm
    fieldsets = [(None, {"fields": ["name", "title", "choices", "multiple", "required"]})]
