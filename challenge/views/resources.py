"""The list of resources that decides a run's track."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from challenge.policy import resources as policy
from challenge.presenters.forms import Form, form_status, post_data
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.refusals import Refusal
from challenge.services.resources import change_resource, post_resource, remove_resource
from challenge.views.rendering import render_page, render_refusal


class ResourceForm(Form):
    name = forms.CharField(max_length=200, help_text="A lexicon, a corpus, a model or a tool.")
    reference = forms.CharField(max_length=500, help_text="Where anyone can get it: an address or a citation.")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def resources(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the resource list, and on a POST add to it."""
    person = person_in(request, slug)
    now = now_of(request)
    challenge = person.challenge
    if not challenge.has_tracks:
        raise Http404("This challenge has no resource tracks.")
    verdict = policy.can_see_resources(person)
    if not verdict:
        return render_refusal(request, person, verdict, "The resource list is for participants")
    form = ResourceForm(post_data(request))
    if form.is_valid():
        with form.showing_refusals():
            resource = post_resource(signed_in(request), challenge, now=now, **form.cleaned_data)
            messages.success(request, f"“{resource}” is on the list.")
            return redirect("resources", slug)
    listed = []
    for resource in challenge.resources.select_related("team"):
        can_change = policy.can_change_resource(person, resource, now)
        listed.append((resource, policy.counts_as_public(resource, challenge), can_change))
    context = {"resources": listed, "form": form, "can_post": policy.can_post_resource(person)}
    return render_page(request, "challenge/resources.html", person, context, form_status(form))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def resource(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Show the form for one of the team's resources. A POST changes or removes it."""
    person = person_in(request, slug)
    now = now_of(request)
    if not person.challenge.has_tracks:
        raise Http404("This challenge has no resource tracks.")
    resource = get_object_or_404(person.challenge.resources, pk=pk)
    verdict = policy.can_change_resource(person, resource, now)
    if not verdict:
        return render_refusal(request, person, verdict, "This resource cannot be changed")
    if "remove" in request.POST:
        try:
            remove_resource(signed_in(request), resource, now)
            messages.success(request, f"“{resource}” is off the list.")
        except Refusal as refusal:
            messages.error(request, refusal.detail)
        return redirect("resources", slug)
    form = ResourceForm(post_data(request), initial={"name": resource.name, "reference": resource.reference})
    if form.is_valid():
        with form.showing_refusals():
            change_resource(signed_in(request), resource, now, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("resources", slug)
    context = {"resource": resource, "form": form}
    return render_page(request, "challenge/resource.html", person, context, form_status(form))
