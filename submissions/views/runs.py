from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from challenge.policy.users import Person
from challenge.presenters.files import file_response
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_page, render_refusal
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.policy.tracks import track_of
from submissions.services import runs as services
from submissions.views.forms import DescriptionForm
from submissions.views.problems import grouped
from submissions.views.progress import Progress


def visible_run(person: Person, task_name: str, pk: int) -> Run:
    """Another team's run is not found, rather than forbidden."""
    task = get_object_or_404(person.challenge.tasks.with_parts(), name=task_name)
    run = get_object_or_404(Run.objects.with_parts(), task=task, pk=pk)
    run.task = task
    if not policy.can_see_run(person, run):
        raise Http404
    return run


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def receipt(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    person, now = person_in(request, slug), now_of(request)
    run, challenge = visible_run(person, name, pk), person.challenge
    initial = DescriptionForm.initial_from(run.description, run.answers)
    form = DescriptionForm(challenge, request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            description = form.cleaned_data["description"]
            services.describe(signed_in(request), run, now, description=description, answers=form.answers)
            messages.success(request, "The description is saved.")
            return redirect(run)
    can_read = policy.can_read_run(person, run)
    published = run.task.editions.without_content().exclude(number=None).last()
    context = {
        "run": run,
        "task": run.task,
        "progress": Progress.of(person, run.task, now),
        "track": Run.Track(track_of(run, challenge)).label,
        "show_scores": policy.can_see_score(person, run, now),
        "show_breakdowns": policy.can_see_run_breakdowns(person, run, now),
        "corrected": published and published.evaluations.filter(run=run).first() not in (None, run.evaluation),
        "can_read": can_read,
        "groups": grouped(run.problems) if can_read else [],
        "can_withdraw": policy.can_withdraw(person, run, now),
        "can_describe": policy.can_describe(person, run),
        "form": form,
    }
    return render_page(request, "submissions/receipt.html", person, context, 400 if form.errors else 200)


@require_POST
@login_required
def withdraw(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    person = person_in(request, slug)
    run = visible_run(person, name, pk)
    try:
        services.withdraw(signed_in(request), run, now_of(request))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This run cannot be withdrawn")
    slot = "Its slot stays used, since its score was shown." if run.slot else "Its slot is free for another upload."
    messages.success(request, f"“{run.label}” is withdrawn. {slot}")
    return redirect(run.task)


@require_safe
@login_required
def file(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponseBase:
    person = person_in(request, slug)
    run = visible_run(person, name, pk)
    try:
        return file_response(request, services.start_run_download(person, run, now_of(request)))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This file is locked")
