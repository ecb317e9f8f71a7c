"""Times the organizer's dashboard, and the other pages that grow with the teams.

Usage: python benchmarks/dashboard.py [--teams 1000]

Each invented team has three members who have signed, a download and three scored runs. Every tenth team's runs are
copies of another's. The rows are written directly, since only reading them is timed.
"""

import argparse
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from site_support import organizer_client, start_site

PAGES = ["dashboard/", "dashboard/?show=identical", "", "teams/", "signatures/", "runs/", "downloads/"]
PER_TEAM = 3


def fill(folder: Path, team_count: int):
    """Load a challenge, give it this many teams, and return it. Django must be set up before these imports."""
    from django.utils import timezone

    from challenge import models
    from challenge.definition.load import load_file
    from challenge.services.packages import package_of
    from challenge.starters import write_starter
    from submissions.models import Evaluation, Run

    now = timezone.now()
    challenge, _ = load_file(write_starter("i2b2-2010", folder, now.date() - timedelta(days=92)), now)
    task = challenge.tasks.get(name="assertions")
    version = challenge.agreements.get().current
    package = package_of(challenge.releases.get(name="test-records"))
    for number in range(team_count):
        is_copier = number % 10 == 1
        author = number - 1 if is_copier else number
        team = challenge.teams.create(name=f"Invented team {number}", status="approved", created_at=now)
        for slot in range(1, PER_TEAM + 1):
            user = models.User.objects.create(email=f"member-{number}-{slot}@example.org")
            team.memberships.create(challenge=challenge, user=user, is_lead=slot == 1, joined_at=now)
            version.signatures.create(user=user, name="Invented", signed_at=now, status="accepted")
            content = author * PER_TEAM + slot  # Stands for the run's bytes.
            file = challenge.files.create(purpose="run", key=f"{number}-{slot}", size=1, sha256=f"{content:064}")
            run = team.runs.create(task=task, uploaded_by=user, file=file, received_at=now, status="counted", slot=slot)
            scores = dict.fromkeys(["precision", "recall", "f1"], 1 / content)
            evaluation = Evaluation.objects.create(run=run, counts=[content] * 2000, created_at=now, **scores)
            Run.objects.filter(pk=run.pk).update(evaluation=evaluation, work="done")
        team.downloads.create(package=package, user=user, at=now)
    return challenge


def median_seconds(client, path: str) -> tuple[float, float]:
    """The median wall-clock and processor seconds of five requests for a page."""
    wall_times = []
    processor_times = []
    for _ in range(5):
        wall_start = time.perf_counter()
        processor_start = time.process_time()
        assert client.get(path).status_code == 200
        wall_times.append(time.perf_counter() - wall_start)
        processor_times.append(time.process_time() - processor_start)
    return statistics.median(wall_times), statistics.median(processor_times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=1000)
    teams = parser.parse_args().teams
    with tempfile.TemporaryDirectory() as home:
        start_site(Path(home))
        from django.db import transaction

        with transaction.atomic():
            challenge = fill(Path(home) / "starter", teams)
        client = organizer_client()
        print(f"{teams} teams on SQLite; the median of 5 requests")
        for page in PAGES:
            wall, processor = median_seconds(client, f"/admin/challenges/{challenge.slug}/{page}")
            print(f"{page or 'home':28}{wall:6.2f} s, of which processor time {processor:.2f} s")


if __name__ == "__main__":
    main()
