"""The API's routes for checking, submitting, describing, choosing, withdrawing and downloading runs."""

from functools import cached_property

from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.files import file_responses, send_file
from challenge.presenters.files import will_send
from challenge.presenters.requests import LAST_DOWNLOAD, arrival_of
from challenge.refusals import Invalid
from scoring import Problem
from submissions.api.receipts import (
    CheckSerializer,
    DescriptionSerializer,
    FileToCheckSerializer,
    NewRunSerializer,
    RunSerializer,
    TicketSerializer,
)
from submissions.api.run_forms import valid_form
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.presenters.forms import DescriptionForm, RunForm
from submissions.presenters.runs import visible_run_of
from submissions.presenters.tickets import ACKNOWLEDGED, RECEIPT, SETTLING, Ticket, waiting_json
from submissions.services import runs as services
from submissions.services.checks import check_only
from submissions.services.chosen_runs import set_chosen
from submissions.services.receipts import Receipt

MULTIPART = "multipart/form-data"
PREFER = OpenApiParameter(
    "Prefer", str, "header", description="`respond-async` asks for a 202 as soon as the upload is stored."
)
UPLOAD_RESPONSES = {
    201: OpenApiResponse(RunSerializer, "The receipt of a new run."),
    200: OpenApiResponse(RunSerializer, "The site already has these bytes. This is their first receipt."),
    202: OpenApiResponse(TicketSerializer, "The upload is stored with its time, and waits to be settled."),
}


def failed_check(problems: list[Problem]) -> Invalid:
    """Return the refusal of a run that has errors."""
    detail = "The run failed the check, and took no slot. Mend the errors and send it again."
    return Invalid(detail, code="check_failed", problems=problems)


@extend_schema(tags=["Runs"])
class RunRoute(SignedInView):
    @cached_property
    def run(self) -> Run:
        """The run that the URL names."""
        task = self.task  # Outside the `try`, so that an unknown task keeps its own message.
        try:
            return visible_run_of(self.person, task, self.kwargs["pk"])
        except Http404:
            raise Http404(f"Your team has no run with this id for “{task}”.") from None

    def answer_upload(self, receipt: Receipt) -> Response:
        """Respond with an upload's receipt. A run that is invalid or late makes it a refusal."""
        run = receipt.run
        if run.status == Run.Status.INVALID:
            raise failed_check([Problem(**problem) for problem in run.problems])
        status = 200 if receipt.repeated else 201
        response = self.respond(RunSerializer, run, status)
        if receipt.declaration_ignored:
            response.data["declaration_ignored"] = True
        if run.status == Run.Status.LATE:
            why_late = policy.is_on_time(self.task, self.person.team, run.received_at).reason or run.status_reason
            detail = f"{why_late} The run is kept, marked late, and does not count unless an organizer admits it."
            return Response({"code": "late", "detail": detail.strip(), **response.data}, 403)
        return response


