import hashlib
import json

import pytest

from submissions.models import Run
from tests.world import api_of, lead_of, named, work

RUNS, CHECK = "tasks/concepts/runs/", "tasks/concepts/check/"
SCORES = {"precision", "recall", "f1"}
QUESTIONS = """[questions.method]
choices = ["rules", "learned"]
multiple = true
[questions.size]
choices = ["small", "large"]
[questions.notes]
[tracks]"""


@pytest.fixture
def api(team):
    return api_of(lead_of(team))


def send(api, world, seed=0, route=RUNS, content=None, **fields):
    return api.post(world.api(route), {"file": named(content or world.run_bytes("concepts", seed=seed)), **fields})


def listed(api, world):
    return api.get(world.api(RUNS)).json()["results"]


def test_receipts_repeats_the_limit_and_withdrawing(i2b2, api):
    first = send(api, i2b2, name="First")
    receipt, content = first.json(), i2b2.run_bytes("concepts")
    assert first.status_code == 201
    assert [receipt[key] for key in ("name", "status", "slot", "track", "scoring", "received_at", "sha256")] == [
        *("First", "counted", 1, "public", "queued", "2027-07-22T13:00:00Z"),
        hashlib.sha256(content).hexdigest(),
    ]
    assert [send(api, i2b2, seed).json()["slot"] for seed in (1, 2)] == [2, 3]
    fourth = send(api, i2b2, 3)
    assert (fourth.status_code, fourth.json()["code"]) == (409, "run_limit")

    i2b2.go("test-data", hours=1)
    again = send(api, i2b2, name="Renamed")
    assert (again.status_code, again.json()) == (200, receipt)
    assert api.get(i2b2.api(f"{RUNS}{receipt['id']}/file/")).getvalue() == content

    assert api.post(i2b2.api(f"{RUNS}{receipt['id']}/withdraw/")).json()["slot"] is None
    replacement = send(api, i2b2, 3).json()
    assert [(run["status"], run["slot"]) for run in listed(api, i2b2)] == [
        ("withdrawn", None),
        ("counted", 2),
        ("counted", 3),
        ("counted", 1),
    ]
    i2b2.go("concepts-due")
    too_late = api.post(i2b2.api(f"{RUNS}{replacement['id']}/withdraw/"))
    assert (too_late.status_code, too_late.json()["code"]) == (403, "closed")


def test_a_failed_check_names_its_problems_and_takes_no_slot(i2b2, api):
    passed = send(api, i2b2, route=CHECK)
    assert (passed.status_code, passed.json()["ok"], Run.objects.count()) == (200, True, 0)
    for route in (CHECK, RUNS):
        refused = send(api, i2b2, route=route, content=i2b2.faulty_bytes("concepts"))
        assert (refused.status_code, refused.json()["code"]) == (400, "check_failed")
        assert any(each["severity"] == "error" and each["file"] and each["line"] for each in refused.json()["problems"])
        assert api.post(i2b2.api(route), {"file": named(b"")}).json()["code"] == "check_failed"
        assert "file: Attach it" in api.post(i2b2.api(route), {"file": "run.zip"}).json()["detail"]
    assert listed(api, i2b2) == []
    assert send(api, i2b2).json()["slot"] == 1


def test_the_window_has_an_inclusive_start_and_a_late_run_is_kept(i2b2, api):
    i2b2.go("test-data", seconds=-1)
    assert [send(api, i2b2, route=route).json()["code"] for route in (RUNS, CHECK)] == ["not_open"] * 2
    i2b2.go("concepts-due", seconds=-1)
    assert send(api, i2b2).status_code == 201
    i2b2.go("concepts-due")
    assert send(api, i2b2).status_code == 200
    late, repeated = send(api, i2b2, 1), send(api, i2b2, 1)
    assert (late.status_code, repeated.status_code, repeated.json()) == (403, 403, late.json())
    assert [late.json()[key] for key in ("code", "status", "slot", "scoring")] == ["late", "late", None, None]
    assert "Fri 23 Jul 2027, 09:00 EDT" in late.json()["detail"]
    assert listed(api, i2b2)[-1]["id"] == late.json()["id"]


