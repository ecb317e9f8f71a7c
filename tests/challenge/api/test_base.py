import re

import pytest
from django.test import Client
from django.utils import timezone
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from challenge.api.docs import openapi
from challenge.models import Challenge
from challenge.services.tokens import revoke_token
from tests.world import api_of, client_of

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
TEAMS = "/api/v1/challenges/small/teams/"
BAD_REQUESTS = [
    ("GET", "/api/v1/nothing/", "", JSON, 404, "not_found", "/api/v1/docs/"),
    ("POST", TEAMS[:-1], "", JSON, 404, "not_found", "Add a slash"),
    ("GET", "/api/v1/challenges/hidden/", "", JSON, 404, "not_found", "no challenge “hidden”"),
    ("GET", "/api/v1/challenges/small/tasks/x/runs/", "", JSON, 404, "not_found", "no task “x”"),
    ("GET", "/api/v1/challenges/?page=9", "", JSON, 404, "not_found", "no such page"),
    ("GET", "/api/v1/challenges/?page_size=null", "", JSON, 400, "invalid", "page_size: Give a whole number"),
    ("GET", "/api/v1/challenges/?page_size=0", "", JSON, 400, "invalid", "page_size: Give a whole number"),
    ("POST", TEAMS, '{"name": 0}', JSON, 400, "invalid", "name: Send it as text."),
    ("PUT", TEAMS, "", JSON, 405, "method_not_allowed", "It takes POST"),
    ("POST", "/api/v1/schema/", "", JSON, 405, "method_not_allowed", "It takes GET"),
    ("POST", TEAMS, "<name/>", "text/xml", 415, "unsupported_media_type", "Send JSON"),
    ("POST", TEAMS, "{", JSON, 400, "unreadable_body", "cannot be read"),
    ("POST", TEAMS, b"\xff", JSON, 400, "unreadable_body", "cannot be read"),
    ("POST", TEAMS, "[" * 100_000, JSON, 400, "unreadable_body", "nested"),
    ("POST", TEAMS, "x", "multipart/form-data", 400, "unreadable_body", "cannot be read"),
    ("POST", TEAMS, "a=b&" * 20_000, FORM, 400, "unreadable_body", "too many fields"),
    ("POST", TEAMS, "name=" + "x" * 3_000_000, FORM, 413, "too_large", "too large"),
    ("POST", TEAMS, '{"name": "' + "x" * 3_000_000 + '"}', JSON, 413, "too_large", "too large"),
    ("POST", TEAMS, "[]", JSON, 400, "invalid", "must be an object"),
    ("POST", TEAMS, "null", JSON, 400, "invalid", "must be an object"),
    ("POST", TEAMS, "{}", JSON, 400, "invalid", "name: This field is required."),
    ("POST", TEAMS, r'{"name": "\u0000"}', JSON, 400, "invalid", "name: "),
    ("POST", TEAMS, r'{"name": "\ud800"}', JSON, 400, "invalid", "name: "),
]


@pytest.fixture
def ada(site):
    Challenge.objects.create(slug="small", title="Invented", status="public")
    Challenge.objects.create(slug="hidden", title="An invented draft")
    return site.user("ada")


def test_every_refusal_has_a_code_and_a_cause_in_words(ada):
    api = api_of(ada)
    for method, path, body, content_type, status, code, words in BAD_REQUESTS:
        response = api.generic(method, path, body, content_type, headers={"Accept": "text/html"})
        assert (response.status_code, response["Content-Type"]) == (status, JSON), (path, body[:20])
        assert response.json().keys() == {"code", "detail"}
        assert response.json()["code"] == code and words in response.json()["detail"], response.json()


def test_a_token_or_a_browser_with_its_csrf_token_signs_in(ada):
    api, anonymous = api_of(ada), Client().post(TEAMS)
    assert (anonymous.status_code, anonymous["WWW-Authenticate"], anonymous.json()["code"]) == (401, "Token", "sign_in")
    assert api.get("/api/v1/account/")["Cache-Control"] == "private, no-store"
    revoke_token(ada.tokens.get(), timezone.now())
    for caller in (api, *(Client(headers={"Authorization": header}) for header in ("Token", "Token a b", "Token é"))):
        refused = caller.get("/api/v1/challenges/")
        assert (refused.status_code, refused.json()["code"]) == (401, "bad_token")

    browser = Client(enforce_csrf_checks=True)
    browser.cookies = client_of(ada).cookies
    browser.cookies["csrftoken"] = secret = "x" * 32
    assert browser.post(TEAMS, {"name": "Invented"}).json()["code"] == "csrf"
    assert browser.post(TEAMS, {"name": "Invented"}, headers={"X-CSRFToken": secret}).status_code == 201


def test_lists_are_paged_and_drafts_are_for_their_organizers(ada, site):
    assert [each["slug"] for each in Client().get("/api/v1/challenges/").json()["results"]] == ["small"]
    admin = api_of(site.user("admin", admin=True))
    first = admin.get("/api/v1/challenges/?page_size=1").json()
    second = admin.get(first["next"]).json()
    assert [each["slug"] for each in first["results"] + second["results"]] == ["hidden", "small"]
    assert (second["count"], second["next"]) == (2, None)


def test_the_throttle_counts_each_caller_apart_and_says_how_long_to_wait(ada, site, settings):
    settings.API_RATE = "2/min"
    for caller in (api_of(ada), Client(REMOTE_ADDR="127.0.0.2"), Client()):
        answers = [caller.get("/api/v1/challenges/", headers={"X-Forwarded-For": f"127.0.1.{n}"}) for n in range(3)]
        assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[-1].json()["code"] == "throttled"
    site.clock.shift(int(answers[-1]["Retry-After"]))
    assert caller.get("/api/v1/challenges/").status_code == 200


def test_the_schema_is_valid_and_the_docs_page_shows_all_of_it(site, client):
    openapi.cache_clear()
    GENERATOR_STATS.reset()
    schema = client.get("/api/v1/schema/").json()
    assert not GENERATOR_STATS, "drf-spectacular could not describe a route"
    validate_schema(schema)
    page = client.get("/api/v1/docs/").text
    anchors = set(re.findall(r' id="([^"]+)"', page))
    operations = {operation["operationId"] for path in schema["paths"].values() for operation in path.values()}
    assert "submit_run" in operations and operations <= anchors
    assert set(re.findall(r'href="#([^"]+)"', page)) <= anchors
