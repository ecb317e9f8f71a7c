"""Takes one large dataset through a real site with its default limits, from `load` to a note in the error viewer.

Usage: python benchmarks/site_sizes.py [--rows 1000000 | --notes 200000]

Exits 1 if a step fails, if loading keeps another writer waiting for 2 s, or if a note takes half as long as reading
the run and the gold. It uses PostgreSQL if DATABASE_URL is set.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from scoring_support import verdict, write_tables

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.processes import Home, Server, wait_for

API = "/api/v1/challenges/large/tasks/main/"
PATIENCE = 1800
DEFINITION = """
slug = "large"
timezone = "UTC"
status = "public"
approve_teams = false
[milestones]
opens = {opens:%Y-%m-%dT%H:%M:%S}
due = "opens + 24h"
results = "opens + 48h"
[datasets.test]
path = "{path}"
[releases.texts]
datasets = ["test"]
files = ["txt"]
at = "opens"
[tasks.main]
format = "{format}"
datasets = ["test"]
opens = "opens"
due = "due"
results = "results"
"""
MAKE_TEAMS = """
from django.utils import timezone
from challenge.models import Challenge
from challenge.services import teams, tokens, users
for name in ("ash", "birch"):
    lead = users.create_verified_user(f"{name}@example.org", None)
    teams.create_team(lead, Challenge.objects.get(), name, timezone.now())
    print(tokens.create_token(lead, "benchmark", timezone.now()))
"""
END_THE_TASK = """
from django.utils import timezone
from challenge.models import Milestone
Milestone.objects.exclude(name="opens").update(at=timezone.now())
"""
VIEW_A_PAGE = """
import time
from django.test import Client
from challenge.services.users import create_verified_user
client = Client(headers={{"host": "localhost"}})
client.force_login(create_verified_user(f"host-{{time.time()}}@example.org", None, admin=True))
client.get("/challenges/large/")
before = time.process_time()
response = client.get("{path}")
assert "{expected}" in response.text, response.status_code
print(time.process_time() - before)
"""


@contextmanager
def timed(step: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{step:<46}{time.perf_counter() - started:7.1f} s", flush=True)


def write_notes(folder: Path, notes: int, seed: int = 0) -> tuple[Path, Path]:
    """Write and return zips of short notes with one entity each, and of a run that is right about half the time."""
    random = Random(seed)
    gold_path = folder / "gold.zip"
    run_path = folder / "run.zip"
    with zipfile.ZipFile(gold_path, "w") as gold, zipfile.ZipFile(run_path, "w") as run:
        for number in range(notes):
            gold.writestr(f"{number}.txt", f"Some invented note, number {number}")
            gold.writestr(f"{number}.ann", "T1\tThing 14 18\tnote\n")
            run.writestr(f"{number}.ann", random.choice(["T1\tThing 14 18\tnote\n", "T1\tThing 0 4\tSome\n"]))
    return gold_path, run_path


def cpu_for_page(home: Home, path: str, expected: str) -> float:
    """Return the CPU seconds that a page takes for an administrator. It must hold the expected words."""
    return float(home.python(VIEW_A_PAGE.format(path=path, expected=expected)))


def load_beside_a_writer(home: Home) -> float:
    """Load the challenge, and return the longest time that another writer had to wait meanwhile."""
    longest = 0.0
    with subprocess.Popen(home.command("load", home.folder), env=home.env, stdout=subprocess.DEVNULL) as load:
        while load.poll() is None:
            started = time.perf_counter()
            home.sql("UPDATE challenge_user SET name = name")
            longest = max(longest, time.perf_counter() - started)
            time.sleep(0.2)
    assert load.returncode == 0
    return longest


def upload(server: Server, token: str, run: Path) -> None:
    with server.client(token) as client, run.open("rb") as content:
        response = client.post(API + "runs/", files={"file": content}, headers={"Prefer": "respond-async"})
        while response.status_code == 202:
            time.sleep(0.5)
            response = client.get(response.json()["url"])
    assert response.json().get("status") == "counted", response.text


def wait_for_rows(home: Home, table: str, condition: str, count: int) -> None:
    def are_there() -> bool:
        time.sleep(0.5)
        assert not home.sql(f"SELECT error FROM {table} WHERE work = 'failed'"), f"A job in {table} failed."
        return len(home.sql(f"SELECT id FROM {table} WHERE {condition}")) >= count

    wait_for(are_there, table, PATIENCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--notes", type=int, help="BRAT notes, with a file for each, in place of a table")
    options = parser.parse_args()
    write, size, format_name = write_tables, options.rows, "labels"
    if options.notes:
        write, size, format_name = write_notes, options.notes, "brat-entities"
    with tempfile.TemporaryDirectory() as folder, Home(folder) as home:
        gold, _ = write(home.folder, size)
        opens = datetime.now(UTC) - timedelta(hours=1)
        (home.folder / "challenge.toml").write_text(DEFINITION.format(opens=opens, path=gold.name, format=format_name))
        home.adduser("writer@example.org")
        with timed(f"Loading {size:,} documents"):
            longest_wait = load_beside_a_writer(home)
        tokens = home.python(MAKE_TEAMS).split()
        readiness = cpu_for_page(home, "/admin/challenges/large/readiness/", "perfect against itself")
        print(f"Readiness takes {readiness:.1f} s of CPU", flush=True)
        server = home.serve()
        for seed, token in enumerate(tokens):
            _, run = write(home.folder, size, seed)
            with timed("A run's receipt"):
                upload(server, token, run)
        with timed("Until both are scored"):
            wait_for_rows(home, "submissions_run", "evaluation_id IS NOT NULL", len(tokens))
        home.python(END_THE_TASK)
        with timed("Until the results are published"):
            wait_for_rows(home, "submissions_edition", "published_at IS NOT NULL", 1)
        with server.client() as client:
            assert "birch" in json.dumps(client.get(API + "leaderboard/").json())
        [(run_id,)] = home.sql("SELECT MIN(id) FROM submissions_run")
        note = f"/challenges/large/tasks/main/runs/{run_id}/errors/7/"
        first_note = cpu_for_page(home, note, "invented")
        wait_for_rows(home, "submissions_notefile", "file_id IS NOT NULL", 1)
        later_note = cpu_for_page(home, note, "invented")
    results = [
        verdict(f"another writer waited {longest_wait:.2f} s for loading, at most 2", longest_wait <= 2),
        verdict(f"a note takes {later_note:.1f} s of CPU, and the first {first_note:.1f}", later_note < first_note / 2),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
