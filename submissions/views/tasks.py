"""A task's page, where a team checks and submits runs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from challenge.models import Task
from challenge.policy.contact import with_contact
from challenge.policy.users import Person
from challenge.presenters.offers import offers
from challenge.presenters.requests import LAST_DOWNLOAD, arrival_of, now_of, person_in, signed_in, task_named
from challenge.views.rendering import render_page
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.results import can_see_own_scores
from submissions.presenters.forms import RunForm
from submissions.presenters.overview import next_change
from submissions.presenters.problems import group_problems
from submissions.presenters.progress import Progress
from submissions.presenters.runs import visible_run
from submissions.presenters.tasks import expected_files, inputs_for, validate_command
from submissions.presenters.team_runs import TeamRuns
from submissions.presenters.tickets import RECEIPT, SETTLING, Ticket, is_from_script, waiting_page
from submissions.services.checks import check_only
from submissions.services.receipts import Receipt
from submissions.services.runs import submit
from submissions.services.samples import samples_of
from submissions.services.uploads import Upload

DECLARATION_IGNORED = (
    "The resources that you declared this time were not recorded: the run keeps those below. "
    "To change them, withdraw it and send the file again, or write to the organizers."
)


@dataclass(frozen=True)
class CheckOutcome:
    """What `submissions/outcome.html` says about a file that was only checked, or that failed the check."""

    file: str
    passed: bool
    groups: list[dict[str, Any]]
    documents: int = 0


@require_http_methods(["GET", "HEAD", "POST"])
def task(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Show the task. A POST submits a run, or with the `check` button only checks it."""
    files = request.FILES  # Read before the clock, for servers that hand over a body that is still arriving.
    arrival = arrival_of(request)
    now = now_of(request)
    person = person_in(request, slug)
    task = task_named(person, name)
    if request.method != "POST":
        return _render_task(request, person, task, now)

    form = RunForm(person.challenge, request.POST, files)
    only_checking = "check" in request.POST
    if only_checking:
        form.fields["description"].required = False
    outcome = None
    if form.is_valid():
        with form.showing_refusals():
            policy.can_upload(person, task, arrival).require()
            upload = form.upload()
            if only_checking:
                outcome = _check(person, task, upload, arrival)
            else:
                receipt = submit(signed_in(request), task, upload, arrival, request.META.get(LAST_DOWNLOAD))
                request.META[RECEIPT] = receipt
                if SETTLING in request.META:
                    return HttpResponse(status=201)
                if receipt.run.status != Run.Status.INVALID:
                    return _go_to_receipt(request, receipt)
                outcome = _failed_check(receipt.run)
    if SETTLING in request.META:
        return _refusal_for_the_settler(form)
    status = 200 if outcome and outcome.passed else 400
    return _render_task(request, person, task, now, form, outcome, status)


def _refusal_for_the_settler(form: RunForm) -> JsonResponse:
    """Say why an upload from the inbox is refused, and what its sender had typed. `upload` shows both later."""
    reasons = [str(error) for error in form.non_field_errors()]
    typed = {}
    for field in form:
        reasons += [f"{field.label}: {error}" for error in field.errors]
        if field.name != "file" and not field.errors:
            typed[field.name] = field.value()
    return JsonResponse({"code": "refused", "detail": "\n".join(reasons), "typed": typed}, status=400)


@require_safe
@login_required
def upload(request: HttpRequest, slug: str, name: str, ticket: str) -> HttpResponse:
    """Show what came of an upload that was acknowledged: that it waits, its receipt, or the form with the reason."""
    upload = Ticket.read(slug, name, ticket)
    outcome = upload.outcome_for(request.user)
    if outcome is None:
        return waiting_page(upload)
    person = person_in(request, slug)
    task = get_object_or_404(person.challenge.tasks.with_related(), name=name)
    now = now_of(request)
    if outcome.run_id is None:
        form = RunForm(person.challenge, initial=outcome.typed)
        return _render_task(request, person, task, now, form, status=400, refusal=outcome.detail)

    run = visible_run(person, name, outcome.run_id)
    if run.status != Run.Status.INVALID or not policy.can_read_run(person, run, now):
        return _go_to_receipt(request, Receipt(run, outcome.repeated, outcome.declaration_ignored))
    form = RunForm(person.challenge, initial=_initial_from_last_run([run]) | {"name": run.name})
    return _render_task(request, person, task, now, form, _failed_check(run), status=400)


