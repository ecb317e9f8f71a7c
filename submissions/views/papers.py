"""The page of system papers, where a team sends its own and anyone reads the public ones."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_safe

from challenge.policy.users import Person
from challenge.presenters.files import file_response
from challenge.presenters.forms import form_status, post_data
from challenge.presenters.requests import arrival_of, now_of, person_in
from challenge.refusals import Refusal
from challenge.views.rendering import render_page, render_refusal
from submissions.policy import papers as policy
from submissions.presenters.papers import PaperForm, readable_pdf
from submissions.services import papers as services


@require_http_methods(["GET", "HEAD", "POST"])
def papers(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the papers. A POST sends or changes the team's own, makes it private, or withdraws it."""
    files = request.FILES  # Read before the clock, for servers that hand over a body that is still arriving.
    arrival = arrival_of(request)
    person = person_in(request, slug)
    if not person.challenge.has_papers:
        raise Http404(policy.NO_PAPERS.reason)
    if "make_private" in request.POST or "withdraw" in request.POST:
        return _take_back(request, person)

    paper = policy.own_paper(person)
    can_send = policy.can_send_paper(person)
    if request.method == "POST" and not can_send:
        return render_refusal(request, person, can_send, "The paper was not taken")
    form = PaperForm(paper, post_data(request), files or None)
    if form.is_valid():
        with form.showing_refusals():
            services.send_paper(person, services.PaperChanges(**form.cleaned_data), arrival)
            messages.success(request, "The paper is saved.")
            return redirect("papers", slug)

    context = {
        "due": policy.papers_due_at(person.challenge),
        "paper": paper,
        "counts": paper and policy.counts(paper),
        "is_public": paper and policy.is_public(paper),
        "can_send": can_send,
        "form": form,
        "lost_files": bool(files),
        "upload_limit": settings.LIMITS.upload_bytes,
        "public_papers": policy.public_papers(person.challenge),
    }
    return render_page(request, "submissions/papers.html", person, context, form_status(form))


def _take_back(request: HttpRequest, person: Person) -> HttpResponse:
    """Withdraw the team's paper, or only its consent."""
    try:
        if "withdraw" in request.POST:
            services.withdraw_paper(person, now_of(request))
            messages.success(request, "The paper is withdrawn, and its files are deleted.")
        else:
            services.take_consent_back(person, now_of(request))
            messages.success(request, "The paper is private.")
    except Refusal as refusal:
        return render_refusal(request, person, refusal, "The paper cannot be changed")
    return redirect("papers", person.challenge.slug)


@require_safe
def pdf(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    """Send a paper's PDF: to its team and the organizers, and to anyone if it is public."""
    return file_response(request, readable_pdf(person_in(request, slug), pk))
