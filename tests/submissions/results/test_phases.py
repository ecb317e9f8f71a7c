"""Development phases: the daily limit, the run that ranks, and the page of a team with many runs."""

import json
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from challenge.definition.dump import dump
from challenge.refusals import Invalid
from challenge.times import day_around
from scoring.cli.recompute import main as recompute
from submissions.models import Run
from submissions.presenters import team_runs
from submissions.services.interventions import admit
from submissions.services.runs import Upload, submit, withdraw
from submissions.services.uploads import save_new_run, store_upload
from tests.organizer import Admin, words
from tests.submissions.results.contest import answers, start_contest, unzipped, zipped
from tests.world import api_of, client_of, named, work

pytestmark = pytest.mark.both_databases

# The window runs from 09:00 on 1 May to 09:00 on 3 May in New York, where midnight is 04:00 UTC.
TWO_DAYS = [('timezone = "UTC"', 'timezone = "America/New_York"'), ("start + 24h", "start + 48h")]
MIDNIGHT = datetime(2027, 5, 2, 4, tzinfo=UTC)


def phase(site, more):
    """A contest in which Ash has sent one run, with 10 of 20 notes right."""

    def play():
        contest = start_contest(site, *TWO_DAYS, more=f"max_runs = 50\n{more}\n")
        contest.send("Ash", 10)
        return contest

    return site.once(("phase", more), play)


@pytest.fixture
def live(site):
    return phase(site, 'max_runs_per_day = 2\nfeedback = "live"\nranked_run = "last"')


@pytest.fixture
def blind(site):
    return phase(site, 'max_runs_per_day = 3\nranked_run = "chosen"')


def post_run(contest, right):
    return api_of(contest.lead("Ash")).post(contest.api("tasks/main/runs/"), {"file": named(zipped(answers(right)))})


def task_page(contest, query=""):
    return client_of(contest.lead("Ash")).get(contest.url(f"tasks/main/{query}"))


@pytest.mark.parametrize(
    ("zone", "noon", "start", "hours"),
    [
        ("America/New_York", "2027-03-14T16:00Z", "2027-03-14T05:00Z", 23),
        ("America/New_York", "2027-11-07T17:00Z", "2027-11-07T04:00Z", 25),
        ("America/Havana", "2024-03-10T16:00Z", "2024-03-10T05:00Z", 23),  # It has no midnight.
        ("America/Havana", "2024-11-03T17:00Z", "2024-11-03T04:00Z", 25),  # It has two.
        ("Etc/GMT+12", "2027-05-02T00:00Z", "2027-05-01T12:00Z", 24),
    ],
)
def test_a_day_runs_from_midnight_to_midnight_when_the_clocks_change(zone, noon, start, hours):
    start = datetime.fromisoformat(start)
    end = start + timedelta(hours=hours)
    for instant in (start, datetime.fromisoformat(noon), end - timedelta(microseconds=1)):
        assert day_around(instant, ZoneInfo(zone)) == (start, end)


def test_a_used_day_is_refused_until_midnight_and_withdrawing_buys_no_score(live):
    second = live.send("Ash", 11)
    withdraw(live.lead("Ash"), second, timezone.now())
    live.site.clock.move_to(MIDNIGHT - timedelta(seconds=1))
    refusal = post_run(live, 12)
    assert (refusal.status_code, refusal.json()["code"]) == (409, "daily_limit")
    assert "Sun 2 May 2027, 00:00 EDT" in refusal.json()["detail"]
    with Run.objects.first().file.open() as same_bytes:  # A repeat still gets its receipt.
        assert api_of(live.lead("Ash")).post(live.api("tasks/main/runs/"), {"file": same_bytes}).status_code == 200
    task = live.route("", live.lead("Ash")).json()
    assert (task["max_runs_per_day"], task["runs_today"], task["next_free_run_at"]) == (2, 2, "2027-05-02T04:00:00Z")
    assert "2 of 2 today Next free run: Sun 2 May 2027, 00:00 EDT" in words(task_page(live))

    live.site.clock.move_to(MIDNIGHT)
    assert post_run(live, 12).status_code == 201


def test_the_day_is_that_of_the_arrival_and_not_of_the_check(live):
    live.site.clock.move_to(MIDNIGHT + timedelta(minutes=5))
    submit(live.lead("Ash"), live.main, Upload("a.zip", named(zipped(answers(11)))), MIDNIGHT - timedelta(seconds=1))
    assert [post_run(live, right).status_code for right in (12, 13, 14)] == [201, 201, 409]


def test_uploads_that_all_passed_the_first_look_take_only_what_the_day_has_left(live):
    for right in (11, 12, 13):
        upload = Upload("run.zip", named(zipped(answers(right))))
        save_new_run(store_upload(live.lead("Ash"), live.main, live.teams["Ash"], upload, timezone.now()), upload)
    live.go("start", minutes=5)
    work()
    assert [run.status for run in Run.objects.all()] == ["counted", "counted", "over_limit", "over_limit"]
    assert Run.objects.exclude(evaluation=None).count() == 2
    admit(live.organizer, Run.objects.last(), timezone.now(), "An organizer may go past the daily limit")
    assert Run.objects.last().status == "counted"


