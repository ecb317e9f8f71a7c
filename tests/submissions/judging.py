"""The tasks of docs/outside-measures.md, hosted with invented data."""

import json

from django.utils import timezone

from submissions.services.runs import Upload, submit
from tests.scoring.test_docs import blocks
from tests.world import api_of, lead_of, named, work

PAGE = "outside-measures.md"
GOLD = "id,text,summary\na,First invented talk,dry cough\nb,Second invented talk,no fever\n"
HEAD = """
slug = "summaries"
status = "public"
[milestones]
open = 2027-04-02T00:00:00
due = "open + 24h"
[datasets.test]
path = "gold.csv"
id_column = "id"
input_columns = ["text"]
answer_columns = ["summary"]
[datasets.scans]
path = "scans"
inputs = ["*.img"]
answers = ["*.mask"]
[releases.inputs]
datasets = ["test", "scans"]
files = ["txt"]
at = "open"
"""


def run_table(a, b):
    return f"id,summary\na,{a}\nb,{b}\n"


def send(world, team, content, task="notes", name="run.csv"):
    content = content if isinstance(content, bytes) else content.encode()
    run = submit(lead_of(team), world.task(task), Upload(name, named(content, name)), timezone.now()).run
    work()
    run.refresh_from_db()
    return run


def host(site):
    """Both tasks, open. In `notes`, Ash has a perfect run, and then Beech one with three of the four words."""

    def build():
        folder = site.folder / "summaries"
        (folder / "scans").mkdir(parents=True)
        (folder / "gold.csv").write_text(GOLD)
        for name in ("one", "two"):
            (folder / "scans" / f"{name}.img").write_bytes(b"\0invented scan " + name.encode())
            (folder / "scans" / f"{name}.mask").write_bytes(b"\0invented mask " + name.encode())
        (folder / "challenge.toml").write_text(HEAD + "\n".join(blocks(PAGE, "toml")))
        world = site.load(folder / "challenge.toml")
        world.go("open")
        send(world, world.team("Ash"), run_table("dry cough", "no fever"))
        send(world, world.team("Beech"), run_table("dry cough", "no rash"))
        return world

    return site.once("summaries", build)


class ApiJudge:
    """Speaks to the site as `sharedtask judge` does."""

    def __init__(self, world, task="notes", version="1"):
        self.client, self.route, self.version = api_of(world.organizer), world.api(f"tasks/{task}/judge/"), version

    def claim(self):
        body = {"host": "invented-gpu", "scorer_version": self.version}
        response = self.client.post(f"{self.route}claims/", body, content_type="application/json")
        assert response.status_code == 200, response.text
        return response.json()["claim"]

    def report(self, claim, outcome, **fields):
        return self.client.post(f"{self.route}claims/{claim['id']}/", {"outcome": outcome, **fields})

    def score(self, claim, total, **values):
        scores = {name: {"total": total, "values": values} for name in claim["measures"]}
        return self.report(claim, "scored", scores=named(json.dumps(scores).encode(), "scores.json"))

    def score_next(self, total, **values):
        response = self.score(self.claim(), total, **values)
        assert response.status_code == 200, response.text