def _failed_check(run: Run) -> CheckOutcome:
    return CheckOutcome(run.file.name, passed=False, groups=group_problems(run.problems))


def _check(person: Person, task: Task, upload: Upload, arrival: datetime) -> CheckOutcome:
    check = check_only(person, task, upload.file_name, upload.content, arrival)
    groups = group_problems(problem.as_dict() for problem in check.problems)
    return CheckOutcome(upload.file_name, passed=check.ok, groups=groups, documents=check.documents)


def _go_to_receipt(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    """Send the browser to the run's page.

    The upload script gets the URL in a 201. It cannot read a redirect without following it, which would use up the
    page's messages.
    """
    if receipt.repeated:
        messages.info(request, "We already have exactly this file. Here is its receipt.")
    if receipt.declaration_ignored:
        messages.warning(request, with_contact(DECLARATION_IGNORED, receipt.run.task.challenge))
    if is_from_script(request):
        return HttpResponse(status=201, headers={"Location": receipt.run.get_absolute_url()})
    return redirect(receipt.run)


def _render_task(
    request: HttpRequest,
    person: Person,
    task: Task,
    now: datetime,
    form: RunForm | None = None,
    outcome: CheckOutcome | None = None,
    status: int = 200,
    refusal: str = "",
) -> HttpResponse:
    challenge = person.challenge
    progress = Progress.of(person, task, now)
    can_upload = policy.can_upload(person, task, now)
    if form is None and can_upload:
        form = RunForm(challenge, initial=_initial_from_last_run(progress.runs))
    changes_at = [task.opens.at, progress.deadline]
    if task.results:
        changes_at.append(task.results.at)
    if progress.next_free_run:
        changes_at.append(progress.next_free_run)
    show_scores = bool(can_see_own_scores(person, task, now))
    context = {
        "task": task,
        "progress": progress,
        "team_runs": TeamRuns.of(task, progress.runs, request.GET.get("page"), show_scores=show_scores),
        "show_scores": show_scores,
        "can_upload": can_upload,
        "form": form,
        "outcome": outcome,
        "refusal": refusal,
        "has_answer": bool(outcome or refusal or (form and form.is_bound)),
        "upload_limit": settings.LIMITS.upload_bytes,
        "inputs": inputs_for(task, offers(person, now)),
        "samples": list(samples_of(task)) if can_upload else [],
        "format": task.scoring_format,
        "expected_files": expected_files(person, task, now) or [],
        "validate_command": validate_command(task),
        "next_change": next_change(changes_at, now),
    }
    return render_page(request, "submissions/task.html", person, context, status)


def _initial_from_last_run(runs: list[Run]) -> dict[str, Any]:
    """Return the form's initial values: what the team said about its last run, since most come from one system."""
    if not runs:
        return {}
    last = runs[-1]
    initial = RunForm.initial_from(last.description, last.answers)
    initial["resources"] = list(last.resources.all())
    initial["private_resources"] = last.private_resources
    return initial


@require_safe
def sample(request: HttpRequest, slug: str, name: str, sample: str) -> FileResponse:
    """Send one of the demo's sample runs to someone who may upload it."""
    person = person_in(request, slug)
    task = get_object_or_404(person.challenge.tasks.with_related(), name=name)
    path = samples_of(task).get(sample)
    if path is None or not policy.can_upload(person, task, now_of(request)):
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True)