def test_scores_stay_blind_until_the_results_and_unofficial_runs_follow(i2b2, api):
    i2b2.reload(("max_runs = 3", "max_runs = 3\nunofficial_runs = true"))
    one = i2b2.api(f"{RUNS}{send(api, i2b2).json()['id']}/")
    work()
    for blind in (listed(api, i2b2)[0], api.get(one).json(), send(api, i2b2).json()):
        assert (blind["scoring"], SCORES & blind.keys()) == ("scored", set())
    f1 = Run.objects.get().evaluation.f1
    assert api_of(i2b2.organizer).get(one).json()["f1"] == f1
    i2b2.go("results")
    work()
    assert listed(api, i2b2)[0]["f1"] == f1
    unofficial = send(api, i2b2, 1)
    assert (unofficial.status_code, unofficial.json()["status"]) == (201, "unofficial")
    assert not SCORES & unofficial.json().keys()


def test_a_run_is_its_teams_and_its_problems_need_the_agreement(i2b2, team, api):
    one = i2b2.api(f"{RUNS}{send(api, i2b2).json()['id']}/")
    rival = api_of(lead_of(i2b2.team("Rival")))
    answers = [rival.get(one), rival.get(one + "file/"), rival.post(one + "withdraw/"), rival.patch(one)]
    assert [answer.status_code for answer in answers] == [404] * 4
    assert listed(rival, i2b2) == listed(api_of(i2b2.site.user("loner")), i2b2) == []
    unsigned = api_of(i2b2.member(team, "newcomer", signed=False))
    assert "problems" in listed(api, i2b2)[0]
    assert "problems" not in listed(unsigned, i2b2)[0]
    assert unsigned.get(one + "file/").json()["code"] == send(unsigned, i2b2).json()["code"] == "unsigned"


def test_declared_resources_decide_the_track(i2b2, api):
    def post(name):
        return api.post(i2b2.api("resources/"), {"name": name, "reference": "An invented citation"}).json()["id"]

    i2b2.go("resources-due", seconds=-1)
    early = [post("Lexicon"), post("Tagger")]
    i2b2.go("test-data")
    late = post("Corpus")
    assert [each["public"] for each in api.get(i2b2.api("resources/")).json()["results"]] == [True, True, False]
    for wrong in (late + 1, 10**30, "lexicon"):
        refused = send(api, i2b2, resources=[wrong])
        assert (refused.status_code, refused.json()["detail"][:10]) == (400, "resources:")
    public = send(api, i2b2, 0, resources=early).json()
    assert (public["track"], public["resources"]) == ("public", early)
    assert send(api, i2b2, 1, resources=[*early, late]).json()["track"] == "private"
    assert send(api, i2b2, 2, private_resources="Our own notes").json()["track"] == "private"


def test_a_system_is_described_at_upload_and_after_the_deadline(i2b2, api):
    i2b2.reload(("[tracks]", QUESTIONS), ("approve_teams = true", "require_description = true"))
    assert send(api, i2b2).json()["detail"].startswith("description:")
    assert send(api, i2b2, answers="[" * 100_000).json()["detail"].startswith("answers:")
    answers = {"method": ["rules", "learned"], "size": "small", "notes": "None"}
    receipt = send(api, i2b2, description="A tagger", answers=json.dumps(answers)).json()
    assert receipt["answers"] == answers | {"size": ["small"]}

    def patch(**body):
        return api.patch(i2b2.api(f"{RUNS}{receipt['id']}/"), body, content_type="application/json")

    i2b2.go("relations-due")
    assert patch(answers={"notes": "", "size": "large"}).json()["description"] == "A tagger"
    assert patch(description="A parser").json()["answers"] == {"method": ["rules", "learned"], "size": ["large"]}
    assert "nothing to change" in patch(descripton="A slip").json()["detail"]
    for wrong in ({"colour": "red"}, {"size": "huge"}, {"notes": {}}, {"notes": "\ud800"}, {"\ud800": ""}, ["rules"]):
        refused = patch(answers=wrong)
        assert (refused.status_code, refused.json()["detail"][:7]) == (400, "answers")


def test_the_throttle_never_stops_an_upload_or_a_download_in_the_window(i2b2, api, settings):
    settings.API_RATE = "1/min"
    stranger = api_of(i2b2.site.user("stranger"))
    for caller in (api, stranger):
        assert [caller.get(i2b2.api(RUNS)).status_code for _ in range(2)] == [200, 429]
    assert [send(api, i2b2, seed).status_code for seed in (0, 1, 2, 2)] == [201, 201, 201, 200]
    assert api.post(i2b2.api(f"{RUNS}{Run.objects.first().pk}/withdraw/")).status_code == 200
    download = i2b2.api("releases/test-records/download/")
    assert api.get(download).status_code == 200
    assert api.get(i2b2.api("releases/concept-gold/download/")).status_code == 429
    assert stranger.get(download).status_code == send(stranger, i2b2).status_code == 429
