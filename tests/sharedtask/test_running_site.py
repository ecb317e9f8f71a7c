"""The real server and worker, on the real clock."""

import csv
import json
import re
import shutil
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Barrier

import pytest
from playwright.sync_api import expect

from challenge.starters import write_starter
from sharedtask.demo.systems import simulate_run
from tests.browser import sign_in, submit_run
from tests.migrated import migrated_home
from tests.processes import wait_for

pytestmark = pytest.mark.processes
API = "/api/v1/challenges/hosted/"
DEFINITION = """
slug = "hosted"
status = "public"
approve_teams = false
[milestones]
open = {opens}
due = "open + 24h"
[agreements.dua]
text = "I will not share these notes."
[datasets.training]
path = {training}
agreements = ["dua"]
[datasets.test]
path = {test}
agreements = ["dua"]
[releases.training]
datasets = ["training"]
files = ["txt", "ann"]
at = "open"
[releases.texts]
datasets = ["test"]
files = ["txt"]
at = "open"
[tasks.events]
format = "brat-events"
datasets = ["test"]
opens = "open"
due = "due"
results = "due"
"""


def host(home, training, test, hours_ago=1):
    opens = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
    path = home.folder / "challenge.toml"
    path.write_text(DEFINITION.format(opens=opens, training=json.dumps(str(training)), test=json.dumps(str(test))))
    home.run("load", path)


def enrol(client, team="Heron"):
    assert client.post(API + "teams/", json={"name": team}).status_code == 201
    assert client.post(API + "agreements/dua/signatures/", json={"name": "Invented Name"}).status_code == 201


def test_a_real_corpus_gets_the_official_scores(page, cases, tmp_path):
    corpus = cases / "brat-mtsamples"
    with migrated_home(tmp_path) as home:
        host(home, corpus / "training", corpus / "gold")
        account = home.run("adduser", "lead@example.org").stdout
        server = home.serve()
        client = server.client(account.split()[-1])
        enrol(client)
        sign_in(page, server.url, "lead@example.org", re.search(r"Password: (\S+)", account)[1])
        for release, expected in [("training", {".txt": 73, ".ann": 73}), ("texts", {".txt": 254, ".conf": 1})]:
            page.goto(f"{server.url}/challenges/hosted/")
            with page.expect_download() as download:
                page.locator(f"[data-release={release}] a[data-download]").click()
            kinds = Counter(Path(name).suffix for name in zipfile.ZipFile(download.value.path()).namelist())
            assert kinds == {**expected, "": 1}
        for run in ["run-1", "run-2", "run-3"]:
            page.goto(f"{server.url}/challenges/hosted/tasks/events/")
            submit_run(page, Path(shutil.make_archive(tmp_path / run, "zip", corpus, run)).read_bytes())
        assert client.get(API + "tasks/events/leaderboard/").status_code == 403

        host(home, corpus / "training", corpus / "gold", hours_ago=24)
        wait_for(lambda: client.get(API + "tasks/events/leaderboard/").status_code == 200, "the results")
        page.goto(f"{server.url}/challenges/hosted/tasks/events/")
        for shown in ["0.9180", "0.8933", "0.6592"]:
            expect(page.locator("#runs")).to_contain_text(f"F1 {shown}")
        official = [next(csv.DictReader((corpus / f"expected/run-{n}.csv").read_text().splitlines())) for n in "123"]
        runs = sorted(client.get(API + "tasks/events/runs/").json()["results"], key=lambda run: run["slot"])
        assert [run["f1"] for run in runs] == pytest.approx([float(row["F1"]) for row in official], abs=1e-12)
        page.context.clear_cookies()
        page.goto(f"{server.url}/challenges/hosted/tasks/events/results/")
        expect(page.get_by_role("row").filter(has_text="Heron").first).to_contain_text("0.9180")


@pytest.mark.both_databases
def test_thirty_parallel_uploads_take_exactly_the_slots_that_they_should(tmp_path):
    data = write_starter("n2c2-2022", tmp_path / "starter", datetime.now(UTC).date()).parent / "data"
    files = [simulate_run([data / "uw-test"], "ann", 0.7, seed) for seed in range(30)]
    with migrated_home(tmp_path) as home:
        host(home, data / "uw-dev", data / "uw-test")
        server = home.serve("--processes", 2)
        assert upload_together(home, server, "different", files) == ({201: 3, 409: 27}, [1, 2, 3])
        assert upload_together(home, server, "same", files[:1] * 30) == ({201: 1, 200: 29}, [1])


def upload_together(home, server, team, files):
    """Send all the files at once as a new team. Return how often each status came, and the slots that were taken."""
    token = home.adduser(f"{team}@example.org")
    enrol(server.client(token), team)
    together = Barrier(len(files))

    def upload(content):
        with server.client(token) as client:
            together.wait()
            return client.post(API + "tasks/events/runs/", files={"file": ("run.zip", content)})

    with ThreadPoolExecutor(len(files)) as pool:
        answers = list(pool.map(upload, files))
    runs = server.client(token).get(API + "tasks/events/runs/").json()["results"]
    assert {answer.json()["id"] for answer in answers if answer.is_success} == {run["id"] for run in runs}
    return Counter(answer.status_code for answer in answers), sorted(run["slot"] for run in runs)
