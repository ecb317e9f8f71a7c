"""Downloading a release in the browser."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from challenge.presenters.files import file_response, will_send
from challenge.presenters.requests import ip_address_of, now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.services.releases import start_download
from challenge.views.rendering import render_refusal


@require_safe
@login_required
def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """Send the release's zip, or a page that says why it is locked."""
    person = person_in(request, slug)
    release = get_object_or_404(person.challenge.releases.with_related(), name=name)
    ip_address = ip_address_of(request)
    try:
        stored = start_download(signed_in(request), release, now_of(request), ip_address, will_send(request))
    except Refusal as refusal:
        return render_refusal(request, person, refusal, f"{release} is locked")
    return file_response(request, stored)
