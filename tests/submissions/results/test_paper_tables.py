"""The overview paper's tables: scores with ticks, the systems of all tasks, and scores by teams' answers."""

import pytest
from django.utils import timezone

from challenge.models import Team
from submissions.services.runs import Upload, submit
from tests.submissions.results.contest import answers, score_here, start_contest, zipped
from tests.world import client_of, named, work

SECOND_TASK = """above_mean_only = true

[tasks.second]
format = "labels"
datasets = ["test"]
opens = "start"
due = "due"
results = "gold"
"""


def records(table):
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


@pytest.fixture
def two_tasks(site):
    """The main task is published, and does not list Cherry. The second is published at `gold`."""

    def play():
        contest = start_contest(site, more=SECOND_TASK)
        for name, right, method in [("Beech", 19, "rules"), ("Ash", 17, "rules"), ("Cherry", 2, "learning")]:
            contest.send(name, right, answers={"method": [method], "tools": f"{name}’s tools"})
            Team.objects.filter(name=name).update(affiliation=f"{name} Institute")
            details = {"method": ["learning"], "tools": f"{name}’s tools"}
            upload = Upload("run.zip", named(zipped(answers(right))), answers=details)
            submit(contest.lead(name), contest.task("second"), upload, timezone.now())
        score_here()
        contest.finish()
        return contest

    return site.once("two tasks for the paper", play)


def systems(contest):
    return {row.pop("team"): row for row in records(client_of(None).get(contest.api("systems/")).json())}


def test_ticks_follow_the_chosen_p(contest):
    contest.enter(Ash=20, Beech=14, Cherry=13, Dogwood=1)
    contest.baseline(10)
    contest.finish()
    pairs = contest.route("significance/").json()["tracks"]["all"]
    numbers = {"Ash": 1, "Beech": 2, "Cherry": 3, "Dogwood": 4}
    for choice, key in [("raw", "p"), ("holm", "p_holm")]:
        (table,) = contest.route(f"tables/?view=summary&p={choice}").json()["tables"]
        rows = {row["team"]: row for row in records(table)}
        ticks = [rows[pair["a"]][f"ahead_of_{numbers[pair['b']]}"] for pair in pairs]
        assert ticks == [pair[key] < 0.05 for pair in pairs] and set(ticks) == {True, False}
        assert f"{choice}-p" in contest.route(f"results.csv?view=summary&p={choice}")["Content-Disposition"]
    assert (rows["Beech"]["precision"], rows["Beech"]["f1"], rows["Beech"]["ahead_of_2"]) == (0.7, 0.7, None)
    assert rows["Majority (baseline)"]["number"] is None
    page = contest.page("summary/?top=2").text
    assert "✓</td>" in page and "Cherry" not in page and "The first 2 of 4" in page
    assert contest.page("summary/?p=other").status_code == 400


def test_a_task_that_does_not_list_a_team_adds_nothing_to_its_row(two_tasks):
    assert list(systems(two_tasks)) == ["Ash", "Beech"]
    assert "task_second" not in systems(two_tasks)["Ash"]
    two_tasks.go("gold")
    work()
    rows = systems(two_tasks)
    assert list(rows) == ["Ash", "Beech", "Cherry"]
    assert rows["Ash"]["answer_method"] == "rules (main); learning (second)"
    expected = {
        "affiliation": "Cherry Institute",
        "answer_method": "learning",
        "answer_tools": "Cherry’s tools",
        "task_main": None,
        "task_second": True,
    }
    assert expected.items() <= rows["Cherry"].items()


def test_a_pseudonym_in_one_task_is_not_joined_to_the_name_in_another(two_tasks):
    Team.objects.filter(name="Beech").update(pseudonym="Team K")
    two_tasks.challenge.tasks.get(name="second").editions.update(checked="")
    two_tasks.go("gold")
    work()
    rows = systems(two_tasks)
    shown = ["affiliation", "answer_tools", "task_main", "task_second"]
    assert [rows["Beech"][key] for key in shown] == [None, "Beech’s tools", True, None]
    assert [rows["Team K"][key] for key in shown] == [None, None, None, True]


def test_scores_by_answer_count_only_the_listed_teams(two_tasks):
    tables = {table["name"]: table for table in two_tasks.route("tables/?view=systems").json()["tables"]}
    assert list(tables) == ["systems-all", "by-method-all"]
    assert tables["by-method-all"]["rows"] == [
        ["rules", 2, pytest.approx(0.9), pytest.approx(0.9), 0.95, 0.85, "Beech"]
    ]
    assert "learning" not in two_tasks.page("systems/").text
