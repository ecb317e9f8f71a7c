"""Fills a real home with one open challenge of invented notes. `fill` runs inside the site; `Stage` is its outside."""

import hashlib
import itertools
import json
from datetime import UTC, datetime, timedelta
from random import Random

from sharedtask.demo.systems import simulate_run

API = "/api/v1/challenges/rush/"
PAGES = "/challenges/rush/"
TASK = """
[tasks.{name}]
format = "brat-events"
options = {{ scheme = "sdoh" }}
datasets = ["test"]
opens = "opens"
due = "{name}-due"
results = "results"
"""
DEFINITION = """
format_version = 1
slug = "rush"
title = "An invented challenge"
timezone = "UTC"
status = "public"
approve_teams = false

[milestones]
opens = {opens:%Y-%m-%dT%H:%M:%S}
events-due = "opens + 24h"
sprint-due = "opens + 24h"
results = "opens + 48h"

[agreements.dua]
text = "An invented agreement."

[datasets.test]
path = "test"
agreements = ["dua"]

[releases.texts]
datasets = ["test"]
files = ["txt"]
at = "opens"
"""
BULK = """
[datasets.bulk]
path = "bulk"
agreements = ["dua"]

[releases.bulk]
datasets = ["bulk"]
files = ["txt"]
at = "opens"
"""


def fill(folder, teams, notes, bulk_megabytes):
    from pathlib import Path

    from django.db import transaction
    from django.utils import timezone

    from challenge.definition.load import load_file
    from challenge.services.agreements import sign
    from challenge.services.teams import create_team
    from challenge.services.tokens import create_token
    from challenge.services.users import create_verified_user
    from challenge.starters.social_histories import social_histories

    folder, now = Path(folder), timezone.now()
    (folder / "test").mkdir()
    for name, content in social_histories("mimic-test", notes):
        (folder / "test" / name).write_bytes(content.encode())
    definition = DEFINITION.format(opens=now - timedelta(hours=1)) + TASK.format(name="events")
    definition += TASK.format(name="sprint")
    if bulk_megabytes:
        definition += BULK
        (folder / "bulk").mkdir()
        for number in range(2 * bulk_megabytes):  # Random digits, which a zip can only halve.
            (folder / "bulk" / f"{number}.txt").write_text(Random(number).randbytes(460_000).hex("\n", 40))
    (folder / "challenge.toml").write_text(definition)
    challenge, _ = load_file(folder / "challenge.toml", now - timedelta(hours=2))
    tokens, agreement = [], challenge.agreements.get()
    with transaction.atomic():
        for number in range(teams):
            lead = create_verified_user(f"lead-{number}@example.org", None)
            create_team(lead, challenge, f"Invented team {number}", now)
            sign(lead, agreement, "Invented Signer", now)
            tokens.append(create_token(lead, "seed", now))
    print(json.dumps(tokens))


class Stage:
    def __init__(self, home, teams=4, notes=8, bulk_megabytes=0):
        self.home = home
        arguments = (str(home.folder), teams, notes, bulk_megabytes)
        self.tokens = json.loads(
            home.python(f"from tests.sharedtask.operations.seed import fill; fill(*{arguments!r})")
        )
        self.unused = iter(self.tokens)
        self.seeds = itertools.count()

    def team(self):
        """The token of a team that has not been used yet."""
        return next(self.unused)

    def run(self):
        return simulate_run([self.home.folder / "test"], "ann", 0.7, next(self.seeds))

    def session(self, email):
        """The cookies of a browser in which this person is signed in."""
        return {"sessionid": self.sessions([email])[0]}

    def sessions(self, emails):
        return self.home.python(
            "from django.test import Client; from challenge.models import User\n"
            f"for email in {emails!r}:\n"
            "    client = Client(); client.force_login(User.objects.get(email=email))\n"
            "    print(client.cookies['sessionid'].value)"
        ).split()

    def move(self, milestone, at):
        zone = "+00" if self.home.env.get("DATABASE_URL") else ""
        instant = f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}{zone}"
        self.home.sql(f"UPDATE challenge_milestone SET at = '{instant}' WHERE name = '{milestone}'")

    def state(self, run_id):
        """The job's state and tries, whether the run has a current evaluation, and how many it has in all."""
        [(work, attempts, current, evaluations)] = self.home.sql(
            "SELECT work, attempts, evaluation_id, (SELECT COUNT(*) FROM submissions_evaluation WHERE run_id = run.id) "
            f"FROM submissions_run run WHERE id = {run_id}"
        )
        return {"work": work, "attempts": attempts, "current": current is not None, "evaluations": evaluations}

    def is_scored_once(self, run_id):
        state = self.state(run_id)
        assert state["evaluations"] <= 1
        return state["work"] == "done" and state["current"]


def upload(client, content, task="events"):
    return client.post(f"{API}tasks/{task}/runs/", files={"file": ("run.zip", content)})


def receipt(client, content, task="events"):
    response = upload(client, content, task)
    assert response.status_code in (200, 201), response.text
    assert response.json()["sha256"] == sha256(content)
    return response.json()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def in_seconds(seconds):
    return datetime.now(UTC) + timedelta(seconds=seconds)
