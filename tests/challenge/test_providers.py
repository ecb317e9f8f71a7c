"""Sign-in through OpenID Connect, against a provider on loopback."""

import re
import time

import pytest
import requests
from allauth.mfa.totp.internal import auth as totp
from django.test import Client

from challenge.models import User
from challenge.policy.users import is_verified
from sharedtask.providers import sign_in_providers
from tests.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider
from tests.organizer import form_values, words
from tests.world import PASSWORD, client_of, work

ADA = {"sub": "ada-1", "name": "Ada Invented", "email": "ada@example.org", "email_verified": True}


@pytest.fixture
def provider(site, settings, monkeypatch, request):
    """The provider, set up as an institution's or, with the parameter "ORCID", in ORCID's place."""
    prefix = getattr(request, "param", "OIDC")
    server = IdentityProvider()
    server.claims = ADA
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(f"{prefix}_URL", server.url)
    monkeypatch.setenv(f"{prefix}_CLIENT_ID", CLIENT_ID)
    monkeypatch.setenv(f"{prefix}_CLIENT_SECRET", CLIENT_SECRET)
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": sign_in_providers()}}
    yield server
    server.stop()


@pytest.fixture
def with_mail(settings):
    """The rules of a site that has a mail server."""
    settings.MAIL_FOLDER = None
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"


def through(provider, client, query=""):
    """Go to the provider and back, and return the page on which that ends."""
    there = client.post(f"/accounts/oidc/{provider.host}/login/{query}").url
    back = requests.get(there, allow_redirects=False, timeout=10).headers["Location"]
    return client.get(back, follow=True)


def signed_in(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def connected(site, provider):
    user = site.user("ada")
    through(provider, client_of(user), "?process=connect")
    return user


def mailed_link(mailoutbox, part):
    work()
    return re.search(rf"/accounts/{part}/\S+", mailoutbox[-1].body)[0]


def test_without_a_setting_no_provider_is_offered(site, client):
    assert "Sign in with" not in client.get("/accounts/login/").text
    assert "Connected sign-ins" not in client_of(site.user("ada")).get("/account/").text
    assert client.post("/accounts/oidc/orcid.org/login/").status_code == 404


@pytest.mark.parametrize("provider", ["ORCID"], indirect=True)
def test_someone_signs_up_with_orcid_which_gives_no_address_and_comes_back(provider, client):
    provider.claims = {"sub": "0000-0000-0000-0000", "name": None, "given_name": "Ada", "family_name": "Invented"}
    assert "Sign in with ORCID" in client.get("/accounts/login/").text
    form = form_values(through(provider, client))
    assert provider.asked["scope"] == "openid"
    client.post("/accounts/3rdparty/signup/", form | {"email": "Ada@example.org", "affiliation": "Nowhere"})
    user = signed_in(client)
    assert (user.email, user.name, user.affiliation) == ("ada@example.org", "Ada Invented", "Nowhere")

    later = Client()
    assert through(provider, later, "?next=/account/").redirect_chain[-1][0] == "/account/"
    assert signed_in(later) == user


def test_a_new_account_confirms_its_address_whatever_the_provider_says(provider, with_mail, client, mailoutbox):
    client.post("/accounts/3rdparty/signup/", form_values(through(provider, client)))
    through(provider, client)
    assert signed_in(client) is None
    assert not is_verified(User.objects.get())

    client.post(mailed_link(mailoutbox, "confirm-email"))
    later = Client()
    through(provider, later)
    assert signed_in(later).email == "ada@example.org"


@pytest.mark.parametrize("verification", ["mandatory", "optional"])
def test_an_address_does_not_lead_into_the_account_that_has_it(site, provider, settings, client, verification):
    settings.ACCOUNT_EMAIL_VERIFICATION = verification
    owner = site.user("ada")
    client.post("/accounts/3rdparty/signup/", form_values(through(provider, client)))
    through(provider, client)
    assert signed_in(client) is None
    assert not owner.socialaccount_set.exists()
    assert User.objects.count() == 1


def test_whoever_signed_up_with_anothers_address_is_out_once_its_owner_takes_it(provider, with_mail, mailoutbox):
    impostor = Client()
    impostor.post("/accounts/3rdparty/signup/", form_values(through(provider, impostor)))

    owner = Client()
    owner.post("/accounts/password/reset/", {"email": ADA["email"]})
    form = owner.get(mailed_link(mailoutbox, "password/reset/key")).url
    owner.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.get().check_password(PASSWORD)
    assert through(provider, impostor).redirect_chain[-1][0] == "/accounts/3rdparty/signup/"


def test_the_second_factor_is_still_asked_for(site, provider, client):
    user = connected(site, provider)
    secret = totp.generate_totp_secret()
    totp.TOTP.activate(user, secret)
    assert through(provider, client).redirect_chain[-1][0] == "/accounts/2fa/authenticate/"
    assert signed_in(client) is None

    code = totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))
    client.post("/accounts/2fa/authenticate/", {"code": code})
    assert signed_in(client) == user


def test_a_person_disconnects_a_provider(site, provider, client):
    user = connected(site, provider)
    own = client_of(user)
    assert provider.host in words(own.get("/accounts/3rdparty/"))
    own.post("/accounts/3rdparty/", {"account": user.socialaccount_set.get().pk})
    through(provider, client)
    assert signed_in(client) is None


def test_a_deactivated_account_stays_out(site, provider, client):
    User.objects.filter(pk=connected(site, provider).pk).update(is_active=False)
    assert through(provider, client).redirect_chain[-1][0] == "/accounts/inactive/"
    assert signed_in(client) is None


def test_the_limit_on_sign_ups_holds(provider, settings, client):
    settings.ACCOUNT_RATE_LIMITS = {"signup": "1/m/ip"}
    through(provider, client)
    statuses = [client.post("/accounts/3rdparty/signup/", {"email": "no address"}).status_code for _ in range(2)]
    assert statuses == [200, 429]


def test_a_token_for_another_site_or_a_provider_that_is_down_gives_a_plain_page(site, provider, client):
    connected(site, provider)
    provider.claims = ADA | {"aud": "another-client"}
    assert "did not work" in words(through(provider, client))
    assert signed_in(client) is None

    provider.stop()
    assert "did not work" in words(client.post(f"/accounts/oidc/{provider.host}/login/"))


def test_only_the_page_that_leads_to_the_provider_lets_a_form_leave_the_site(provider, client):
    assert "form-action" not in client.get(f"/accounts/oidc/{provider.host}/login/")["Content-Security-Policy"]
    assert "form-action 'self'" in client.get("/accounts/login/")["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"OIDC_CLIENT_ID": "a", "OIDC_CLIENT_SECRET": "b"}, "OIDC_URL must be"),
        ({"OIDC_URL": "http://login.invalid", "OIDC_CLIENT_ID": "a", "OIDC_CLIENT_SECRET": "b"}, "OIDC_URL must be"),
        ({"ORCID_CLIENT_ID": "a"}, "ORCID_CLIENT_SECRET is missing"),
    ],
)
def test_half_a_setting_stops_the_site_from_starting(monkeypatch, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=cause):
        sign_in_providers()
