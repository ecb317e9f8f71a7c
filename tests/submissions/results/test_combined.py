"""Rankings over several tasks: how they are set up, worked out and shown, and what they keep hidden."""

import tomllib
from datetime import date

import pytest
from django.utils import timezone

from challenge.definition.create import copy_of
from challenge.definition.dump import dump
from challenge.models import Ranking, Task
from challenge.refusals import Invalid
from challenge.services.teams import update_team
from submissions.models import Edition
from submissions.services.results.board import Board
from submissions.services.results.combined import CombinedResults, WeightedBoard
from submissions.services.runs import Upload, submit
from tests.submissions.results.contest import answers, score_here, start_contest, zipped
from tests.world import client_of, named, work

pytestmark = pytest.mark.both_databases

SECOND_TASK = """
[tasks.second]
format = "labels"
datasets = ["test"]
opens = "start"
due = "due"
results = "results"
above_mean_only = true

[rankings.overall]
tasks = ["main", "second"]
weights = { second = 3 }
"""


@pytest.fixture
def two_tasks(site):
    """Ash and Beech are listed in both tasks. Cherry is below the second's mean, and Dogwood did not enter it."""

    def play():
        contest = start_contest(site, more=SECOND_TASK)
        contest.enter(Ash=18, Beech=14, Cherry=19, Dogwood=20)
        for name, right in {"Ash": 16, "Beech": 18, "Cherry": 3}.items():
            upload = Upload("run.zip", named(zipped(answers(right))))
            submit(contest.lead(name), contest.task("second"), upload, timezone.now())
        score_here()
        contest.close()
        return contest

    return site.once("two tasks", play)


def standings(contest):
    rows = client_of(None).get(contest.api("rankings/overall/")).json()["tracks"]["all"]
    return [(row["rank"], row["team"], row["score"], list(row["tasks"])) for row in rows]


def test_a_ranking_comes_with_the_editions_and_treats_a_hidden_team_as_absent(two_tasks):
    early = client_of(two_tasks.organizer).get(two_tasks.api("rankings/overall/"))
    assert (early.status_code, early.json()["code"]) == (403, "not_published")
    assert "waits for the published results" in client_of(None).get(two_tasks.url("results/")).text

    two_tasks.go("results")
    assert standings(two_tasks) == [
        (1, "Beech", pytest.approx(0.85), ["main", "second"]),
        (2, "Ash", pytest.approx(0.825), ["main", "second"]),
        (None, "Cherry", None, ["main"]),
        (None, "Dogwood", None, ["main"]),
    ]
    visitor, url = client_of(None), two_tasks.url("rankings/overall/")
    assert "Beech is first, with a mean score of 0.8500" in visitor.get(two_tasks.url("results/")).text
    assert "absent from any of the tasks gets no rank" in visitor.get(url).text
    table = visitor.get(f"{url}?download=ranking-all.csv").text
    assert "rank,team,mean_score,main_score,main_rank,second_score,second_rank" in table
    assert ",Cherry,,0.95,2,," in table
    assert "edition 1, weight 3" in visitor.get(f"{url}?download=ranking-all.tex").text


def test_a_pseudonym_is_joined_only_once_every_task_shows_it(two_tasks):
    two_tasks.finish()
    update_team(two_tasks.lead("Beech"), two_tasks.teams["Beech"], timezone.now(), affiliation="", pseudonym="Team X")
    work()
    two_tasks.press("publish", note="A name is hidden.")
    assert [row for row in standings(two_tasks) if row[1] in ("Beech", "Team X")] == [
        (None, "Beech", None, ["second"]),
        (None, "Team X", None, ["main"]),
    ]
    url = two_tasks.url("rankings/overall/")
    assert "1 team has a pseudonym" in client_of(two_tasks.organizer).get(url).text
    assert "1 team has a pseudonym" not in client_of(None).get(url).text

    correction = {"action": "publish", "note": "A name is hidden."}
    client_of(two_tasks.organizer).post(two_tasks.url("tasks/second/publishing/"), correction)
    assert standings(two_tasks)[0][:2] == (1, "Team X")
    assert "Beech" not in client_of(None).get(url).text


