from django.test import Client
from django.utils import timezone

from tests.world import api_of, lead_of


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
