"""The export for the data's owner tells what happened, as it was at the time."""

import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from challenge.models import AuditEntry, Download, Signature, Team, User
from challenge.services import teams
from tests.organizer import Admin
from tests.submissions.results.contest import start_contest
from tests.world import client_of


def export(contest, agreement=""):
    answer = Admin.of(contest).send("downloads/export/", agreement=agreement)
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.fixture
def contest(site):
    """Ash has signed with evidence and sent a run, and the gold is out."""

    def play():
        contest = start_contest(site, ("[agreements.dua]\n", "[agreements.dua]\nevidence = true\n"))
        contest.enter(Ash=10)
        contest.finish()
        contest.go("gold")
        User.objects.filter(pk=contest.lead("Ash").pk).update(name="Ada Invented")
        return contest

    return site.once("contest with evidence", play)


def use_the_data(contest):
    """Download the gold and the run, and look at the run's errors."""
    client, run = client_of(contest.lead("Ash")), contest.runs["Ash"]
    for path in ("releases/gold/download/", f"tasks/main/runs/{run.pk}/file/", f"tasks/main/runs/{run.pk}/errors/1/"):
        assert client.get(contest.url(path)).status_code == 200
        contest.site.clock.shift(timedelta(minutes=1))


def test_a_revocation_leaves_the_acceptance_before_the_download(contest):
    client_of(contest.lead("Ash")).get(contest.url("releases/gold/download/"))
    Admin.of(contest).do(f"signatures/{Signature.objects.get().pk}/revoke/", reason="Left the institute")
    assert columns(export(contest), "event", "status", "decided_by", "reason") == [
        ("signed", "pending", "", ""),
        ("signature accepted", "accepted", contest.organizer.email, ""),
        ("release downloaded", "", "", ""),
        ("signature revoked", "revoked", contest.organizer.email, "Left the institute"),
    ]


def test_a_signature_that_needed_no_review_was_accepted_when_it_was_signed(site):
    contest = start_contest(site)
    contest.team("Ash")
    Admin.of(contest).do(f"signatures/{Signature.objects.get().pk}/revoke/")
    assert columns(export(contest), "event", "status") == [("signed", "accepted"), ("signature revoked", "revoked")]


def test_later_changes_do_not_rewrite_earlier_rows(contest):
    use_the_data(contest)
    agreement, lead = contest.challenge.agreements.get(), contest.lead("Ash")
    before = export(contest, agreement.pk)
    assert columns(before[2:], "event", "account", "name", "team") == [
        (event, lead.email, "Ada Invented", "Ash")
        for event in ("release downloaded", "run downloaded", "errors viewed")
    ]

    membership = lead.memberships.get()
    teams.remove_member(contest.organizer, membership, timezone.now(), "Moved")
    other = Team.objects.create(challenge=contest.challenge, name="Beech", created_at=timezone.now())
    other.memberships.create(challenge=contest.challenge, user=lead, joined_at=timezone.now())
    Team.objects.filter(name="Ash").update(name="Alder")
    User.objects.filter(pk=lead.pk).update(email="moved@example.org", name="Another Name")
    contest.challenge.tasks.update(name="renamed")
    agreement.datasets.clear()
    assert export(contest, agreement.pk) == before


@pytest.mark.parametrize("asking", ["HEAD", "past the end"])
def test_a_request_that_gets_no_bytes_is_not_a_download(contest, asking):
    run, dataset, lead = contest.runs["Ash"], contest.main.datasets.get(), contest.lead("Ash")
    admin = Admin.of(contest).root
    files = [
        (lead, contest.url("releases/gold/download/")),
        (lead, contest.api("releases/gold/download/")),
        (lead, contest.url(f"tasks/main/runs/{run.pk}/file/")),
        (lead, contest.api(f"tasks/main/runs/{run.pk}/file/")),
        (contest.organizer, f"{admin}runs/{run.pk}/file/"),
        (contest.organizer, f"{admin}datasets/{dataset.pk}/versions/1/"),
        (contest.organizer, f"{admin}signatures/{Signature.objects.get().pk}/evidence/"),
    ]
    logged = AuditEntry.objects.count()
    for user, url in files:
        if asking == "HEAD":
            answer = client_of(user).head(url)
            assert (answer.status_code, int(answer["Content-Length"]) > 0) == (200, True), url
        else:
            assert client_of(user).get(url, headers={"Range": "bytes=99999999-"}).status_code == 416, url
        assert (AuditEntry.objects.count(), Download.objects.count()) == (logged, 0), url
    assert client_of(lead).head(contest.url(f"tasks/main/runs/{run.pk}/errors/1/")).status_code == 200
    assert (AuditEntry.objects.count(), Download.objects.count()) == (logged, 0)
