"""The end of an agreement: its data closes, and those who downloaded attest that their copies are destroyed."""

import tomllib

import pytest
from django.utils import timezone

from challenge.definition.dump import dump
from challenge.models import Mail
from challenge.presenters.cards import challenge_cards
from challenge.refusals import Invalid
from challenge.services.attestations import ask_for_attestations
from challenge.services.releases import fetch_release
from challenge.services.teams import leave_team
from tests.challenge.test_access_export import columns, export
from tests.organizer import Admin, words
from tests.submissions.results.contest import start_contest
from tests.world import api_of, client_of, work

pytestmark = pytest.mark.both_databases

END = ("[agreements.dua]\n", 'end = "gold + 30d"\n\n[agreements.dua]\ndestroy_by = "end"\n')


@pytest.fixture
def contest(site):
    """Ash's lead and a member who has since left have downloaded the gold. Birch has only signed."""

    def play():
        contest = start_contest(site, END, more="unofficial_runs = true\n")
        contest.enter(Ash=10, Birch=12)
        contest.leaver = contest.member(contest.teams["Ash"], "leaver")
        contest.finish()
        contest.go("gold")
        for user in (contest.lead("Ash"), contest.leaver):
            contest.download(user, "gold")
        leave_team(contest.leaver, contest.challenge, timezone.now())
        return contest

    return site.once("contest with an end", play)


def asked(contest, **shift):
    """Who is mailed by the sweeps at this time after the end."""
    contest.go("end", **shift)
    Mail.objects.all().delete()
    for _ in range(2):
        ask_for_attestations(timezone.now())
    return sorted(Mail.objects.values_list("to", flat=True))


def attest(contest, user):
    return api_of(user).post(contest.api("agreements/dua/attestations/"), {"name": "Typed Name"})


def attestations(contest):
    rows = [row for row in export(contest) if row["event"].startswith("destruction")]
    return columns(rows, "event", "account", "team")


def test_the_data_closes_at_the_end_however_it_is_reached(contest):
    run = f"tasks/main/runs/{contest.runs['Ash'].pk}"
    paths = ["releases/gold/download/", f"{run}/file/", f"{run}/errors/1/"]
    for seconds, status, code in [(-1, 200, ""), (0, 403, "agreement_ended")]:
        contest.go("end", seconds=seconds)
        client = client_of(contest.lead("Ash"))
        assert [client.get(contest.url(path)).status_code for path in paths] == [status] * 3
        assert client.get(contest.api("tasks/main/")).json()["can_submit"]["code"] == code
        newcomer = client_of(contest.site.user(f"late{status}"))
        assert newcomer.get(contest.api("agreements/dua/")).json()["can_sign"]["code"] == code


def test_those_who_downloaded_are_asked_and_reminded_three_times_until_they_attest(contest):
    lead = contest.lead("Ash")
    assert asked(contest, seconds=-1) == []
    assert asked(contest) == [lead.email, contest.leaver.email]
    assert attest(contest, lead).status_code == 201
    rounds = [asked(contest, days=days) for days in (6, 7, 14, 21, 28, 400)]
    assert rounds == [[], *[[contest.leaver.email]] * 3, [], []]


def test_the_sweep_costs_one_query_while_nothing_is_due(contest, django_assert_num_queries):
    asked(contest)
    with django_assert_num_queries(1):
        ask_for_attestations(timezone.now())


def test_only_those_who_downloaded_attest_once_and_from_the_end_on(contest):
    lead = contest.lead("Ash")
    assert attest(contest, lead).json()["code"] == "not_ended"
    contest.go("end")
    assert attest(contest, contest.lead("Birch")).json()["code"] == "nothing_downloaded"
    assert attest(contest, lead).json()["name"] == "Typed Name"
    assert attest(contest, lead).json()["code"] == "already_attested"


def test_someone_who_left_attests_in_an_erased_challenge_and_the_owner_sees_who_has(contest, mailoutbox):
    Admin.of(contest).do("settings/archive/", erase="all", slug=contest.slug)
    assert attestations(contest) == []
    contest.go("end")
    work()
    assert contest.url("agreements/dua/") in mailoutbox[-1].body

    client = client_of(contest.leaver)
    assert "Destroy your copies" in words(client.get(contest.url()))
    assert client.post(contest.url("agreements/dua/attest/"), {"name": " "}).status_code == 400
    page = client.post(contest.url("agreements/dua/attest/"), {"name": "Lee Ver"}, follow=True)
    assert "You have attested" in words(page)
    assert attestations(contest) == [
        ("destruction attested", contest.leaver.email, "Ash"),
        ("destruction not attested", contest.lead("Ash").email, "Ash"),
    ]
    assert "Yet to attest: 1 of 2" in Admin.of(contest).read(f"agreements/{contest.challenge.agreements.get().pk}/")


def test_a_download_after_attesting_needs_a_new_attestation_at_the_new_end(contest):
    lead = contest.lead("Ash")
    asked(contest)
    attest(contest, lead)
    attest(contest, contest.leaver)
    contest.go("end", hours=1)
    contest.reload(("gold + 30d", "gold + 60d"))
    contest.download(lead, "gold")
    fetch_release(contest.organizer, contest.challenge.releases.get(), timezone.now())
    assert asked(contest) == [lead.email, contest.organizer.email]
    assert attest(contest, lead).status_code == 201
    assert attestations(contest)[-1] == ("destruction not attested", contest.organizer.email, "")


def test_the_end_is_dumped_cannot_come_too_early_and_outlasts_a_silent_file(contest, tmp_path):
    assert tomllib.loads(dump(contest.challenge, tmp_path / "dump").read_text())["agreements"]["dua"]["destroy_by"]
    assert challenge_cards(contest.organizer, timezone.now())[0].is_past, "the end does not keep a challenge current"
    with pytest.raises(Invalid, match=r"would end before task “main” is due(.|\n)*when release “gold” opens"):
        contest.reload(('destroy_by = "end"', 'destroy_by = "start"'))
    contest.go("end")
    contest.reload(('destroy_by = "end"', ""))
    assert contest.challenge.agreements.get().destroy_by.name == "end"