def board(name, tracks, higher_is_better=True):
    """An edition in memory. `tracks` has each team's score, by track and then by name, best first."""
    entries = []
    for track, scores in tracks.items():
        for team, score in scores.items():
            entry = dict.fromkeys(["run_id", "evaluation_id", "slot", "precision", "recall", "f1"])
            entry |= {"key": f"{track}{team}", "team_id": ord(team), "team": team, "pseudonymous": False, "name": ""}
            rank = list(scores.values()).index(score) + 1
            entries.append(entry | {"track": track, "rank": rank, "listed": True, "score": score, "scores": {}})
    measure = {"name": "m", "title": "M", "higher_is_better": higher_is_better, "scale": [0, None]}
    stored = {"entries": entries, "measures": [measure], "tracks": [{"name": track} for track in tracks]}
    return WeightedBoard(Board(Task(name=name), Edition(board=stored, number=1, published_at=timezone.now())), 1)


def outcome(by, *boards, track="all"):
    rows = CombinedResults(Ranking(by=by), list(boards)).tracks[track]
    return [(row.rank, row.team, row.mean) for row in rows]


def test_where_lower_is_better_an_absence_is_no_error_of_zero():
    first = board("first", {"all": {"C": 0.5, "B": 1, "A": 2}}, higher_is_better=False)
    second = board("second", {"all": {"A": 3, "B": 5}}, higher_is_better=False)
    assert outcome("mean", first, second) == [(1, "A", 2.5), (2, "B", 3), (None, "C", None)]


def test_ranks_combine_measures_that_point_different_ways_and_ties_share_a_rank():
    error = board("error", {"all": {"B": 1, "A": 2, "C": 9}}, higher_is_better=False)
    accuracy = board("accuracy", {"all": {"A": 0.9, "B": 0.8, "C": 0.8}})
    assert outcome("mean-rank", error, accuracy) == [(1, "A", 1.5), (1, "B", 1.5), (3, "C", 2.5)]


def test_each_track_is_combined_on_its_own():
    first = board("first", {"public": {"A": 0.5, "B": 0.25}, "private": {"B": 1}})
    second = board("second", {"public": {"B": 0.75}, "private": {"A": 1}})
    assert outcome("mean", first, second, track="public") == [(1, "B", 0.5), (None, "A", None)]
    assert outcome("mean", first, second, track="private") == [(None, "A", None), (None, "B", None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["main", "second"]', '["man", "second"]', "there is no task “man”"),
        ('["main", "second"]', '["second"]', "at least two tasks"),
        ('["main", "second"]', '["second", "second"]', "named twice"),
        ("{ second = 3 }", "{ third = 3 }", "not among its tasks"),
        ("{ second = 3 }", "[3]", "one weight for each"),
        ("{ second = 3 }", "{ second = 0 }", "greater than 0"),
        (
            "above_mean_only = true",
            'rank_by = "cost"\nmeasures.cost.higher_is_better = false',
            "higher is better in task “main”, and lower in “second”",
        ),
    ],
)
def test_a_ranking_that_makes_no_sense_is_refused(site, old, new, message):
    contest = start_contest(site, more=SECOND_TASK)
    with pytest.raises(Invalid, match=message):
        contest.reload((old, new))


def test_the_admin_the_file_and_a_copy_agree(site, tmp_path):
    contest = start_contest(site, more=SECOND_TASK)
    contest.reload(("{ second = 3 }", "[0.5, 1]"))
    organizer, admin = client_of(contest.organizer), "/admin/challenges/tiny/tasks/"
    assert "Combined rankings" in organizer.get(admin).text
    form = {"name": "by-rank", "by": "mean-rank", "weight.main": "1", "weight.second": "2"}
    assert "at least two" in organizer.post(f"{admin}rankings/add/", form | {"weight.main": ""}).text
    assert organizer.post(f"{admin}rankings/add/", form).status_code == 302
    refused = organizer.post(f"{admin}{contest.main.pk}/delete/", {"reason": "Why not"})
    assert "is used by ranking “overall”" in refused.text

    copy, _ = copy_of(site.user("admin", admin=True), contest.challenge, date(2028, 1, 1), "c", "C", timezone.now())
    assert tomllib.loads(dump(copy, tmp_path / "dump").read_text())["rankings"] == {
        "overall": {"tasks": ["main", "second"], "by": "mean", "weights": {"main": 0.5}},
        "by-rank": {"tasks": ["main", "second"], "by": "mean-rank", "weights": {"second": 2}},
    }
    contest.reload()
    assert [ranking.name for ranking in contest.challenge.rankings.all()] == ["overall"]