def test_late_runs_that_a_moved_deadline_lets_in_keep_to_the_limit(live):
    live.go("due", minutes=1)
    late = [live.send("Ash", right) for right in (11, 12, 13)]
    live.reload(("start + 48h", "start + 50h"))
    work()
    assert [Run.objects.get(pk=run.pk).status for run in late] == ["counted", "counted", "withdrawn"]


def test_on_a_blind_task_withdrawing_frees_the_day_and_the_last_day_has_no_next(blind):
    blind.go("due", hours=-1)
    runs = [blind.send("Ash", right, scored=False) for right in (11, 12, 13)]
    assert "No other day begins before the deadline" in post_run(blind, 14).json()["detail"]
    withdraw(blind.lead("Ash"), runs[0], timezone.now())
    assert post_run(blind, 14).status_code == 201


def test_the_last_run_ranks_even_if_it_is_worse(live):
    last = live.send("Ash", 4)
    live.send("Beech", 8)
    work()
    assert live.ranks() == [(1, "Beech", 0.4), (2, "Ash", 0.2)]
    choice = api_of(live.lead("Ash")).post(live.api(f"tasks/main/runs/{last.pk}/choose/"))
    assert choice.json()["code"] == "no_choice"
    withdraw(live.lead("Ash"), last, timezone.now())
    work()
    assert live.ranks() == [(1, "Ash", 0.5), (2, "Beech", 0.4)]


def test_the_chosen_run_ranks_and_otherwise_the_last(blind, tmp_path, mailoutbox):
    first = blind.runs["Ash"]
    best = blind.send("Ash", 19)
    blind.send("Ash", 2)
    taken_back = blind.send("Beech", 18)
    blind.send("Beech", 6)
    assert "its last run, since it has chosen none" in words(task_page(blind))
    for run in (best, first):
        client_of(blind.lead("Ash")).post(run.get_absolute_url() + "choose/")
    assert "(slot 1), which it chose" in words(task_page(blind))
    beech, url = api_of(blind.lead("Beech")), blind.api(f"tasks/main/runs/{taken_back.pk}/choose/")
    assert [beech.post(url).json()["chosen"], beech.delete(url).json()["chosen"]] == [True, False]

    blind.finish()
    assert beech.post(url).json()["code"] == "closed"
    assert blind.ranks() == [(1, "Ash", 0.5), (2, "Beech", 0.3)]
    assert sum("chosen" in mail.subject for mail in mailoutbox) == 4
    leaderboard = blind.page().text + blind.page("runs/").text
    assert "chosen run" in leaderboard and "best run" not in leaderboard
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(blind.page("bundle.zip").content)
    assert json.loads(unzipped(bundle.read_bytes())["results.json"])["ranked_run"] == "chosen"
    assert recompute(["recompute", str(bundle)]) == 0


def test_a_choice_moves_a_live_leaderboard(site):
    contest = phase(site, 'feedback = "live"\nranked_run = "chosen"')
    first = contest.runs["Ash"]
    contest.send("Ash", 4)
    work()
    assert contest.ranks() == [(1, "Ash", 0.2)]
    client_of(contest.lead("Ash")).post(first.get_absolute_url() + "choose/")
    work()
    assert contest.ranks() == [(1, "Ash", 0.5)]


def test_the_settings_are_in_the_admin_and_the_dump_and_the_rule_is_fixed_by_runs(blind, tmp_path):
    assert "only 50 in all" in Admin.of(blind).do(f"tasks/{blind.main.pk}/", max_runs_per_day=50)
    assert 'max_runs_per_day = 50\nranked_run = "chosen"' in dump(blind.challenge, tmp_path / "dump").read_text()
    with pytest.raises(Invalid, match="go on ranking by their chosen run"):
        blind.reload(('"chosen"', '"best"'))


def test_a_long_list_is_paged_and_only_visible_scores_are_plotted(blind, monkeypatch):
    monkeypatch.setattr(team_runs, "RUNS_PER_PAGE", 3)
    blind.send("Ash", 16, title="<b>second</b>")
    blind.site.clock.move_to(MIDNIGHT)
    blind.send("Ash", 12)
    blind.send("Ash", 18)
    assert "progress-data" not in task_page(blind).text
    assert re.findall(r"Slot (\d)", task_page(blind).text) == ["4", "3", "2"]
    assert re.findall(r"Slot (\d)", task_page(blind, "?page=2").text) == ["1"]

    blind.finish()
    figure = re.search(r'id="progress-data"[^>]*>(.*?)</script>', task_page(blind).text)[1]
    best_so_far, dots = json.loads(figure)["data"]
    assert dots["y"] == pytest.approx([0.5, 0.8, 0.6, 0.9])
    assert best_so_far["y"] == pytest.approx([0.5, 0.8, 0.8, 0.9])
    assert dots["text"][1].startswith("&lt;b&gt;second")
