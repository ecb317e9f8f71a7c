"""The page on which a person reads and signs an agreement, and attests once it has ended."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from challenge.models import Agreement, Signature
from challenge.policy import agreements as policy
from challenge.policy.attestations import can_attest
from challenge.policy.new_signers import is_new_signer
from challenge.policy.teams import needs_approval
from challenge.policy.users import Person
from challenge.presenters.forms import Form, form_status
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.services.agreements import sign
from challenge.services.attestations import attest
from challenge.views.rendering import render_page, render_refusal


class NameForm(Form):
    name = forms.CharField(
        label="Your full name",
        max_length=150,
        help_text="Typing it here is your signature.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class SignatureForm(NameForm):
    version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    evidence = forms.FileField(
        label="Evidence (PDF)",
        help_text="A reviewer looks at it before you get the data, so sign well before a window opens.",
        widget=forms.FileInput({"accept": ".pdf,application/pdf"}),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def agreement(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Show an agreement with the person's own signatures, and on a POST sign it."""
    person = person_in(request, slug)
    agreement = get_object_or_404(person.challenge.agreements, name=name)
    now = now_of(request)
    if not policy.is_in_force(person, agreement, now):
        return _ended_page(request, person, agreement, NameForm())
    version = agreement.current
    can_sign = policy.can_sign(person, agreement, now)
    form = SignatureForm(initial={"version": version.number})
    if request.method == "POST" and can_sign:
        form = SignatureForm(request.POST.copy(), request.FILES)
    if not agreement.evidence:
        del form.fields["evidence"]
    if form.is_valid():
        data = form.cleaned_data
        with form.showing_refusals():
            signature = sign(signed_in(request), agreement, data["name"], now, data.get("evidence"), data["version"])
            message = f"You signed “{agreement}”."
            if signature.status == Signature.Status.PENDING:
                message += " A reviewer will look at it; we will mail you."
            messages.success(request, message)
            return redirect(person.challenge)
        # It was refused. The page now shows the current text, so that is what another try signs.
        form.data["version"] = version.number
    context = {
        "agreement": agreement,
        "version": version,
        "form": form,
        "can_sign": can_sign,
        "in_force": True,
        "is_reviewed_for_archive": is_new_signer(person) and needs_approval(person),
        "holds": policy.holds(person, agreement),
        "history": policy.signature_history(person.signatures, agreement, request.user.pk or 0),
    }
    return render_page(request, "challenge/agreement.html", person, context, form_status(form))


@require_POST
@login_required
def attestation(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Record that the person has destroyed their copies."""
    person = person_in(request, slug)
    agreement = get_object_or_404(person.challenge.agreements, name=name)
    now = now_of(request)
    verdict = can_attest(person, agreement, now)
    if not verdict:
        return render_refusal(request, person, verdict, "There is nothing to attest")
    form = NameForm(request.POST)
    if form.is_valid():
        with form.showing_refusals():
            attest(signed_in(request), agreement, form.cleaned_data["name"], now)
            return redirect(agreement)
    return _ended_page(request, person, agreement, form)


def _ended_page(request: HttpRequest, person: Person, agreement: Agreement, form: NameForm) -> HttpResponse:
    """Show an agreement that has ended, with the form in which those who downloaded attest."""
    now = now_of(request)
    context = {
        "agreement": agreement,
        "version": agreement.current,
        "in_force": policy.is_in_force(person, agreement, now),
        "can_attest": can_attest(person, agreement, now),
        "attestation": form,
        "history": policy.signature_history(person.signatures, agreement, request.user.pk or 0),
    }
    return render_page(request, "challenge/agreement.html", person, context, form_status(form))
