"""Ranks, tests, names and what a view costs."""

import statistics

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

import scoring
from challenge.models import Challenge, Team
from challenge.presenters.requests import LAST_BYTE
from challenge.services.teams import set_team_status, update_team
from scoring.analysis.resampling import Resampler
from submissions.models import Evaluation
from submissions.policy.ranking import rank_task
from submissions.services import interventions, runs
from tests.submissions.results.contest import NOTE_TEXT, PAGES, answers, start_contest, zipped
from tests.world import client_of, named, work


def take_pseudonym(contest, name, pseudonym):
    update_team(
        contest.lead(name), contest.teams[name], timezone.now(), affiliation=f"{name} Labs", pseudonym=pseudonym
    )


def test_best_runs_rank_ties_share_and_nothing_else_ranks(contest):
    contest.enter(Beech=15, Ash=15, Cherry=10, Cheat=20, Banned=19)
    contest.enter(Ash=12, Cherry=18)
    runs.withdraw(contest.lead("Cherry"), contest.runs["Cherry"], timezone.now())
    interventions.disqualify(contest.organizer, contest.runs["Cheat"], timezone.now(), "An invented reason")
    set_team_status(contest.organizer, contest.teams["Banned"], Team.Status.DISQUALIFIED, timezone.now(), "Likewise")
    contest.baseline(16)
    contest.go("due")
    contest.send("Beech", 20)
    contest.finish()

    assert contest.ranks() == [(1, "Ash", 0.75), (1, "Beech", 0.75), (3, "Cherry", 0.5)]
    assert [(row["team"], row["rank"]) for row in contest.route().json()["baselines"]] == [("Majority", None)]
    every = contest.route("tables/?view=runs").json()["tables"][0]["rows"]
    assert [row[:3] for row in every] == [
        [None, "Majority", "baseline"], [1, "Ash", "run 1"], [1, "Beech", "run 1"], [None, "Ash", "run 2"],
        [3, "Cherry", "run 1"],
    ]  # fmt: skip
    assert "Ash and Beech share first place" in contest.page().text


def test_each_track_is_ranked_by_itself_and_a_reclassified_run_waits_for_a_correction(site):
    contest = start_contest(site, more='[tracks]\nresources_due = "start"')
    contest.enter(Ash=12, Beech=14)
    contest.send("Ash", 19, private_resources="An in-house lexicon")
    contest.finish()
    interventions.reclassify(contest.organizer, contest.runs["Beech"], "private", timezone.now(), "A closed corpus")
    work()
    assert contest.ranks(track="public") == [(1, "Beech", 0.7), (2, "Ash", 0.6)]
    assert contest.ranks(track="private") == [(1, "Ash", 0.95)]
    assert "The top team: Ash." in contest.page("analysis/?track=private").text
    contest.press("publish", note="One run used a closed corpus.")
    assert contest.ranks(track="private") == [(1, "Ash", 0.95), (2, "Beech", 0.7)]


def test_intervals_and_tests_are_those_of_the_compare_command(finished):
    files = {
        name: scoring.NamedFile("run.zip", named(zipped(answers(right))))
        for name, right in [("Ash", 18), ("Beech", 17), ("Cherry", 6)]
    }
    expected = scoring.compare("labels", finished.gold_folders("main")[0], files)
    rows, tests = finished.route().json()["tracks"]["all"], finished.route("significance/").json()
    assert [row["interval"] for row in rows] == [list(run.interval) for run in expected.runs]
    assert [(each["a"], each["b"], each["p"], each["p_holm"]) for each in tests["tracks"]["all"]] == [
        (pair.a, pair.b, pair.p, pair.p_holm) for pair in expected.pairs
    ]
    assert [each["shares"] for each in tests["stability"]["all"]] == [run.rank_distribution for run in expected.runs]

    matrix = finished.route("tables/?view=significance").json()["tables"][0]["rows"]
    pair = expected.pair("Ash", "Cherry")
    assert (matrix[0][3], matrix[2][1]) == (pair.p, pair.p_holm) and pair.p != pair.p_holm
    page = finished.page("significance/").text
    assert "Ash ranks first, but Beech cannot be told apart from it" in page
    assert page.count("*</td>") == 8  # Two of three pairs, raw and adjusted, in the matrix and in the list.
    assert all(fact in page for fact in ["10,000 repetitions", f"seed {expected.seed}", expected.signature, "test v1"])


def test_two_runs_compare_either_way_round_and_the_labels_add_up(finished):
    ahead, labels = finished.route("tables/?view=compare&a=1&b=3").json()["tables"]
    behind, _ = finished.route("tables/?view=compare&a=3&b=1").json()["tables"]
    _, _, difference, low, high, p = ahead["rows"][0]
    assert difference == pytest.approx(0.6) and low < difference < high and p < 0.05
    assert behind["rows"][0][2:] == [-difference, -high, -low, p]
    assert sum(row[1] for row in labels["rows"]) == pytest.approx(difference)


def test_a_bad_choice_is_explained(contest):
    contest.enter(Ash=18, Beech=17)
    contest.finish()
    for query in ["compare/?a=1&b=1", "compare/?a=9", "analysis/?top=0", "analysis/?run=%00&track=x"]:
        page = contest.page(query)
        assert page.status_code == 400 and "errorlist" in page.text
        assert contest.route("results.csv?view=" + query.replace("/?", "&")).json()["code"] == "invalid"


