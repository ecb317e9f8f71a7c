"""An archived challenge that goes on offering its data to new signers."""

import pytest
from django.utils import timezone

from challenge.models import Challenge, Signature
from challenge.services.teams import set_team_status
from tests.challenge.test_access_export import columns, export
from tests.organizer import Admin, words
from tests.submissions.results.contest import start_contest
from tests.world import api_of, client_of, lead_of


@pytest.fixture
def contest(site):
    """Archived with its gold out. Ash is approved, and the lead of Birch had signed when it was disqualified."""

    def play():
        contest = start_contest(site, ('status = "public"', 'status = "public"\narchive_offers_data = true'))
        contest.teams = {name: contest.team(name) for name in ("Ash", "Birch")}
        set_team_status(contest.organizer, contest.teams["Birch"], "disqualified", timezone.now(), "Invented")
        contest.newcomer = site.user("newcomer")
        contest.go("gold")
        Admin.of(contest).do("settings/archive/")
        return contest

    return site.once("archive that offers its data", play)


def sign(contest, user):
    return api_of(user).post(contest.api("agreements/dua/signatures/"), {"name": "Typed Name"}).json()


def download(contest, user):
    """The code with which the gold is refused, or "ok"."""
    response = api_of(user).get(contest.api("releases/gold/download/"))
    return "ok" if response.status_code == 200 else response.json()["code"]


def next_step(contest, user):
    return client_of(user).get(contest.api()).json()["next_step"]["title"]


def test_a_newcomer_signs_is_reviewed_downloads_and_is_in_the_owners_export(contest):
    newcomer = contest.newcomer
    admin = Admin.of(contest)
    assert next_step(contest, None) == "The data is still on offer"
    assert (next_step(contest, newcomer), download(contest, newcomer)) == ("Sign “Dua”", "unsigned")
    assert "you need no team" in words(client_of(newcomer).get(contest.url("agreements/dua/")))

    signature = sign(contest, newcomer)
    assert (next_step(contest, newcomer), download(contest, newcomer)) == ("Wait for review", "signature_pending")
    admin.do(f"signatures/{signature['id']}/accept/")
    assert (next_step(contest, newcomer), download(contest, newcomer)) == ("Download “Gold”", "ok")
    assert newcomer.email in admin.read("downloads/")

    admin.do(f"signatures/{signature['id']}/revoke/")
    assert download(contest, newcomer) == "signature_revoked"
    own_rows = [row for row in export(contest) if row["account"] == newcomer.email]
    events = ["signed", "signature accepted", "release downloaded", "signature revoked"]
    assert columns(own_rows, "event", "team") == [(event, "") for event in events]


def test_where_teams_need_no_approval_a_signature_is_enough_but_not_for_a_barred_team(contest):
    Challenge.objects.update(approve_teams=False, whole_team_signs=True)
    assert sign(contest, contest.newcomer)["status"] == "accepted"
    assert download(contest, contest.newcomer) == "ok"

    barred = contest.lead("Birch")
    assert download(contest, barred) == "unsigned", "the signature from its time as a team does not count"
    assert sign(contest, barred)["status"] == "pending"
    assert download(contest, barred) == "signature_pending"
    assert download(contest, contest.lead("Ash")) == "ok"


def test_data_without_an_agreement_stays_with_the_teams_if_they_needed_approval(contest):
    contest.challenge.datasets.get().agreements.clear()
    assert download(contest, contest.newcomer) == "teams_only"


def test_answers_wait_for_the_last_deadline(contest):
    Challenge.objects.update(approve_teams=False)
    sign(contest, contest.newcomer)
    contest.main.extensions.create(team=contest.teams["Ash"], until=contest.at("gold", days=1))
    assert download(contest, contest.newcomer) == "held"


def test_nothing_else_reopens(contest):
    assert api_of(contest.newcomer).post(contest.api("teams/"), {"name": "New"}).json()["code"] == "archived"
    lead = api_of(lead_of(contest.teams["Ash"]))
    assert lead.post(contest.api("team/invitations/"), {"email": "a@example.org"}).json()["code"] == "archived"
    assert not lead.get(contest.api("tasks/main/")).json()["can_submit"]["allowed"]


@pytest.mark.parametrize(
    ("path", "fields", "refusal"),
    [
        ("settings/", {"archive_offers_data": ""}, "no_team"),
        ("settings/reopen/", {}, "no_team"),
        ("settings/erase/", {"erase": "notes", "slug": "tiny"}, "purged"),
    ],
)
def test_the_offer_ends_with_its_setting_the_archive_or_the_files(contest, path, fields, refusal):
    sign(contest, contest.newcomer)
    Signature.objects.update(status="accepted")
    Admin.of(contest).do(path, **fields)
    assert download(contest, contest.newcomer) == refusal
    if "reopen" not in path:
        assert sign(contest, contest.site.user("later"))["code"] == "archived"
