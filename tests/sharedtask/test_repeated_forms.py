"""Every form is safe to send twice."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from challenge.admin import announcements
from challenge.models import Announcement, ApiToken, Mail, User
from sharedtask.http import repeated_forms
from tests.organizer import form_values
from tests.world import PASSWORD, client_of, lead_of, named

pytestmark = pytest.mark.both_databases


def filled(client, path, **fields):
    """The page's first form, with these fields filled in."""
    return form_values(client.get(path)) | fields


def twin_of(client):
    """The same browser as it is now. It does not get the cookies of answers that `client` gets later."""
    twin = Client()
    twin.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    return twin


@pytest.fixture
def scripter(site):
    return client_of(site.user("scripter"))


def test_a_reload_shows_the_same_token_and_later_none(site, scripter):
    form = filled(scripter, "/account/", name="lab")
    first, second = scripter.post("/account/", form), scripter.post("/account/", form)
    token = re.search(r'id="new-token">(\w+)<', first.text)[1]
    assert token in second.text
    site.clock.shift(timedelta(minutes=3))
    late = scripter.post("/account/", form)
    assert (late.status_code, "already sent" in late.text, token in late.text) == (409, True, False)
    assert ApiToken.objects.count() == 1


def test_another_session_is_not_given_the_answer(scripter):
    form = filled(scripter, "/account/", name="lab")
    scripter.post("/account/", form)
    del scripter.cookies["sessionid"]
    assert scripter.post("/account/", form).status_code == 409


def test_a_new_form_other_content_and_a_post_without_an_id_are_each_carried_out(scripter):
    form = filled(scripter, "/account/", name="lab")
    for data in [form, filled(scripter, "/account/", name="lab"), form | {"name": "laptop"}, *[{"name": "lab"}] * 2]:
        assert scripter.post("/account/", data).status_code == 200
    assert ApiToken.objects.count() == 5
    assert scripter.post("/account/", form).status_code == 409, "its old answer would claim a change"


def test_a_refused_form_can_be_sent_again(site, i2b2):
    client = client_of(site.user("founder"))
    rival = i2b2.team("Heron")
    form = filled(client, i2b2.url("team/"), name="Heron")
    assert client.post(i2b2.url("team/"), form).status_code == 400
    i2b2.challenge.teams.filter(pk=rival.pk).update(name="Egret")
    assert client.post(i2b2.url("team/"), form).status_code == 302


def test_a_second_press_of_sign_up_signs_in_and_mails_once(site, client):
    form = filled(client, "/accounts/signup/", email="new@example.org", password1=PASSWORD, password2=PASSWORD)
    twin = twin_of(client)
    client.post("/accounts/signup/", form)
    assert "Sign out" in twin.post("/accounts/signup/", form, follow=True).text
    assert (User.objects.count(), Mail.objects.count()) == (1, 1)


def test_a_second_press_waits_for_the_first(transactional_db, i2b2, team, monkeypatch):
    path = f"/admin/challenges/{i2b2.slug}/announcements/post/"
    client = client_of(i2b2.organizer)
    form = filled(client, path, title="News", body="Invented")
    started, go_on = threading.Event(), threading.Event()
    announce = announcements.announce

    def slow_announce(*arguments, **keywords):
        started.set()
        assert go_on.wait(20)
        return announce(*arguments, **keywords)

    def press():
        try:
            return twin_of(client).post(path, form, follow=True)
        finally:
            connection.close()

    monkeypatch.setattr(announcements, "announce", slow_announce)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(press)
        assert started.wait(20)
        with monkeypatch.context() as impatient:
            impatient.setattr(repeated_forms, "WAIT_SECONDS", 0)
            assert "has not finished" in pool.submit(press).result().text
        second = pool.submit(press)
        threading.Timer(0.3, go_on.set).start()
        assert "Mails queued: 1" in first.result().text
        assert "Mails queued: 1" in second.result().text
    assert Announcement.objects.count() == Mail.objects.filter(key__startswith="announcement").count() == 1


def test_a_run_is_uploaded_without_the_guard(i2b2, team):
    client = client_of(lead_of(team))
    form = {"form_id": "an-id", "file": named(i2b2.run_bytes("concepts"))}
    with CaptureQueriesContext(connection) as queries:
        assert client.post(i2b2.url("tasks/concepts/"), form).status_code == 302
    assert not [query for query in queries if repeated_forms.KEY_PREFIX in query["sql"]]


def test_a_public_page_has_no_id_and_sets_no_cookie(i2b2, client):
    page = client.get(i2b2.url())
    assert ("form_id" in page.text, dict(page.cookies), page["Cache-Control"]) == (False, {}, "no-cache")