class Runs(RunRoute):
    def check_throttles(self, request: Request) -> None:
        """Do not count an upload from the inbox that would pass anyway. Counting is a write, which slows a rush."""
        if request.META.get(SETTLING) and self.cannot_wait():
            return
        super().check_throttles(request)

    def cannot_wait(self) -> bool:
        """Let an upload that is on time past the rate limit, since waiting could make it late."""
        if self.request.method != "POST":
            return False
        return bool(policy.can_upload_on_time(self.person, self.task, arrival_of(self.request)))

    @extend_schema("list_runs", summary="Your team's runs", responses=RunSerializer(many=True))
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Every upload that got a receipt, oldest first."""
        team = self.person.team
        runs = Run.objects.with_receipt().with_related().filter(task=self.task)
        if team is None:
            return self.paged(RunSerializer, runs.none())
        return self.paged(RunSerializer, runs.filter(team=team))

    @extend_schema(
        "submit_run",
        summary="Submit a run",
        request={MULTIPART: NewRunSerializer},
        parameters=[PREFER],
        responses=UPLOAD_RESPONSES,
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """It counts if its last byte arrives before your deadline, and it is safe to send again.

        A failed check is 400 with `problems` and takes no slot. With every slot used, the answer is 409 `run_limit`,
        and with the day's runs used, 409 `daily_limit`.
        A late run is kept but not counted: 403 `late`, with the receipt's fields.
        """
        _ = request.data  # Read before the clock, for servers that hand over a body that is still arriving.
        arrival = arrival_of(request)
        policy.can_upload(self.person, self.task, arrival).require()
        form = valid_form(RunForm, self.person.challenge, self.body(NewRunSerializer))
        receipt = services.submit_as(self.person, self.task, form.upload(), arrival, request.META.get(LAST_DOWNLOAD))
        request.META[RECEIPT] = receipt
        if request.META.get(ACKNOWLEDGED):
            return Response(status=201)  # Its sender asks for the receipt later.
        return self.answer_upload(receipt)


class OneUpload(RunRoute):
    @extend_schema("get_upload", summary="What came of an upload", responses=UPLOAD_RESPONSES)
    def get(self, request: Request, slug: str, name: str, ticket: str) -> HttpResponseBase:
        """202 while it waits. Then the answer that submitting gives without `Prefer`, refusals included."""
        upload = Ticket.read(slug, name, ticket)
        outcome = upload.outcome_for(self.user)
        if outcome is None:
            return waiting_json(upload)
        if outcome.run_id is None:
            return Response({"code": outcome.code, "detail": outcome.detail}, outcome.status)
        run = visible_run_of(self.person, self.task, outcome.run_id)
        if run.status == Run.Status.INVALID:
            policy.can_read_run(self.person, run, self.now).require()  # Its problems quote notes.
        return self.answer_upload(Receipt(run, outcome.repeated, outcome.declaration_ignored))


class Check(RunRoute):
    @extend_schema(
        "check_run",
        summary="Check a run without submitting",
        request={MULTIPART: FileToCheckSerializer},
        responses=CheckSerializer,
    )
    def post(self, request: Request, slug: str, name: str) -> Response:
        """Nothing is stored and no slot is taken. A failed check is 400 with `problems`."""
        policy.can_upload(self.person, self.task, self.now).require()
        file = self.body(FileToCheckSerializer)["file"]
        check = check_only(self.person, self.task, file.name, file.file, self.now)
        if not check.ok:
            raise failed_check(check.problems)
        return self.respond(CheckSerializer, check)


class OneRun(RunRoute):
    @extend_schema("get_run", summary="A run's receipt", responses=RunSerializer)
    def get(self, request: Request, slug: str, name: str, pk: int) -> Response:
        return self.respond(RunSerializer, self.run)

    @extend_schema(
        "describe_run", summary="Describe its system", request=DescriptionSerializer, responses=RunSerializer
    )
    def patch(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """Also after the deadline. What you leave out stays as it is; an empty answer clears that answer."""
        run = self.run
        policy.can_describe(self.person, run).require()
        body = self.changes(DescriptionSerializer)
        form = valid_form(DescriptionForm, self.person.challenge, {"description": run.description} | body)
        sent_answers = body.get("answers", {})
        answers = {question: answer for question, answer in run.answers.items() if question not in sent_answers}
        answers.update(form.answers)
        description = form.cleaned_data["description"]
        services.describe(self.user, run, self.now, description=description, answers=answers)
        return self.respond(RunSerializer, run)


class Withdraw(RunRoute):
    @extend_schema("withdraw_run", summary="Withdraw a run", request=None, responses=RunSerializer)
    def post(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """Until the deadline. It frees the run's slot, unless the task shows scores at once."""
        services.withdraw(self.user, self.run, self.now)
        return self.respond(RunSerializer, self.run)

    def cannot_wait(self) -> bool:
        """Let a valid withdrawal past the rate limit: a team with no free slot must withdraw before it can upload."""
        return bool(policy.can_withdraw(self.person, self.run, self.now))


class Choose(RunRoute):
    @extend_schema("choose_run", summary="Rank by this run", request=None, responses=RunSerializer)
    def post(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """Until the deadline, where `ranked_run` is `chosen`. It replaces your team's earlier choice in its track."""
        set_chosen(self.user, self.run, self.now, chosen=True)
        return self.respond(RunSerializer, self.run)

    @extend_schema("unchoose_run", summary="Take the choice back", responses={200: RunSerializer})
    def delete(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """Without a chosen run, your team ranks by its last."""
        set_chosen(self.user, self.run, self.now, chosen=False)
        return self.respond(RunSerializer, self.run)

    def cannot_wait(self) -> bool:
        """Let a valid choice past the rate limit, since waiting could make it late."""
        return bool(policy.can_choose(self.person, self.run, self.now))


class RunFile(RunRoute):
    @extend_schema(
        "download_run",
        summary="A run's file",
        responses=file_responses("application/zip", "application/octet-stream"),
    )
    def get(self, request: Request, slug: str, name: str, pk: int) -> HttpResponseBase:
        """As it was uploaded. It quotes notes, so it needs the agreements that they need."""
        stored = services.start_run_download(self.person, self.run, self.now, will_send(request))
        return send_file(request, stored)
