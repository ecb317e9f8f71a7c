"""A task that holds scores from release 0.1 goes on building its results when a new run comes."""

from dataclasses import replace

import pytest

import scoring
from submissions.models import Evaluation
from tests.world import client_of, lead_of, named, work

DEFINITION = """
slug = "any"
status = "public"
[milestones]
open = 2027-05-01T09:00:00
due = "open + 24h"
[datasets.test]
path = "test"
[releases.texts]
datasets = ["test"]
files = ["txt"]
at = "open"
[tasks.main]
format = "conll"
datasets = ["test"]
opens = "open"
due = "due"
results = "due"
feedback = "live"
"""
GOLD = "-DOCSTART- O\n\nAda B-PER\nleft O\n\nOslo B-LOC\nslept O\n"


def without_untyped(counts):
    return replace(counts, cells={"exact": counts.cells["exact"]})


def as_one_document(counts):
    first, second = counts.cells["exact"]
    return replace(counts, documents=["document 1"], datasets=["test"], cells={"exact": [second + first]})


@pytest.mark.parametrize(
    ("as_stored", "evaluations", "secondary"), [(without_untyped, 2, []), (as_one_document, 3, ["untyped"])]
)
def test_old_and_new_scores_share_a_leaderboard(site, tmp_path, as_stored, evaluations, secondary):
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "t.conll").write_text(GOLD)
    (tmp_path / "challenge.toml").write_text(DEFINITION)
    world = site.load(tmp_path / "challenge.toml")
    world.go("open")

    def submit(team, content):
        client = client_of(lead_of(world.team(team)))
        client.post(world.url("tasks/main/"), {"file": named(content.encode(), "t.conll")})
        work()
        return client

    submit("Heron", GOLD.replace("B-LOC", "O"))
    old = Evaluation.objects.get()
    Evaluation.objects.update(counts=as_stored(scoring.Counts.from_json(old.counts)).to_json())
    client = submit("Egret", GOLD)
    world.go("due")
    work()

    rows = client.get(world.api("tasks/main/leaderboard/")).json()["tracks"]["all"]
    assert [row["f1"] for row in rows] == pytest.approx([1, 2 / 3])
    board = old.run.task.editions.latest("pk").board
    assert (board["documents"], board["secondary"], Evaluation.objects.count()) == (2, secondary, evaluations)
