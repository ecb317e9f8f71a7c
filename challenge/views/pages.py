"""The organizers' own pages, their images, and the logo."""

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenge.markup import page_html
from challenge.policy.pages import can_read_page, readable_pages
from challenge.presenters.images import image_of, image_response
from challenge.presenters.requests import person_in
from challenge.views.rendering import render_page, render_refusal


@require_safe
def page(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Show a page, or say why it is not open to this person."""
    person = person_in(request, slug)
    shown = get_object_or_404(person.challenge.pages, name=name)
    verdict = can_read_page(person, shown)
    if not verdict and person.user is None:
        return redirect_to_login(request.get_full_path())
    if not verdict:
        return render_refusal(request, person, verdict, "This page is for participants")
    context = {"shown_page": shown, "html": page_html(shown.text, shown.image_urls())}
    return render_page(request, "challenge/page.html", person, context)


@require_safe
def page_image(request: HttpRequest, slug: str, name: str, image: str) -> HttpResponseBase:
    """Send one of a page's images to someone who may read the page."""
    shown = get_object_or_404(readable_pages(person_in(request, slug)), name=name)
    return image_response(request, image_of(shown, image))


@require_safe
def logo(request: HttpRequest, slug: str) -> HttpResponseBase:
    challenge = person_in(request, slug).challenge
    if challenge.logo is None:
        raise Http404("This challenge has no logo.")
    return image_response(request, challenge.logo)
