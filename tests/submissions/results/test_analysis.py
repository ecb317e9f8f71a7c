"""Breakdowns and corpus tables, in every format."""

import re

import pytest

import scoring
from submissions.models import Evaluation
from submissions.services.results.analysis import analyse
from tests.submissions.results.contest import PAGES, score_here, start_contest
from tests.world import client_of, work

pytestmark = [pytest.mark.one_database, pytest.mark.slow]

COUNTS = ["gold", "predicted", "correct"]


def tables_of(response):
    assert response.status_code == 200, response.text
    return {
        table["name"]: [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
        for table in response.json()["tables"]
    }


def assert_they_add_up(tables):
    breakdowns = [rows for rows in tables.values() if "correct" in rows[0]]
    assert breakdowns
    for *rows, overall in breakdowns:
        assert [sum(row[name] for row in rows) for name in COUNTS] == [overall[name] for name in COUNTS]


@pytest.mark.parametrize("name", scoring.available_formats())
def test_every_page_works_in_every_format(site, name):
    format = scoring.available_formats()[name]
    contest = start_contest(site, format=name, kind=format.run_kind, gold=format.sample.gold)
    run = contest.send("Ash", format.sample.run)
    contest.send("Beech", format.sample.gold)
    contest.finish()

    assert {contest.page(page).status_code for page in PAGES} == {200}
    tables = tables_of(contest.route("tables/?view=analysis"))
    assert tables_of(contest.route(f"runs/{run.pk}/analysis/", contest.lead("Ash"))).keys() == tables.keys()
    corpus = tables_of(contest.route("tables/?view=corpus"))
    if format.sample.counts is None:
        assert corpus["notes"] and "confusion" not in tables
        return

    gold, predicted, correct = format.sample.counts
    assert_they_add_up(tables)
    assert [next(iter(tables.values()))[-1][each] for each in COUNTS] == [2 * gold, predicted + gold, correct + gold]
    assert ("confusion" in tables) == format.has_confusions
    assert corpus["scheme"][-1]["test"] == gold

    # The viewer marks as many items as the scorer counted.
    organizer, marked = client_of(contest.organizer), {"correct": 0, "missed": 0, "spurious": 0}
    for number in range(1, len(run.evaluations.get().counts["documents"]) + 1):
        note = organizer.get(contest.url(f"tasks/main/runs/{run.pk}/errors/{number}/")).text
        for side in note.split('<div class="side">')[1:]:
            for status in re.findall(r'class="tag (\w+)"', side.split('<ul class="items">')[-1]):
                marked[status] += 1
    assert marked == {"correct": 2 * correct, "missed": gold - correct, "spurious": predicted - correct}


def test_subtasks_stand_side_by_side_once_each_is_public(site):
    n2c2 = site.starter("n2c2-2022", ('due = "c-due"\nresults = "results"', 'due = "c-due"'), notes=0.1)
    teams = [n2c2.team(name) for name in ("Ash", "Beech", "Cherry")]
    for task, opens in [("a", "ab-open"), ("b", "ab-open"), ("c", "c-open")]:
        n2c2.go(opens)
        for seed, team in enumerate(teams):
            n2c2.submit(team, task, 0.9 - 0.3 * seed, seed)
    score_here()
    n2c2.go("results")
    work()

    def tables(query, user=None):
        return tables_of(client_of(user).get(n2c2.api(f"tasks/b/tables/?{query}")))

    top = tables("view=analysis")
    assert {"event", "subtype", "density", "dataset"} <= top.keys()
    for choice in [top, tables("view=analysis&top=2"), tables("view=analysis&run=3")]:
        assert_they_add_up(choice)
    assert [row["dataset"] for row in top["dataset"]] == ["uw-dev", "uw-train", "Overall"]
    beside = top["event-side-by-side"][-1]
    assert beside["b_f1"] == top["event"][-1]["f1"] != beside["a_f1"] and "c_f1" not in beside

    corpus = tables("view=corpus")
    assert [list(row.values()) for row in corpus["notes"]] == [
        ["MIMIC-style", 7, 1, 2, 10], ["UW-style", 9, 1, 3, 13], ["Total", 16, 2, 5, 23],
    ]  # fmt: skip
    assert list(corpus["scheme"][0])[3:] == ["mimic-train", "mimic-dev", "uw-train", "uw-dev", "total"]


def test_summing_many_runs_first_changes_no_table(i2b2):
    i2b2.go("test-data")
    team = i2b2.team("Ash")
    for seed in range(3):
        i2b2.submit(team, "concepts", 0.3 * seed, seed)
    score_here()
    runs = [scoring.Counts.from_json(each.counts) for each in Evaluation.objects.all()]
    analysis = analyse([scoring.Evidence.of_counts(counts) for counts in runs])
    assert analysis["tables"] == [table.as_dict() for table in scoring.breakdowns(runs)]
    assert analysis["confusion"] == scoring.confusion(runs).as_dict()
