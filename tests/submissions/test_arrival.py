"""What holds for uploads that wait, are refused, or come after the answers. Real servers are in tests/sharedtask."""

from datetime import timedelta

import pytest
from django.core.files.storage import storages
from django.core.management import call_command
from django.utils import timezone

from challenge.models import Download
from challenge.refusals import Conflict, Refusal
from challenge.services.resources import post_resource
from challenge.services.tasks import extend
from submissions.models import Inbox, Run
from submissions.services import inbox
from submissions.services.archive import archive_challenge, purge
from submissions.services.interventions import admit
from submissions.services.results.publishing import show_scores
from submissions.services.runs import Upload, submit
from tests.world import api_of, client_of, lead_of, named, work

pytestmark = pytest.mark.both_databases


def settle(world, team, arrival, last_download):
    upload = Upload("run.zip", named(world.run_bytes("concepts", seed=last_download)))
    return submit(lead_of(team), world.task("concepts"), upload, arrival, last_download).run


def test_an_upload_after_a_download_of_the_answers_never_counts_though_the_clock_went_back(i2b2, team):
    other = i2b2.team("Owls")
    i2b2.go("concepts-due", hours=30)
    i2b2.download(lead_of(team), "concept-gold")
    download = Download.objects.get().pk
    i2b2.go("concepts-due", minutes=-1)

    direct = i2b2.submit(team, "concepts", skill=1)
    arrived_after = settle(i2b2, team, timezone.now(), last_download=download)
    arrived_before = settle(i2b2, team, timezone.now(), last_download=download - 1)
    of_another_team = i2b2.submit(other, "concepts")
    work()
    statuses = dict(Run.objects.values_list("pk", "status"))
    runs = [direct, arrived_after, arrived_before, of_another_team]
    assert [statuses[run.pk] for run in runs] == ["late", "late", "counted", "counted"]
    assert "after your team had downloaded the answers" in client_of(lead_of(team)).get(direct.get_absolute_url()).text
    with pytest.raises(Conflict, match="had seen the answers"):
        admit(i2b2.organizer, direct, timezone.now(), "It was in time")


def test_an_upload_after_the_results_never_counts_though_the_clock_went_back(i2b2, team):
    i2b2.submit(team, "concepts")
    i2b2.go("results")
    work()
    i2b2.go("concepts-due", minutes=-1)
    assert i2b2.submit(team, "concepts", seed=1).status == "late"


def test_results_and_erasing_wait_for_an_upload_on_another_machine(i2b2, team, client):
    other = i2b2.team("Owls")
    i2b2.submit(team, "concepts")
    arrival = i2b2.at("concepts-due", seconds=-1)
    Inbox.objects.create(key="far", host="web-2", settled_until=arrival, reported_at=arrival)
    i2b2.go("results")
    work()
    leaderboard = i2b2.api("tasks/concepts/leaderboard/")
    assert client.get(leaderboard).status_code == 403
    with pytest.raises(Refusal, match="web-2"):
        show_scores(i2b2.organizer, i2b2.task("concepts"), timezone.now())
    with pytest.raises(Conflict, match="inboxes --forget far"):
        archive_challenge(i2b2.organizer, i2b2.challenge, timezone.now(), "It is over", before_purge=True)

    assert settle(i2b2, other, arrival, last_download=0).status == "counted"
    work()
    Inbox.objects.update(settled_until=timezone.now())
    work()
    assert len(client.get(leaderboard).json()["tracks"]["public"]) == 2


def test_a_machine_that_is_gone_can_be_forgotten(site, capsys, monkeypatch):
    monkeypatch.setattr("sharedtask.management.base.migrate", lambda *arguments: None)
    Inbox.objects.create(key="far", host="web-2", settled_until=timezone.now(), reported_at=timezone.now())
    call_command("inboxes")
    assert capsys.readouterr().out.startswith("far  web-2")
    call_command("inboxes", forget="far")
    assert not Inbox.objects.exists()


def test_erasing_waits_for_this_machines_inbox_and_then_empties_it(i2b2, team, settings, tmp_path):
    settings.HOME = tmp_path
    inbox.create_inbox()
    archive_challenge(i2b2.organizer, i2b2.challenge, timezone.now(), "It is over", before_purge=True)
    arrival = inbox.announce(timezone.now(), team.pk, i2b2.slug)
    with pytest.raises(Conflict, match="not settled"):
        purge(i2b2.organizer, i2b2.challenge, timezone.now(), "As agreed", evidence=True)
    arrival.path(inbox.ARRIVING).rename(arrival.path(inbox.UNREADABLE))
    purge(i2b2.organizer, i2b2.challenge, timezone.now(), "As agreed", evidence=True)
    assert list(tmp_path.glob("inbox/*/*")) == []


def test_refused_files_are_kept_once_and_within_a_quota(i2b2, team, settings, django_capture_on_commit_callbacks):
    settings.MAX_REFUSED_FILES = 3
    settings.MAX_REFUSED_BYTES = 100

    def stored_after(*contents):
        with django_capture_on_commit_callbacks(execute=True):
            for content in contents:
                assert i2b2.submit(team, "concepts", content=content).problems
        return [run.file.size for run in Run.objects.all() if storages["private"].exists(run.file.key)]

    assert stored_after(b"junk", b"junk", b"junk") == [4]
    assert stored_after(b"x" * 5, b"x" * 6, b"x" * 7) == [5, 6, 7]
    assert stored_after(b"x" * 90) == [7, 90]
    assert i2b2.submit(team, "concepts").slot == 1


def test_a_repeat_says_that_its_other_resources_were_not_recorded(i2b2, team):
    lead, content = lead_of(team), i2b2.run_bytes("concepts")
    lexicon = post_resource(lead, i2b2.challenge, "Lexicon", "https://example.org", timezone.now())
    i2b2.submit(team, "concepts", content=content)
    api, route = api_of(lead), i2b2.api("tasks/concepts/runs/")
    assert "declaration_ignored" not in api.post(route, {"file": named(content)}).json()
    assert api.post(route, {"file": named(content), "resources": [lexicon.pk]}).json()["declaration_ignored"]
    form = {"file": named(content), "private_resources": "Our notes"}
    assert "were not recorded" in client_of(lead).post(i2b2.url("tasks/concepts/"), form, follow=True).text


def test_withdrawing_after_the_sign_in_expired_leads_back_to_the_run(i2b2, team, client):
    run = i2b2.submit(team, "concepts")
    after_signing_in = client.post(f"{run.get_absolute_url()}withdraw/")["Location"].split("next=")[1]
    page = client_of(lead_of(team)).get(after_signing_in, follow=True)
    assert "not withdrawn yet" in page.text
    assert Run.objects.get().status == "counted"


def test_the_first_page_follows_a_teams_extension(i2b2, team, client):
    until = i2b2.at("concepts-due") + timedelta(hours=2)
    extend(i2b2.organizer, i2b2.task("concepts"), team, until, timezone.now(), "A power cut")
    i2b2.site.clock.move_to(until - timedelta(minutes=1))
    page = client_of(lead_of(team)).get("/").text
    assert "closes for your team in" in page
    assert f'data-next-change="{until.isoformat()}"' in page
    assert "for your team" not in client.get("/").text
