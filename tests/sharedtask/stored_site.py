"""Makes a small invented site for every later version to open: python -m tests.sharedtask.stored_site NAME.tar.xz"""

import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.processes import Home

API = "/api/v1/challenges/i2b2-2010/"
ANSWERS = ["releases/", "team/", "agreements/dua/", "resources/", "announcements/"] + [
    f"tasks/{task}/{route}" for task in ("concepts", "practice") for route in ("runs/", "leaderboard/", "significance/")
]


def play(folder):
    """Something in every table. Returns a team lead's API token."""
    from datetime import UTC, date, datetime

    import time_machine
    from django.utils import timezone

    from challenge.services import resources, tasks, teams
    from challenge.services.tokens import create_token
    from submissions.services import interventions, rescoring, results
    from submissions.services.runs import Upload
    from tests import world as tools

    tools.START = date(2025, 4, 22)
    with time_machine.travel(datetime(2025, 4, 1, tzinfo=UTC), tick=False) as clock:
        question = '[questions.kind]\nchoices = ["rules", "learned"]\n[tracks]'
        evidence = ("[agreements.dua]", "[agreements.dua]\nevidence = true")
        world = tools.Site(clock, Path(folder)).starter("i2b2-2010", ("[tracks]", question), evidence, notes=0.1)
        challenge, organizer, now = world.challenge, world.organizer, timezone.now
        first, second = world.team("Héron (invented)"), world.team("Ibis (invented)")
        lead = tools.lead_of(first)
        teams.invite(lead, first, "guest@example.org", now())
        teams.update_team(tools.lead_of(second), second, now(), affiliation="", pseudonym="Team two")
        lexicon = resources.post_resource(lead, challenge, "Invented lexicon", "https://example.org", now())
        challenge.announcements.create(title="Invented", body="All of this is invented.", created_at=now())
        world.submit(first, "practice")
        world.go("test-data")
        world.download(lead, "test-records")
        world.submit(first, "concepts", 0.9, resources=[lexicon], description="Rules", answers={"kind": ["rules"]})
        world.submit(first, "concepts", 0.7, private_resources="Invented notes")
        world.submit(first, "concepts", content=world.faulty_bytes("concepts"))
        task = world.task("concepts")
        tasks.extend(organizer, task, second, world.at("concepts-due", hours=1), now(), "Invented")
        baseline = Upload("baseline.zip", tools.named(world.run_bytes("concepts", 0.1)), name="Baseline")
        interventions.upload_as_organizer(organizer, task, None, baseline, now(), "Invented")
        world.go("concepts-due")
        world.submit(second, "concepts", 0.5)
        world.submit(first, "concepts", seed=1)
        for milestone in ("relations-due", "results"):
            world.go(milestone)
            tools.work()
        (gold,) = world.gold_folders("concepts")
        text = min(gold.glob("*.txt"))
        with text.with_suffix(".con").open("a") as concepts:
            concepts.write(f'c="{text.read_text().split()[0].lower()}" 1:0 1:0||t="test"\n')
        with open(shutil.make_archive(gold, "zip", gold), "rb") as content:
            correction = rescoring.upload_version(
                organizer, task.datasets.get(), "test.zip", content, now(), "Invented"
            )
        tools.work()
        rescoring.apply_rescore(organizer, correction, now())
        tools.work()
        results.publish(organizer, task, now(), "An invented correction")
        tools.work()
        return create_token(lead, "Invented", now())


def store(home, target, token, routes, bundle_routes=(), **facts):
    """Write the home and its backup to a new archive, with its bundles and what the API answers to this token."""
    server = home.serve(command="web", API_RATE="")
    api = server.client(token)
    answers = {route: json.loads(api.get(route).raise_for_status().text.replace(server.url, "")) for route in routes}
    bundles = {route: f"bundle-{number}.zip" for number, route in enumerate(bundle_routes, 1)}
    for route, name in bundles.items():
        (home.folder / name).write_bytes(api.get(route).raise_for_status().content)
    server.stop()
    with closing(sqlite3.connect(home.path / "sharedtask.sqlite3", isolation_level=None)) as database:
        database.executescript("DELETE FROM challenge_heartbeat; DELETE FROM sharedtask_cache; VACUUM")
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        ours = [name for (name,) in tables if name.startswith(("challenge_", "submissions_"))]
        rows = {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ours}
    home.run("backup", "backup.zip")
    facts |= {"token": token, "answers": answers, "bundles": bundles, "rows": rows}
    (home.folder / "facts.json").write_text(json.dumps(facts))
    with tarfile.open(target, "x:xz") as archive:
        for name in ("home/sharedtask.sqlite3", "home/files", "backup.zip", "facts.json", *bundles.values()):
            archive.add(home.folder / name, name)


def main(target):
    with tempfile.TemporaryDirectory() as folder, Home(folder, DATABASE_URL="") as home:
        token = home.python(f"from tests.sharedtask.stored_site import play; print(play({folder!r}))").split()[-1]
        store(home, target, token, [API + route for route in ANSWERS])


if __name__ == "__main__":
    main(sys.argv[1])
