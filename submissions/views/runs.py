"""A run's receipt, its withdrawal, its choice and its file."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_safe

from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_page, render_refusal
from submissions.models import Run
from submissions.policy import runs as policy
from submissions.presenters.forms import DescriptionForm
from submissions.presenters.problems import group_problems
from submissions.presenters.progress import Progress
from submissions.presenters.runs import track_label, visible_run, was_rescored_since_publication
from submissions.services import runs as services
from submissions.services.chosen_runs import set_chosen


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def receipt(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    """Show the run's receipt. A POST saves its system description."""
    person = person_in(request, slug)
    now = now_of(request)
    run = visible_run(person, name, pk)

    posted = request.POST if request.method == "POST" else None
    initial = DescriptionForm.initial_from(run.description, run.answers)
    form = DescriptionForm(person.challenge, posted, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            description = form.cleaned_data["description"]
            services.describe(signed_in(request), run, now, description=description, answers=form.answers)
            messages.success(request, "The description is saved.")
            return redirect(run)

    can_read = policy.can_read_run(person, run, now)
    context = {
        "run": run,
        "task": run.task,
        "progress": Progress.of(person, run.task, now),
        "track": track_label(run, person.challenge),
        "show_scores": policy.can_see_score(person, run, now),
        "show_breakdowns": policy.can_see_run_breakdowns(person, run, now),
        "corrected": was_rescored_since_publication(run),
        "can_read": can_read,
        "groups": group_problems(run.problems) if can_read else [],
        "can_withdraw": policy.can_withdraw(person, run, now),
        "can_choose": policy.can_choose(person, run, now),
        "can_describe": policy.can_describe(person, run),
        "form": form,
    }
    status = 400 if form.errors else 200
    return render_page(request, "submissions/receipt.html", person, context, status)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def withdraw(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    """Withdraw the run. A GET comes from someone who had to sign in first, and leads back to the button."""
    person = person_in(request, slug)
    run = visible_run(person, name, pk)
    if request.method != "POST":
        if run.status == Run.Status.COUNTED:
            messages.warning(request, "This run is not withdrawn yet. If you still want that, press Withdraw again.")
        return redirect(run)
    try:
        services.withdraw(signed_in(request), run, now_of(request))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This run cannot be withdrawn")
    if run.slot:
        about_slot = "Its slot stays used, since its score was shown."
    else:
        about_slot = "Its slot is free for another upload."
    messages.success(request, f"“{run.label}” is withdrawn. {about_slot}")
    return redirect(run.task)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def choose(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponse:
    """Make the run the one that its team ranks by, or take that back. A GET leads back to the button."""
    person = person_in(request, slug)
    run = visible_run(person, name, pk)
    if request.method != "POST":
        messages.warning(request, "Your choice is not saved yet. If you still want it, press the button again.")
        return redirect(run)
    try:
        set_chosen(signed_in(request), run, now_of(request), chosen="take_back" not in request.POST)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The choice cannot be changed")
    if run.chosen:
        messages.success(request, f"Your team ranks by “{run.label}”, also if it sends more runs.")
    else:
        messages.success(request, f"“{run.label}” is no longer chosen.")
    return redirect(run.task)


@require_safe
@login_required
def file(request: HttpRequest, slug: str, name: str, pk: int) -> HttpResponseBase:
    """Send the run's file as it was uploaded."""
    person = person_in(request, slug)
    run = visible_run(person, name, pk)
    try:
        stored = services.start_run_download(person, run, now_of(request), will_send(request))
        return file_response(request, stored)
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "This file is locked")
