"""The overview paper's figures, and the tasks that stand side by side in them."""

import json
import re

import pytest

from submissions.services.interventions import disqualify
from submissions.services.results import publish
from tests.submissions.results.contest import NOTES, gold_table, score_here, start_contest
from tests.submissions.results.test_analysis import tables_of
from tests.world import client_of, work

pytestmark = pytest.mark.one_database

SERIES = ["Subtask A", "Subtask B (train)", "Subtask B (dev)", "Subtask C"]
PANELS = ["<b>(a) Trigger</b>", "<b>(b) Labelled argument</b>", "<b>(c) Span-only argument</b>"]


@pytest.fixture
def played(site):
    """Ash and Beech enter each subtask. Beech wins C, and Ash the others."""

    def play():
        n2c2 = site.starter("n2c2-2022", notes=0.2)
        ash, beech = n2c2.team("Ash"), n2c2.team("Beech")
        for task, opens, winner, other in [("a", "ab", ash, beech), ("b", "ab", ash, beech), ("c", "c", beech, ash)]:
            n2c2.go(f"{opens}-open")
            n2c2.submit(winner, task, 0.9, 1)
            n2c2.submit(other, task, 0.2, 2)
        score_here()
        n2c2.go("results")
        work()
        return n2c2

    return site.once("n2c2 with two teams", play)


def tables(world, query, task="b"):
    return tables_of(client_of(None).get(world.api(f"tasks/{task}/tables/?{query}")))


def page(world, rest):
    return client_of(None).get(world.url(f"tasks/b/results/{rest}")).text


def test_the_three_figures_have_four_series_and_their_panels(played):
    drawn = re.findall(
        r'<script id="f1-by-(\w+)-data" type="application/json">(.*?)</script>', page(played, "figures/")
    )
    assert [name for name, _ in drawn] == ["event", "subtype", "density"]
    for name, text in drawn:
        figure = json.loads(text)
        legend = [trace["name"] for trace in figure["data"] if trace["showlegend"]]
        assert legend[:4] == SERIES and "per note" in legend[4]
        panels = [note["text"] for note in figure["layout"]["annotations"] if note["text"].startswith("<b>")]
        assert panels == ([] if name == "subtype" else PANELS)


def test_a_series_has_the_numbers_of_its_datasets_breakdown(played):
    figures = tables(played, "view=figures")
    on_train = tables(played, "view=analysis&dataset=uw-train")
    by_event = {(row["event"], row["role"]): row for row in figures["f1-by-event"]}
    for row in on_train["event"][:-1]:
        if row["gold"]:
            bar = by_event[row["event"], row["role"]]
            assert (bar["b_uw-train_f1"], bar["b_uw-train_gold"]) == (row["f1"], row["units"])
            assert bar["b_uw-train_gold_per_document"] == row["units_per_document"]
    [by_dataset] = [row for row in tables(played, "view=analysis")["dataset"] if row["dataset"] == "uw-train"]
    assert on_train["event"][-1]["f1"] == by_dataset["f1"]

    triggers = [row for row in figures["f1-by-density"] if row["role"] == "trigger"]
    assert {row["density"] for row in triggers} <= {"1", "2", "3+"}
    assert sum(row["b_uw-train_gold"] or 0 for row in triggers) == on_train["event"][-1]["units"]


def test_rare_labels_are_left_out_on_request(played):
    def gold_counts(query):
        rows = tables(played, f"view=figures{query}")["f1-by-subtype"]
        return [sum(value or 0 for name, value in row.items() if name.endswith("_gold")) for row in rows]

    every = gold_counts("")
    assert min(every) < 8 <= max(every)
    assert gold_counts("&min_gold=8") == [count for count in every if count >= 8]


def test_a_missing_subtype_is_not_printed_in_a_label(played):
    assert "Trigger/N/A" in client_of(None).get(played.api("tasks/b/tables/?view=compare")).text
    assert "/N/A" not in page(played, "compare/") + page(played, "compare/?download=labels.tex")


def test_columns_name_their_own_teams_and_stay_under_a_stable_link(played):
    before = tables(played, "view=analysis&top=1&edition=1")
    assert "Subtask C: learning transfer, edition 1: Beech." in page(played, "analysis/?top=1")

    task = played.task("c")
    now = played.at("results")
    disqualify(played.organizer, task.runs.get(team__name="Beech"), now, "An invented reason")
    work()
    publish(played.organizer, task, now, "An invented correction")
    assert "Subtask C: learning transfer, edition 2: Ash." in page(played, "analysis/?top=1")
    assert tables(played, "view=analysis&top=1") != before
    assert tables(played, "view=analysis&top=1&edition=1") == before


def test_tasks_that_share_no_class_do_not_stand_side_by_side(site):
    table = gold_table().splitlines()
    gold = "\n".join([f"{table[0]},colour", *(f"{row},{('red', 'blue')[at % 2]}" for at, row in enumerate(table[1:]))])
    columns = 'id_column = "id"\ninput_columns = ["text"]\nanswer_columns = ["label", "colour"]\n'
    colours = 'format = "labels"\ndatasets = ["test"]\nopens = "start"\ndue = "due"\nresults = "results"\n'
    more = f'options = {{ column = "label" }}\n[tasks.colours]\n{colours}options = {{ column = "colour" }}\n'
    contest = start_contest(
        site, ("[datasets.test]\n", f"[datasets.test]\n{columns}"), more=more, gold={"test.csv": gold}
    )
    contest.enter(Ash=18)
    contest.send(
        "Ash", {"run.csv": "id,colour\n" + "".join(f"record-{at:02},red\n" for at in range(NOTES))}, task="colours"
    )
    contest.finish()
    assert list(tables(contest, "view=analysis", "colours")) == ["class", "confusion"]
    assert list(tables(contest, "view=analysis", "main")) == ["class", "confusion"]
