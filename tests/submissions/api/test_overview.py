from django.test import Client
from django.utils import timezone
from jsonschema import Draft4Validator

from challenge.services.teams import invite
from tests.world import api_of, lead_of, work


def test_a_challenge_and_a_task_say_what_to_do_and_show_only_what_is_out(i2b2):
    team = i2b2.team("Invented")
    api, challenge = api_of(lead_of(team)), i2b2.challenge
    for audience in ("public", "participants"):
        challenge.announcements.create(title=audience, body="Invented", audience=audience, created_at=timezone.now())
    for caller, titles in [(api, ["participants", "public"]), (Client(), ["public"])]:
        assert [each["title"] for each in caller.get(i2b2.api()).json()["announcements"]] == titles
        assert [each["title"] for each in caller.get(i2b2.api("announcements/")).json()["results"]] == titles
    task = api.get(i2b2.api("tasks/concepts/")).json()
    assert (task["expected_files"], task["can_submit"]["code"]) == (None, "not_open")
    assert task["guide"] == i2b2.task("concepts").scoring_format.guide

    i2b2.go("test-data")
    overview = api.get(i2b2.api()).json()
    assert (overview["next_step"]["title"], overview["team"]) == ("Download “Test records”", "Invented")
    assert (overview["now"], overview["next_change"]) == ("2027-07-22T13:00:00Z", "2027-07-23T13:00:00Z")
    assert "Due: Concept extraction" in overview["timeline"][4]["happenings"]
    i2b2.submit(team, "concepts")
    task = api.get(i2b2.api("tasks/concepts/")).json()
    assert (task["slots_used"], task["is_open"]) == (1, True)
    assert task["expected_files"] == sorted(path.name for path in i2b2.gold_folders("concepts")[0].rglob("*.con"))
    assert Client().get(i2b2.api("tasks/concepts/")).json()["expected_files"] is None


def with_nulls(node):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    if isinstance(node, list):
        return [with_nulls(each) for each in node]
    if not isinstance(node, dict):
        return node
    plain = {key: with_nulls(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") else plain


def test_every_route_that_reads_answers_as_the_schema_says(i2b2, client):
    team, schema = i2b2.team("Invented"), with_nulls(client.get("/api/v1/schema/").json())
    guest = i2b2.site.user("guest")
    invite(lead_of(team), team, guest.email, timezone.now())
    callers = [api_of(lead_of(team)), api_of(guest), client]
    callers[0].post(i2b2.api("resources/"), {"name": "Lexicon", "reference": "An invented citation"})
    run = i2b2.submit(team, "practice")
    work()
    names = {"agreements": "dua", "releases": "training-1", "tasks": "practice"}
    for path, operations in schema["paths"].items():
        name = next((name for part, name in names.items() if part in path), "")
        for caller in callers if "get" in operations else []:
            response = caller.get(path.format(slug=i2b2.slug, name=name, id=run.pk))
            answers = operations["get"]["responses"]
            content = answers["4XX" if response.status_code // 100 == 4 else str(response.status_code)]["content"]
            described = content[response["Content-Type"].partition(";")[0]]["schema"]
            if response["Content-Type"] == "application/json":
                Draft4Validator(described | {"components": schema["components"]}).validate(response.json())
