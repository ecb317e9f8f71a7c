"""Changing an address, resetting a password, and the links in account mail."""

import re
import threading
from importlib import import_module

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from challenge.models import Mail, User
from tests.world import PASSWORD, client_of


def sign_up(email, **headers):
    client = Client(headers=headers)
    client.post("/accounts/signup/", {"email": email, "password1": PASSWORD, "password2": PASSWORD})
    return client


def change_address(client, email):
    return client.post("/accounts/email/", {"action_add": "", "email": email}, follow=True)


def last_link():
    return re.search(r"https?://\S+/accounts/\S+", Mail.objects.latest("pk").body)[0]


def addresses():
    """Each account's address, with each address that allauth has for it."""
    return sorted(EmailAddress.objects.values_list("user__email", "email"))


@pytest.fixture
def mail_server(site, settings):
    settings.MAIL_FOLDER = None
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"


def test_unconfirmed_accounts_change_their_addresses_at_once(site):
    for name in ("ada", "bo"):
        page = change_address(sign_up(f"{name}@example.org"), f"{name.upper()}@example.com")
        assert f"Your address is now {name}@example.com" in page.text
    assert addresses() == [("ada@example.com",) * 2, ("bo@example.com",) * 2]
    assert not EmailAddress.objects.filter(verified=True).exists()
    assert Client().post("/accounts/login/", {"login": "bo@example.com", "password": PASSWORD}).status_code == 302


def test_without_a_mail_server_another_accounts_address_is_refused(site):
    sign_up("taken@example.org")
    clients = [sign_up("unconfirmed@example.org"), client_of(site.user("confirmed"))]
    before = addresses()
    for client in clients:
        assert "Another account has" in change_address(client, "Taken@example.org").text
    assert addresses() == before


def test_with_a_mail_server_only_the_link_tells_that_an_address_is_taken(site, mail_server):
    sign_up("taken@example.org")
    client = client_of(site.user("ada"))
    before = addresses()
    assert "Another account has" not in change_address(client, "taken@example.org").text
    assert "Another account has" in client.post(last_link(), follow=True).text
    assert addresses() == before

    change_address(client, "free@example.org")
    assert User.objects.filter(email="ada@example.org").exists()
    client.post(last_link())
    assert addresses() == [("free@example.org",) * 2, ("taken@example.org",) * 2]


def test_the_link_is_sent_again_at_once(site, mail_server):
    client = client_of(site.user("ada"))
    change_address(client, "ada@example.com")
    client.post("/accounts/email/", {"action_send": "", "email": "ada@example.com"})
    assert Mail.objects.filter(to="ada@example.com").count() == 2


def test_an_address_that_release_0_1_blanked_is_restored(site):
    user = site.user("ada")
    User.objects.filter(pk=user.pk).update(email="")
    import_module("sharedtask.migrations.0002_restore_blank_email").restore_blank_email(apps, None)
    assert User.objects.get().email == "ada@example.org"


def test_links_use_the_site_url_whatever_host_the_proxy_sends(mail_server, settings):
    settings.SITE_URL = "https://tasks.example.org"
    sign_up("ada@example.org", Host="127.0.0.1:8000")
    for email in ("ada@example.org", "unknown@example.org"):
        Client(headers={"Host": "127.0.0.1:8000"}).post("/accounts/password/reset/", {"email": email})
    assert Mail.objects.count() == 3
    for mail in Mail.objects.all():
        assert "https://tasks.example.org/accounts/" in mail.body
        assert "127.0.0.1" not in mail.body


def test_a_reset_leads_on_and_a_used_link_says_what_to_do(site, client):
    client.post("/accounts/password/reset/", {"email": site.user("ada").email})
    passwords = {"password1": "another-invented-one", "password2": "another-invented-one"}
    done = client.post(client.get(last_link()).url, passwords, follow=True).text
    assert 'href="/accounts/login/">Sign in' in done
    assert "API tokens stay valid" in done
    used = client.get(last_link()).text
    assert "<h1>This link no longer works</h1>" in used
    assert "Bad Token" not in used


def test_a_sign_in_outwaits_a_busy_lock(transactional_db, site, client):
    form = {"login": site.user("ada").email, "password": PASSWORD}
    with CaptureQueriesContext(connection) as queries:
        Client().post("/accounts/login/", form)
    lock = re.search(r"allauth:rl:[^']*:lock", " ".join(query["sql"] for query in queries))[0]
    cache.add(lock, True)
    released = threading.Event()

    def release():
        released.set()
        cache.delete(lock)
        connection.close()

    timer = threading.Timer(1.5, release)
    timer.start()
    response = client.post("/accounts/login/", form)
    assert (response.status_code, released.is_set()) == (302, True)
    timer.join()


def test_without_a_mail_server_one_is_told_to_ask_for_an_invitations_link(i2b2):
    client = sign_up("guest@example.org")
    for page in ("", "team/"):
        assert re.search("sends no mail.*invitation.{1,6}s link", client.get(i2b2.url(page)).text)
