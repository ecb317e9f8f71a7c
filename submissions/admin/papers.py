"""The teams' system papers: reading them, downloading them all, and ruling on one."""

from typing import Any

from django.contrib import admin
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import badge, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import challenge_of
from challenge.models import Challenge, Team
from challenge.policy.users import Person
from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import now_of
from submissions.models import Paper
from submissions.policy import papers as policy
from submissions.services.paper_files import fetch_code, pack_papers
from submissions.services.papers import rule_on_paper


class PaperAdmin(ScopedAdmin):
    route = "papers"
    challenge_path = "team__challenge"
    row_template = "admin/paper.html"
    change_list_template = "admin/paper_list.html"
    list_display = [
        sortable("title", "Title"),
        sortable("team__name", "Team"),
        sortable("sent_at", "Sent"),
        "state",
        "public",
    ]
    list_select_related = ["team__challenge__papers_due"]
    search_fields = ["title", "authors", "team__name"]

    @admin.display
    def state(self, paper: Paper) -> str:
        state = policy.counts(paper).code or "counted"
        return badge(state, state.replace("_", " ").capitalize())

    @admin.display
    def public(self, paper: Paper) -> str:
        return "Yes" if policy.is_public(paper) else "No"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        missing = challenge_of(request).teams.filter(status=Team.Status.APPROVED, paper=None)
        return super().changelist_view(request, {"teams_without_paper": missing})

    def row_context(self, request: HttpRequest, row: Paper) -> dict[str, Any]:
        return {"counts": policy.counts(row), "is_public": policy.is_public(row)}

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("<int:pk>/code/", self.code, "code")]

    def code(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        paper = self.row(request, pk)
        if paper.code is None:
            raise Http404("This paper has no archive of code.")
        person = Person.of(request.user, challenge_of(request))
        return file_response(request, fetch_code(person, paper, now_of(request), will_send(request)))

    @operation(
        "Download all",
        "One zip with every PDF and archive of code, and a table of all papers. Nobody has checked what the archives "
        "hold, so open them with care.",
        form=PlainForm,
        on_list=True,
    )
    def download(self, request: OperationRequest, challenge: Challenge) -> FileResponse:
        packed = pack_papers(Person.of(request.actor, challenge), request.now)
        return FileResponse(packed, as_attachment=True, filename=f"{challenge.slug}-papers.zip")

    @operation(
        "Accept",
        "It counts although it was late or rejected, and is public if its team agrees.",
        form=ToldReasonForm,
        when=lambda paper: not policy.counts(paper),
    )
    def accept(self, request: OperationRequest, paper: Paper) -> str:
        rule_on_paper(request.actor, paper, Paper.Ruling.ACCEPTED, request.now, request.reason)
        return "The paper counts."

    @operation(
        "Reject",
        "For a placeholder, or a paper that quotes protected data. It neither counts nor is public, until you accept "
        "it or its team replaces it. A replacement after the deadline is late.",
        form=ToldReasonForm,
        when=lambda paper: paper.ruling != Paper.Ruling.REJECTED,
        danger=True,
    )
    def reject(self, request: OperationRequest, paper: Paper) -> str:
        rule_on_paper(request.actor, paper, Paper.Ruling.REJECTED, request.now, request.reason)
        return "The paper is rejected."
