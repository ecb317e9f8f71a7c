"""What organizers ask: about each run's system, and of each team as it registers."""

from django.db import models

from challenge.models.setup_items import SetupItem


class BaseQuestion(SetupItem):
    """A question, whose words are its title. Without choices the answer is free text.

    Answers are stored by the question's name, as text or as a list of choices: `{"country": "Peru", "tasks": ["A"]}`.
    """

    choices = models.JSONField(default=list, blank=True)
    multiple = models.BooleanField("several answers allowed", default=False)

    class Meta(SetupItem.Meta):
        abstract = True


class Question(BaseQuestion):
    """A question about each run's system, for the systems table."""


class RegistrationQuestion(BaseQuestion):
    """A question that a team answers as it registers. Only the team and the organizers see the answer."""

    challenge = models.ForeignKey("Challenge", models.CASCADE, related_name="registration_questions")
    required = models.BooleanField(default=False, help_text="No new team can register without answering it.")
