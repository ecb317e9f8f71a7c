"""The page on which teams ask the organizers and read the answers."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from challenge.policy import inquiries as policy
from challenge.policy.pages import can_read_as_participant
from challenge.policy.users import Person
from challenge.presenters.forms import Form, form_status, post_data, posted_id
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.services.inquiries import ask, withdraw_inquiry
from challenge.views.rendering import render_page


class InquiryForm(Form):
    text = forms.CharField(
        label="Your question",
        max_length=policy.LONGEST_TEXT,
        widget=forms.Textarea({"rows": 5}),
        help_text="Only you and the organizers see it, so you may quote the data. "
        "If the answer concerns all teams, they publish it with an edited question, and without your name.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def inquiries(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the published answers and one's own questions. A POST asks a question, or withdraws one."""
    person = person_in(request, slug)
    if not policy.uses_inquiries(person.challenge):
        raise Http404("This challenge takes no questions on the site.")
    if "withdraw" in request.POST:
        _withdraw(request, person)
        return redirect("inquiries", slug)

    initial = {}
    if run_id := _run_in_link(request):
        initial["text"] = f"About run {run_id}: "
    form = InquiryForm(post_data(request), initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            ask(signed_in(request), person.challenge, form.cleaned_data["text"], now_of(request))
            messages.success(request, "The organizers have your question. We will mail you when they answer.")
            return redirect("inquiries", slug)
    context = {
        "form": form,
        "can_ask": policy.can_ask(person),
        "own": policy.readable_inquiries(person).filter(asked_by=signed_in(request)),
        "can_read_published": can_read_as_participant(person),
        "published": policy.published_inquiries(person),
    }
    return render_page(request, "challenge/inquiries.html", person, context, form_status(form))


def _run_in_link(request: HttpRequest) -> str:
    """Return the number of the run whose receipt led here, if one did."""
    run_id = request.GET.get("run", "")
    return run_id if run_id.isdecimal() else ""


def _withdraw(request: HttpRequest, person: Person) -> None:
    inquiry = get_object_or_404(policy.readable_inquiries(person), pk=posted_id(request, "withdraw"))
    try:
        withdraw_inquiry(signed_in(request), inquiry, now_of(request))
        messages.success(request, "Your question is withdrawn.")
    except Refusal as refusal:
        messages.error(request, refusal.detail)
