"""Sign-in through ORCID or an institution's OpenID Connect provider. allauth does the work, under the site's rules.

A provider only says who someone is there. What it says of their email address is never proof: an existing account is
reached only by connecting the provider while signed in to it, and a new one confirms its address like any other.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

from allauth.account.forms import ResetPasswordKeyForm
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from challenge.policy.users import is_verified


def _allauth_views() -> ModuleType:
    """Import allauth's views on first use, since they bring libraries for tokens that most sites never need."""
    return import_module("allauth.socialaccount.providers.openid_connect.views")


def login(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Ask whether to go on to the provider, and on a POST redirect there."""
    try:
        response: HttpResponse = _allauth_views().login(request, provider_id)
    except OSError:  # The HTTP client's errors: the provider is down, or its answer is not a configuration.
        return _provider_failed(request)
    # Browsers apply `form-action` to every redirect after a form, and a provider may send people on to other hosts.
    response["Content-Security-Policy"] = settings.CONTENT_SECURITY_POLICY.replace("form-action 'self'; ", "")
    return response


def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Take the provider's answer, and go on to the second factor, the sign-up form or the page that was asked for."""
    try:
        response: HttpResponse = _allauth_views().callback(request, provider_id)
    except OSError:
        return _provider_failed(request)
    return response


def _provider_failed(request: HttpRequest) -> HttpResponse:
    return render(request, "socialaccount/authentication_error.html", status=502)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> Any:
        """Suggest the provider's name for the person. ORCID often gives only its parts."""
        user = super().populate_user(request, sociallogin, data)
        parts = [data.get("first_name"), data.get("last_name")]
        user.name = data.get("name") or " ".join(filter(None, parts))
        return user

    def get_signup_form_initial_data(self, sociallogin: SocialLogin) -> dict[str, Any]:
        return {"email": sociallogin.user.email, "name": sociallogin.user.name}

    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> Any:
        """Make the account from the form alone, with its address still to be confirmed."""
        sociallogin.email_addresses = []
        sociallogin.user.name = ""  # The form's name follows, and the provider's may not fit the column.
        return super().save_user(request, sociallogin, form)


class NewPasswordForm(ResetPasswordKeyForm):
    """Sets the password from a mailed link."""

    def save(self) -> None:
        """If the address was never confirmed, also disconnect providers.

        Anyone can sign up with another's address. Its owner takes the account back this way, and must have it alone.
        """
        if not is_verified(self.user):
            SocialAccount.objects.filter(user=self.user).delete()
        super().save()
