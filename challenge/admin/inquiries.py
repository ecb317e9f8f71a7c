"""What participants have asked: answering in private, and publishing an answer for all teams."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from challenge.admin.base import ScopedAdmin
from challenge.admin.fields import TextField
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import choice_filter, column, sortable, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Inquiry
from challenge.policy.agreements import holds
from challenge.policy.inquiries import LONGEST_TEXT
from challenge.policy.users import Person
from challenge.services.inquiries import answer_in_private, asker_can_read, publish_answer, unpublish_answer

Status = Inquiry.Status


class AnswerForm(PlainForm):
    lead = "admin/parts/inquiry.html"
    answer = TextField(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 8}), help_text="Markdown.")

    def prepare(self) -> None:
        self.initial = {"answer": self.row.answer}
        asker = Person.of(self.row.asked_by, self.challenge)
        missing = [f"“{agreement}”" for agreement in self.challenge.agreements.all() if not holds(asker, agreement)]
        if missing:
            self.fields["answer"].help_text += f" Quote no notes: the asker does not hold {', '.join(missing)}."


class PublishForm(PlainForm):
    question = TextField(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 6}), help_text="As all teams read it.")
    answer = TextField(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 8}), help_text="Markdown.")
    is_edited = forms.BooleanField(
        label="Neither text quotes protected data or tells who asked",
        help_text="Members of approved teams read this before they have signed anything.",
    )

    def prepare(self) -> None:
        self.initial = {
            "question": self.row.published_question or self.row.text,
            "answer": self.row.published_answer or self.row.answer,
        }


class InquiryAdmin(ScopedAdmin):
    route = "inquiries"
    introduction = "What teams have asked you. Publish any answer that is a ruling, so that every team has it."
    list_display = ["question", column("team", "Team"), sortable("asked_at", "Asked"), status_column()]
    list_filter = [choice_filter("status", "status", lambda challenge: Status.choices)]
    list_select_related = ["team"]
    row_template = "admin/inquiry.html"

    @admin.display
    def question(self, inquiry: Inquiry) -> str:
        return f"{inquiry.pk}. {Truncator(inquiry.text).chars(120)}"

    def row_context(self, request: HttpRequest, row: Inquiry) -> dict[str, Any]:
        return {"asker_can_read": asker_can_read(row)}

    @operation(
        "Answer for all teams",
        "All approved teams are told, and read both texts. The public does not, and the asker is not named.",
        form=PublishForm,
        when=lambda inquiry: inquiry.status != Status.PUBLISHED,
    )
    def publish(self, request: OperationRequest, inquiry: Inquiry) -> str:
        question = request["question"]
        answer = request["answer"]
        if names := _names_in(f"{question}\n{answer}", inquiry):
            request.confirm("This may tell who asked", [("The texts hold", names)])
        publish_answer(request.actor, inquiry, question, answer, request.now)
        return "All teams can read the answer."

    @operation(
        "Correct the published answer",
        "All approved teams are told that it has changed.",
        form=PublishForm,
        when=lambda inquiry: inquiry.status == Status.PUBLISHED,
    )
    def correct(self, request: OperationRequest, inquiry: Inquiry) -> str:
        return self.publish(request, inquiry)

    @operation("Answer in private", "Only the asker reads it. It replaces any earlier private answer.", form=AnswerForm)
    def answer(self, request: OperationRequest, inquiry: Inquiry) -> str:
        answer_in_private(request.actor, inquiry, request["answer"], request.now)
        return "The answer is saved."

    @operation(
        "Unpublish",
        "Teams can no longer read the question and its answer.",
        form=ToldReasonForm,
        when=lambda inquiry: inquiry.status == Status.PUBLISHED,
        danger=True,
    )
    def unpublish(self, request: OperationRequest, inquiry: Inquiry) -> str:
        unpublish_answer(request.actor, inquiry, request.now, request.reason)
        return "The answer is no longer published."


def _names_in(text: str, inquiry: Inquiry) -> list[str]:
    """Return those of the asker's address, name and team that stand in the text."""
    names = [inquiry.asked_by.email, inquiry.asked_by.name, inquiry.team.name]
    return [name for name in names if name and name.casefold() in text.casefold()]