def test_a_ranking_can_be_tried_with_other_evaluations(contest):
    contest.enter(Ash=18, Beech=17)
    tried = rank_task(contest.main, {contest.runs["Beech"].pk: Evaluation(f1=1.0)})
    assert [(each.rank, each.run.team.name) for each in tried["all"]] == [(1, "Beech"), (2, "Ash")]
    assert rank_task(contest.main)["all"][0].run.team.name == "Ash"


def test_nothing_public_names_a_hidden_team_a_pseudonyms_owner_or_a_note(site):
    contest = start_contest(site, more="above_mean_only = true")
    details = {
        "title": "Secretive v2",
        "description": "By Secretive",
        "answers": {"method": ["rules"], "tools": "Secretive's"},
    }
    contest.send("Secretive", answers(19, wrong="Secretive"), **details)
    contest.send("Open", answers(18, wrong=NOTE_TEXT), description="An open system")
    contest.enter(Lowly=2, Humble=3)
    take_pseudonym(contest, "Secretive", "Mask")
    contest.finish()

    assert contest.ranks() == [(1, "Mask", 0.95), (2, "Open", 0.9)]
    scores = [0.95, 0.9, 0.15, 0.1]
    assert contest.route().json()["summary"]["all"] == pytest.approx(
        {"teams": 4, "mean": 0.525, "median": 0.525, "deviation": statistics.stdev(scores)}
    )
    public = contest.everything_public().casefold()
    assert "an open system" in public and "the 2 below the mean are not listed" in public
    for secret in ["secretive", "lowly", "humble", "zebrafinch", "record-0"]:
        assert secret not in public
    assert contest.page("analysis/?run=3").status_code == contest.page("compare/?a=1&b=4").status_code == 400
    assert "The top 2 teams" in contest.page("analysis/?top=4").text

    own = contest.url(f"tasks/main/runs/{contest.runs['Lowly'].pk}/analysis/")
    assert "It ranks 4 of 4, and is not listed" in client_of(contest.lead("Lowly")).get(own).text
    assert "Lowly" in contest.publishing() and "As Mask" in contest.publishing()


def test_a_later_pseudonym_waits_for_a_correction_and_then_covers_older_editions_too(finished):
    take_pseudonym(finished, "Beech", "Mask")
    work()
    assert finished.ranks()[1] == (2, "Beech", 0.85)
    finished.press("publish", note="A team has taken a pseudonym.")
    assert finished.ranks()[1] == finished.ranks("?edition=1")[1] == (2, "Mask", 0.85)
    assert "Beech" not in finished.everything_public(edition=1)


def test_teams_complete_the_systems_table_after_the_results_are_out(finished):
    answered = {"method": ["learning"], "tools": "A tagger"}
    runs.describe(finished.lead("Ash"), finished.runs["Ash"], timezone.now(), description="Two steps", answers=answered)
    rows = finished.route("tables/?view=systems").json()["tables"][0]["rows"]
    assert rows[:2] == [[1, "Ash", 0.9, "learning", "A tagger", "Two steps"], [2, "Beech", 0.85, None, None, None]]


def test_no_view_resamples_and_queries_do_not_grow_with_teams_or_runs(site, monkeypatch):
    contest = start_contest(site, more='feedback = "live"')
    addresses = [contest.url(f"tasks/main/results/{page}") for page in [*PAGES, "analysis/?run=1"]]
    addresses += [contest.url("results/"), contest.url("tasks/main/publishing/")]
    addresses += [contest.api(f"tasks/main/{route}") for route in ["leaderboard/", "significance/", "results.tex"]]

    def queries():
        work()
        client, counts = client_of(contest.organizer), {}
        with monkeypatch.context() as patch:
            patch.delattr(Resampler, "bootstrap")
            for address in addresses:
                with CaptureQueriesContext(connection) as captured:
                    assert client.get(address).status_code == 200
                counts[address] = len(captured)
        return counts

    contest.enter(Ash=18, Beech=17)
    few = queries()
    contest.enter(Ash=3, Beech=4, Cherry=5, Damson=6)
    assert queries() == few


def test_the_public_page_is_kept_for_one_query_and_never_outlives_a_change(finished, django_assert_num_queries):
    first = finished.page()
    with django_assert_num_queries(1):
        assert finished.page().content == first.content
    assert "Sign out" in finished.page(user=finished.organizer).text
    assert "Sign out" not in finished.page().text

    finished.reload(('title = "An invented challenge"', 'title = "Renamed"'))
    assert "Renamed" in finished.page().text
    interventions.disqualify(finished.organizer, finished.runs["Ash"], timezone.now(), "An invented reason")
    work()
    assert "Ash" in finished.page().text
    finished.press("publish", note="One run is out.")
    assert "Ash" not in finished.page().text
    Challenge.objects.update(status=Challenge.Status.DRAFT)
    assert finished.page().status_code == 404


def test_a_kept_page_ends_at_the_next_milestone(site):
    contest = start_contest(site, more='feedback = "live"')
    contest.enter(Ash=18)
    contest.close()
    assert "Edition 1" not in contest.page().text
    contest.go("results")
    assert "Edition 1" in contest.page().text


def test_waiting_requests_share_a_reading_but_none_takes_one_from_before_it_arrived(
    finished, client, clock, django_assert_num_queries
):
    def page(arrival):
        return client.get(finished.url("tasks/main/results/"), **{LAST_BYTE: arrival}).text

    arrived = timezone.now()
    clock.shift(1)
    page(arrived)
    with django_assert_num_queries(0):
        assert "An invented challenge" in page(arrived)
    finished.reload(('title = "An invented challenge"', 'title = "Renamed"'))
    assert "Renamed" in page(timezone.now())
