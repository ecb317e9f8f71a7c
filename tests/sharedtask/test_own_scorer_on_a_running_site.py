"""A real shared task on a real server: a built-in measure, one from a judge, and people's judgments that rank."""

import csv
import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.migrated import migrated_home
from tests.processes import wait_for

pytestmark = [pytest.mark.processes, pytest.mark.one_database]
API = "/api/v1/challenges/dialog/"
DEFINITION = """
slug = "dialog"
status = "public"
approve_teams = false
[milestones]
open = {opens}
due = "open + 24h"
[datasets.test]
path = {gold}
id_column = "ID"
input_columns = ["dialogue"]
answer_columns = ["section_text"]
[releases.inputs]
datasets = ["test"]
files = ["txt"]
at = "open"
[tasks.notes]
format = "texts"
datasets = ["test"]
opens = "open"
due = "due"
results = "due"
rank_by = "factual-f1"
[tasks.notes.measures.ter]
title = "TER"
higher_is_better = false
[tasks.notes.measures.factual-f1]
title = "Factual F1"
imported = true
"""
# The translation edit rate of each section's first 20 words, which keeps it quick, written for CodaLab's folders.
SCRIPT = """
import csv, glob, os, sys
from sacrebleu.metrics import TER

def read(folder):
    with open(glob.glob(os.path.join(sys.argv[1], folder, "*.csv"))[0], encoding="utf-8", newline="") as file:
        return {row["ID"]: " ".join(row["section_text"].split()[:20]) for row in csv.DictReader(file)}

gold, run, ter = read("ref"), read("res"), TER()
rates = {key: ter.sentence_score(run[key], [gold[key]]).score for key in gold}
with open(os.path.join(sys.argv[2], "scores.txt"), "w") as file:
    file.write("ter: %.4f\\n" % (sum(rates.values()) / len(rates)))
with open(os.path.join(sys.argv[2], "documents.csv"), "w", newline="") as file:
    csv.writer(file).writerows([("id", "ter"), *rates.items()])
"""


def host(home, corpus, hours_ago):
    opens = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
    path = home.folder / "challenge.toml"
    path.write_text(DEFINITION.format(opens=opens, gold=json.dumps(str(corpus / "gold.csv"))))
    home.run("load", path)


def test_mts_dialog_is_ranked_by_factual_f1(cases, tmp_path):
    corpus = cases / "texts-mts-dialog"
    with migrated_home(tmp_path) as home:
        host(home, corpus, hours_ago=1)
        organizer = home.adduser("organizer@example.org", "--admin")
        server = home.serve()
        for number in range(1, 5):
            name = f"system-{number}"
            team = server.client(home.adduser(f"{name}@example.org"))
            assert team.post(API + "teams/", json={"name": name}).status_code == 201
            with (corpus / "runs" / f"{name}.csv").open("rb") as run:
                assert team.post(API + "tasks/notes/runs/", data={"name": name}, files={"file": run}).status_code == 201

        (tmp_path / "evaluate.py").write_text(SCRIPT)
        task = ["--server", server.url, "dialog", "notes"]
        python = home.command()[0]
        judged = home.run("judge", *task, "--once", "--", python, "evaluate.py", SHAREDTASK_TOKEN=organizer)
        assert "Scored: 4. Not scored: 0." in judged.stdout

        host(home, corpus, hours_ago=24)
        public = server.client()
        assert public.get(API + "tasks/notes/leaderboard/").status_code == 403
        home.run("scores", *task, corpus / "judgments.csv", "--apply", SHAREDTASK_TOKEN=organizer)
        wait_for(lambda: public.get(API + "tasks/notes/leaderboard/").status_code == 200, "the results")

        rows = public.get(API + "tasks/notes/leaderboard/").json()["tracks"]["all"]
        assert [row["team"] for row in rows] == ["system-4", "system-2", "system-3", "system-1"]
        assert [row["score"] for row in rows] == pytest.approx([0.727901, 0.713631, 0.708971, 0.613807], abs=1e-6)
        rouge = [row["scores"]["rouge1"] for row in rows]
        assert rouge == pytest.approx([0.408819, 0.383812, 0.402143, 0.294777], abs=1e-6)
        for row in rows:
            assert row["interval"][0] < row["score"] < row["interval"][1]
            assert f"ter {row['scores']['ter']:.6g} (over 100 documents)" in judged.stdout
        pairs = public.get(API + "tasks/notes/significance/").json()["tracks"]["all"]
        assert len(pairs) == 6 and all(0 < pair["p"] <= 1 for pair in pairs)
        exported = next(csv.DictReader(public.get(API + "tasks/notes/results.csv").text.splitlines()))
        assert float(exported["ter"]) == pytest.approx(rows[0]["scores"]["ter"], abs=1e-4)
