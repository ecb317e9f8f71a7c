"""The page on which a person reads and signs an agreement."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from challenge.models import Signature
from challenge.policy import agreements as policy
from challenge.presenters.forms import Form, form_status
from challenge.presenters.requests import now_of, person_in, signed_in
from challenge.services.agreements import sign
from challenge.views.rendering import render_page


class SignatureForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    name = forms.CharField(
        label="Your full name",
        max_length=150,
        help_text="Typing it here is your signature.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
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
    version = agreement.current
    can_sign = policy.can_sign(person, agreement)
    form = SignatureForm(initial={"version": version.number})
    if request.method == "POST" and can_sign:
        form = SignatureForm(request.POST.copy(), request.FILES)
    if not agreement.evidence:
        del form.fields["evidence"]
    if form.is_valid():
        data = form.cleaned_data
        with form.showing_refusals():
            signature = sign(
                signed_in(request), agreement, data["name"], now_of(request), data.get("evidence"), data["version"]
            )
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
        "holds": policy.holds(person, agreement),
        "history": policy.signature_history(person.signatures, agreement, request.user.pk or 0),
    }
    return render_page(request, "challenge/agreement.html", person, context, form_status(form))
