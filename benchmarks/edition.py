"""Times the worker's preparation and publication of an edition, and the first view of each of its pages.

Usage: python benchmarks/edition.py [--teams 15] [--runs 3] [--notes 2010] [--home FOLDER]

It plays subtask B of the n2c2-2022 template with invented notes and simulated systems, which are scored for real
beforehand; that takes a few minutes and is not timed. With --home the site is kept there, for `sharedtask serve`.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

TARGET_SECONDS = 10
NOTES_IN_TEMPLATE = 100.5
PAGES = ["", "runs/", "significance/", "analysis/", "analysis/?top=10", "analysis/?run=1", "compare/", "bundle.zip"]


def play_task(folder: Path, teams: int, runs: int, notes: int):
    """Set the challenge up, let the teams submit, and return the task: closed, and with all its runs scored."""
    from django.utils import timezone

    from challenge.definition.load import load_file
    from challenge.models import Job, Team
    from challenge.services import agreements
    from challenge.services.teams import create_team, set_team_status
    from challenge.services.users import create_verified_user
    from challenge.starters import write_starter
    from sharedtask.demo.systems import simulate_run
    from submissions.services.evaluations import score_run
    from submissions.services.runs import Upload, submit

    start = date(timezone.now().year - 2, 2, 14)
    path = write_starter("n2c2-2022", folder, start, notes=notes / NOTES_IN_TEMPLATE)
    definition = path.read_text(encoding="utf-8")
    path.write_text(definition.replace('status = "draft"', 'status = "public"'), encoding="utf-8")
    challenge, _ = load_file(path, timezone.now() - timedelta(days=1500))
    task = challenge.tasks.with_related().get(name="b")
    folders = [folder / "data" / dataset.name for dataset in task.datasets.all()]

    when = task.opens.at
    for number in range(teams):
        lead = create_verified_user(f"lead-{number}@example.org", None)
        team = create_team(lead, challenge, f"Invented team {number + 1}", when)
        set_team_status(None, team, Team.Status.APPROVED, when)
        agreements.sign(lead, challenge.agreements.get(name="uw"), "Invented Signer", when)
        for attempt in range(runs):
            quality = 0.95 - 0.8 * number / teams - 0.01 * attempt
            seed = number * runs + attempt
            content = simulate_run(folders, "ann", quality, seed)
            run = submit(lead, task, Upload("run.zip", BytesIO(content)), when).run
            store_score = score_run(run)
            store_score()
    task.runs.update(work=Job.Work.DONE, held_until=None)
    return task


def timed(name: str, action: Callable[[], object]) -> float:
    """Run the action, print how long it took, and return its seconds on the wall clock."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    action()
    wall = time.perf_counter() - wall_start
    cpu = time.process_time() - cpu_start
    print(f"{name:<46}{wall:8.3f} s{cpu:8.3f} s of CPU")
    return wall


def measure(task) -> float:
    """Time the edition and its pages, and return the seconds that the edition took."""
    from django.test import Client
    from django.utils import timezone

    from challenge.services.users import create_verified_user
    from submissions.services.results import BUILDING, prepare_editions

    def publish():
        prepare_editions(timezone.now())
        BUILDING.run(task.editions.without_content().get().pk)
        prepare_editions(timezone.now())

    anyone = Client(HTTP_HOST="localhost")
    organizer = Client(HTTP_HOST="localhost")

    def get(client, url):
        assert client.get(url).status_code == 200, url

    def view(page):
        get(anyone, f"{task.get_absolute_url()}results/{page}")

    seconds = timed("Queue, build, publish and announce", publish)
    edition = task.editions.without_details().get(number=1)
    print(f"  {len(edition.board['entries'])} runs on {edition.board['documents']:,} notes", end="; ")
    print(f"this process has peaked at {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    prepare_editions(timezone.now())
    timed("The worker's sweep when nothing has changed", lambda: prepare_editions(timezone.now()))
    view("systems/")  # Loads the templates.
    for page in PAGES:
        timed(f"First view of results/{page}", lambda page=page: view(page))
    timed("Second view of results/", lambda: view(""))
    organizer.force_login(create_verified_user("organizer@example.org", None, admin=True))
    note = f"{task.runs.first().get_absolute_url()}errors/{edition.board['documents']}/"
    timed("The error viewer on the last note", lambda: get(organizer, note))
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--teams", type=int, default=15)
    parser.add_argument("--runs", type=int, default=3, choices=[1, 2, 3], help="for each team")
    parser.add_argument("--notes", type=int, default=2010)
    parser.add_argument("--home", type=Path, help="a new folder")
    options = parser.parse_args()
    if options.home and options.home.exists():
        parser.error(f"{options.home} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in a worker.
        os.environ["SHAREDTASK_HOME"] = str(options.home or Path(folder, "home"))
        os.environ["DJANGO_SETTINGS_MODULE"] = "sharedtask.settings"
        import django

        django.setup()
        from sharedtask.management.base import migrate

        migrate()
        task = play_task(Path(folder, "challenge"), options.teams, options.runs, options.notes)
        seconds = measure(task)
    print(f"The target is {TARGET_SECONDS} s for 45 runs on 2,010 notes.")
    return 0 if seconds < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
