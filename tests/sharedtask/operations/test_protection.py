import gzip
import logging
import re
import time

import pytest
from allauth.mfa.totp.internal.auth import TOTP, format_hotp_value, generate_totp_secret, hotp_value
from django.contrib.staticfiles import finders
from django.db import connection
from django.templatetags.static import static
from django.test import Client

from challenge.models import User
from sharedtask.logs import Formatter
from tests.world import PASSWORD, api_of, client_of, lead_of, named


def sign_in(client, email, password=PASSWORD, path="/accounts/login/"):
    return client.post(path, {"login": email, "username": email, "password": password})


def test_a_lab_behind_one_address_gets_in_but_a_flood_does_not(site):
    def sign_up(number):
        form = {"email": f"lab-{number}@example.org", "password1": PASSWORD, "password2": PASSWORD}
        return Client().post("/accounts/signup/", form).status_code

    assert {sign_up(number) for number in range(30)} == {302}
    for number in range(30):
        assert sign_in(Client(), f"lab-{number}@example.org", "a slip").status_code == 200
        assert sign_in(Client(), f"lab-{number}@example.org").status_code == 302
    flood = Client()
    for _ in range(70):
        flood.post("/accounts/signup/")
    assert sign_up(31) == 429
    assert User.objects.count() == 30


def test_the_admin_has_no_way_round_the_second_factor_or_the_limits(site):
    admin, secret, client = site.user("admin", admin=True), generate_totp_secret(), Client()
    TOTP.activate(admin, secret)

    def is_in():
        return client.get("/admin/").status_code == 200

    assert sign_in(client, admin.email, path="/admin/login/").url.startswith("/accounts/login/")
    assert not is_in()
    second_step = sign_in(client, admin.email).url
    assert not is_in()
    second_step = sign_in(client, admin.email).url
    code = format_hotp_value(hotp_value(secret, int(time.time()) // 30))
    assert client.post(second_step, {"code": f"{(int(code) + 1) % 10**6:06}"}).status_code == 200
    assert client.post(second_step, {"code": code}).status_code == 302
    assert is_in()

    client = Client()
    for _ in range(5):
        sign_in(client, admin.email, "a guess")
    assert "Too many failed" in sign_in(client, admin.email).text


def test_only_anonymous_pages_may_be_kept_and_only_if_asked_for_again(i2b2):
    lead = lead_of(i2b2.team("Heron"))
    for path in ("/", i2b2.url(), i2b2.url("calendar.ics"), "/nowhere/", i2b2.api()):
        for client in (client_of(lead), api_of(lead)):
            assert client.get(path)["Cache-Control"] == "private, no-store"
        public = Client().get(path)
        assert re.search("no-cache|no-store", public["Cache-Control"])
        assert public["Content-Security-Policy"].startswith("default-src 'self';")


def test_a_broken_cache_blocks_no_upload(i2b2, settings):
    lead = lead_of(i2b2.team("Heron"))
    i2b2.go("test-data")

    def break_the_cache(execute, sql, *rest):
        if "sharedtask_cache" in sql:
            raise connection.Database.OperationalError("out of order")
        return execute(sql, *rest)

    def translated(*arguments):
        with connection.wrap_database_errors:
            return break_the_cache(*arguments)

    with connection.execute_wrapper(translated):
        response = api_of(lead).post(i2b2.api("tasks/concepts/runs/"), {"file": named(i2b2.run_bytes("concepts"))})
    assert response.status_code == 201


def test_plotly_is_compressed_and_its_address_names_its_content(client):
    name = "plotly/plotly.min.js"
    response = client.get(static(name), headers={"Accept-Encoding": "gzip"})
    with open(finders.find(name), "rb") as file:
        assert gzip.decompress(response.content) == file.read()
    assert "immutable" in response["Cache-Control"]
    assert client.head(f"/static/{name}?v=older")["Cache-Control"] == "public, no-cache"
    assert client.get(f"/static/{name}", headers={"If-None-Match": response["ETag"]}).status_code == 304


@pytest.mark.parametrize(
    "path",
    [
        "/challenges/x/invitations/SECRET/",
        "/accounts/password/reset/key/1-SECRET/",
        "/accounts/confirm-email/MQ:SECRET/",
        "/accounts/login/?next=%2Fchallenges%2Fx%2Finvitations%2FSECRET%2F",
    ],
)
def test_a_log_keeps_the_place_of_an_error_but_neither_its_words_nor_a_key(path):
    note = "Smokes " + "two packs"
    try:
        try:
            int(note)
        except ValueError as cause:
            raise KeyError(note) from cause
    except KeyError as error:
        caught = (KeyError, error, error.__traceback__)
    line = Formatter().format(logging.LogRecord("django.request", 40, "", 0, "Error: %s", (path,), caught))
    assert all(word in line for word in ("ValueError", "KeyError", "test_protection.py", "[hidden]"))
    assert "SECRET" not in line
    assert note not in line
