import shlex
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from challenge.models import Task
from challenge.policy.releases import can_read_texts
from challenge.policy.users import Person
from challenge.presenters.offers import offers
from challenge.presenters.requests import arrival_of, now_of, person_in, signed_in
from challenge.views.rendering import render_page
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.results import can_see_own_scores
from submissions.policy.tracks import track_of
from submissions.services.checks import check_only, texts_of
from submissions.services.runs import submit
from submissions.services.samples import samples_of
from submissions.views.forms import RunForm
from submissions.views.problems import grouped
from submissions.views.progress import Progress


@require_http_methods(["GET", "HEAD", "POST"])
def task(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    files = request.FILES  # Read before the clock, for servers that hand over a body that is still arriving.
    arrival, now = arrival_of(request), now_of(request)
    person = person_in(request, slug)
    task = get_object_or_404(person.challenge.tasks.with_parts(), name=name)
    if request.method != "POST":
        return _page(request, person, task, now, None, {})
    form = RunForm(person.challenge, request.POST, files)
    outcome: dict[str, Any] = {}
    if "check" in request.POST:
        form.fields["description"].required = False
    if form.is_valid():
        with form.showing_refusals():
            policy.can_upload(person, task, arrival).require()
            upload = form.upload()
            if "check" in request.POST:
                check = check_only(person, task, upload.file_name, upload.content, arrival)
                problems = [problem.as_dict() for problem in check.problems]
                outcome = {"passed": check.ok, "documents": check.documents}
            else:
                receipt = submit(signed_in(request), task, upload, arrival)
                if receipt.run.status != Run.Status.INVALID:
                    if receipt.repeated:
                        messages.info(request, "We already have exactly this file. Here is its receipt.")
                    return _go_to(request, receipt.run)
                problems, outcome = receipt.run.problems, {"passed": False}
            outcome |= {"file": upload.file_name, "groups": grouped(problems)}
    status = 200 if outcome.get("passed") else 400
    return _page(request, person, task, now, form, outcome, status)


def _go_to(request: HttpRequest, run: Run) -> HttpResponse:
    """The page's script cannot read a redirect without following it, which would use up the page's messages."""
    if request.headers.get("X-Requested-With") == "XMLHttpRequest":
        return HttpResponse(status=201, headers={"Location": run.get_absolute_url()})
    return redirect(run)


def _page(
    request: HttpRequest,
    person: Person,
    task: Task,
    now: datetime,
    form: RunForm | None,
    outcome: dict[str, Any],
    status: int = 200,
) -> HttpResponse:
    challenge, progress = person.challenge, Progress.of(person, task, now)
    datasets, scoring_format = set(task.datasets.all()), task.scoring_format
    can_upload = policy.can_upload(person, task, now)
    has_texts = can_read_texts(person, task, now)
    changes = [task.opens.at, progress.deadline, *([task.results.at] if task.results else [])]
    context = {
        "task": task,
        "progress": progress,
        "runs": [(run, track_of(run, challenge)) for run in progress.runs],
        "show_scores": can_see_own_scores(person, task, now),
        "can_upload": can_upload,
        "form": form or (RunForm(challenge, initial=_like_the_last(progress.runs)) if can_upload else None),
        "outcome": outcome,
        "upload_limit": settings.LIMITS.upload_bytes,
        "inputs": [
            each for each in offers(person, now) if each.verdict and datasets & set(each.release.datasets.all())
        ],
        "samples": list(samples_of(task)) if can_upload else [],
        "format": scoring_format,
        "expected_files": texts_of(task).expected_files() if has_texts else [],
        "validate_command": shlex.join(["sharedtask", "validate", task.format, "TEXTS", "RUN", *scoring_format.flags]),
        "next_change": min((instant for instant in changes if instant > now), default=None),
    }
    return render_page(request, "submissions/task.html", person, context, status)


def _like_the_last(runs: list[Run]) -> dict[str, Any]:
    """A team's runs mostly come from one system, and minutes count."""
    if not runs:
        return {}
    last = runs[-1]
    declared = {"resources": list(last.resources.all()), "private_resources": last.private_resources}
    return RunForm.initial_from(last.description, last.answers) | declared


@require_safe
def sample(request: HttpRequest, slug: str, name: str, sample: str) -> FileResponse:
    person = person_in(request, slug)
    task = get_object_or_404(person.challenge.tasks.with_parts(), name=name)
    path = samples_of(task).get(sample)
    if path is None or not policy.can_upload(person, task, now_of(request)):
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True)
