"""Result pages stay small and readable, whatever labels a run makes up."""

import re

import pytest

from tests.submissions.results.contest import answers, start_contest
from tests.submissions.results.test_analysis import assert_they_add_up, tables_of
from tests.world import client_of

pytestmark = pytest.mark.one_database


def test_hundreds_of_long_stray_labels_make_no_large_page(site):
    gold = {"n.txt": "Ash\n", "n.ann": "T1\tTree 0 3\tAsh\n"}
    gold |= {"second.txt": "Runs are compared only on several notes.\n", "second.ann": ""}
    contest = start_contest(site, format="brat-entities", kind="ann", gold=gold)
    lines = [f"T{number}\tmadeup{number}{'x' * 900} 0 3\tAsh\n" for number in range(1, 301)]
    run = contest.send("Ash", {"n.ann": "".join(lines)})
    contest.send("Beech", {"n.ann": gold["n.ann"]})
    contest.finish()

    for address in ["analysis/", "figures/", "compare/"]:
        text = contest.page(address).text
        assert len(text) < 50_000 and "madeup" not in text
        assert not re.search(r"not in the gold\) \d", text)
    labels = tables_of(contest.route("tables/?view=compare"))["labels"]
    assert {row["label"]: row["b_predicted"] for row in labels} == {"Tree": 0, "(not in the gold)": 300}

    own = client_of(contest.lead("Ash")).get(contest.url(f"tasks/main/runs/{run.pk}/analysis/")).text
    assert len(own) < 250_000 and "madeup100x" in own
    tables = tables_of(contest.route(f"runs/{run.pk}/analysis/", contest.lead("Ash")))
    assert_they_add_up(tables)
    assert (tables["type"][-2]["label"], tables["type"][-2]["predicted"]) == ("(others not in the gold)", 250)


def test_the_top_teams_pooled_score_between_the_best_and_the_worst_of_them(site):
    contest = start_contest(site, more='options = { average = "macro" }\n')
    contest.enter(Ash=19, Beech=19, Cherry=19)
    contest.send("Damson", answers(19, wrong="maybe"))
    contest.finish()
    scores = [f1 for _, _, f1 in contest.ranks()]
    tables = tables_of(contest.route("tables/?view=analysis&top=4"))
    assert tables["class"][-1]["f1"] == pytest.approx(sum(scores) / 4, abs=0.005)
    assert [row["gold"] for row in tables["confusion"]] == ["(not in the gold)", "no", "yes", "(spurious)"]
