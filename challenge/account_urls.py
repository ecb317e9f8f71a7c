"""The URLs under /accounts/: allauth's pages for signing up and in, by password or through a provider."""

from allauth.decorators import rate_limit
from allauth.socialaccount.views import signup as provider_signup
from django.urls import include, path

from challenge.views import providers

urlpatterns = [
    path("", include("allauth.account.urls")),
    path("2fa/", include("allauth.mfa.urls")),
    # allauth limits only the sign-ups with a password.
    path("3rdparty/signup/", rate_limit(action="signup")(provider_signup), name="socialaccount_signup"),
    path("3rdparty/", include("allauth.socialaccount.urls")),
    path("oidc/<provider_id>/login/", providers.login, name="openid_connect_login"),
    path("oidc/<provider_id>/login/callback/", providers.callback, name="openid_connect_callback"),
]
