"""A person's own account page: their name, teams and API tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from challenge.presenters.forms import Form, form_status, post_data, posted_id
from challenge.presenters.requests import now_of, signed_in
from challenge.services.tokens import create_token, revoke_token
from challenge.services.users import update_profile
from challenge.views.profile_form import ProfileForm


class TokenForm(Form):
    name = forms.CharField(label="Name of the new token", max_length=80, help_text="Such as “lab server”.")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def account(request: HttpRequest) -> HttpResponse:
    """Show the account, and on a POST save the name and affiliation, or create or revoke a token."""
    user = signed_in(request)
    now = now_of(request)
    if "revoke" in request.POST:
        token = get_object_or_404(user.tokens, pk=posted_id(request, "revoke"))
        revoke_token(token, now)
        messages.success(request, f"The token “{token}” no longer works.")
        return redirect("account")
    initial = {"name": user.name, "affiliation": user.affiliation}
    profile = ProfileForm(post_data(request, "profile"), initial=initial, auto_id="profile_%s")
    if profile.is_valid():
        update_profile(user, now, **profile.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("account")
    form = TokenForm(None if profile.is_bound else post_data(request))
    new_token = None
    if form.is_valid():
        # No redirect, since the token would have to be stored somewhere on the way.
        new_token = create_token(user, form.cleaned_data["name"], now)
        form = TokenForm()
    context = {
        "profile": profile,
        "form": form,
        "new_token": new_token,
        "tokens": user.tokens.filter(revoked_at=None),
        "memberships": user.memberships.filter(left_at=None).select_related("team", "challenge"),
    }
    response = render(request, "challenge/account.html", context, status=form_status(form, profile))
    response["Cache-Control"] = "private, no-store"
    return response
