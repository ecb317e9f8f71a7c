"""Times the worker's preparation and publication of an edition, and the first view of each of its pages.

Usage: python benchmarks/edition.py [--teams 15] [--runs 3] [--notes 2010] [--scored N] [--home FOLDER]

It plays subtask B of the n2c2-2022 template with invented notes and simulated systems, which are scored for real
beforehand; that takes a few minutes and is not timed. With --home the site is kept there, for `sharedtask serve`.
With --scored, only that many teams are simulated, and each further team's runs take their counts from two of those:
the first notes from one, and the rest from another. The edition is timed in a new process, as a worker would be.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

from site_support import MOST_PAGE_BYTES, organizer_client, peak_megabytes, start_site

TARGET_SECONDS = 10
TEAMS_FOR_SHORT_TARGET = 15
LARGE_TARGET_SECONDS = 90
LARGE_TARGET_MB = 600
NOTES_IN_TEMPLATE = 100.5
PAGES = [
    "", "runs/", "significance/", "summary/", "systems/", "analysis/", "analysis/?top=10", "analysis/?run=1",
    "compare/",
]  # fmt: skip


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


def add_mixed_teams(task, count: int) -> None:
    """Add teams whose runs have the counts of one scored run on the first notes, and of another on the rest."""
    from django.db import transaction

    import scoring
    from challenge.models import Team
    from submissions.scores import stored_scores

    chance = random.Random(0)
    originals = list(task.runs.select_related("evaluation"))
    gold = list(originals[0].evaluation.gold.all())
    slots = sorted({run.slot for run in originals})
    scored = [scoring.Evidence.from_json(run.evaluation.counts) for run in originals]
    for number in range(count):
        with transaction.atomic():
            team = copy_of(originals[0].team, name=f"Invented mixed team {number + 1}", status=Team.Status.APPROVED)
            for slot in slots:
                evidence = mixed(*chance.sample(scored, 2), chance.randrange(len(scored[0].documents)))
                overall = evidence.counts.overall()
                fields = {"precision": overall.precision, "recall": overall.recall, "f1": overall.f1}
                fields |= {"counts": evidence.to_json(), "scores": stored_scores(evidence)}
                run = copy_of(originals[0], team=team, slot=slot, evaluation=None)
                run.evaluation = copy_of(originals[0].evaluation, run=run, **fields)
                run.evaluation.gold.set(gold)
                run.save(update_fields=["evaluation"])


def copy_of(row, **changes):
    """Save and return a new row like this one."""
    copied = [field for field in row._meta.concrete_fields if not field.unique and field.name not in changes]
    return type(row).objects.create(**{field.attname: getattr(row, field.attname) for field in copied}, **changes)


def mixed(first, second, split: int):
    """Return the evidence of the first run up to this document, and of the second from there on."""
    labels = list(dict.fromkeys(first.counts.labels + second.counts.labels))
    facets = dict(zip(second.counts.labels, second.counts.facets, strict=True))
    facets |= zip(first.counts.labels, first.counts.facets, strict=True)
    new_index = [*(labels.index(label) for label in second.counts.labels), -1]
    cells = {}
    for criterion, by_document in first.counts.cells.items():
        rest = [list(numbers) for numbers in second.counts.cells[criterion][split:]]
        for numbers in rest:
            numbers[::4] = [new_index[label] for label in numbers[::4]]
        cells[criterion] = by_document[:split] + rest
    counts = replace(first.counts, labels=labels, facets=[facets[label] for label in labels], cells=cells)
    return replace(first, counts=counts)


def timed(name: str, action: Callable[[], object]) -> float:
    """Run the action, print how long it took, and return its seconds of CPU."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    action()
    wall = time.perf_counter() - wall_start
    cpu = time.process_time() - cpu_start
    print(f"{name:<46}{wall:8.3f} s{cpu:8.3f} s of CPU", flush=True)
    return cpu


def measure(task) -> bool:
    """Time the edition and its pages, and return whether they meet the targets."""
    from django.test import Client
    from django.utils import timezone

    from submissions.services.results import BUILDING, prepare_editions

    def publish():
        prepare_editions(timezone.now())
        BUILDING.run(task.editions.without_content().get().pk)
        prepare_editions(timezone.now())

    anyone = Client(HTTP_HOST="localhost")

    def get(client, url):
        response = client.get(url)
        assert response.status_code == 200, url
        return len(response.content)

    sizes = {}

    def view(page):
        sizes[page] = get(anyone, f"{task.get_absolute_url()}results/{page}")

    seconds = timed("Queue, build, publish and announce", publish)
    edition = task.editions.without_details().get(number=1)
    print(f"  {len(edition.board['entries'])} runs on {edition.board['documents']:,} notes", end="; ")
    megabytes = peak_megabytes()
    print(f"this process has peaked at {megabytes} MB")
    prepare_editions(timezone.now())
    timed("The worker's sweep when nothing has changed", lambda: prepare_editions(timezone.now()))
    view("corpus/")  # Loads the templates.
    for page in PAGES:
        timed(f"First view of results/{page}", lambda page=page: view(page))
    timed("Second view of results/", lambda: view(""))
    largest = max(sizes, key=sizes.get)
    largest_bytes = sizes[largest]
    print(f"  The largest page is results/{largest}, with {largest_bytes:,} bytes")
    timed("First download of the bundle", lambda: view("bundle.zip"))
    timed("Second download of the bundle", lambda: view("bundle.zip"))
    print(f"  It has {sizes['bundle.zip']:,} bytes; this process has peaked at {peak_megabytes()} MB")
    organizer = organizer_client()
    note = f"{task.runs.first().get_absolute_url()}errors/{edition.board['documents']}/"
    timed("The error viewer on the last note", lambda: get(organizer, note))
    print(f"The targets are {TARGET_SECONDS} s for {TEAMS_FOR_SHORT_TARGET} teams, and", end=" ")
    print(f"{LARGE_TARGET_SECONDS} s and {LARGE_TARGET_MB} MB for 1,000. No page may exceed {MOST_PAGE_BYTES:,} bytes.")
    is_small = task.challenge.teams.count() <= TEAMS_FOR_SHORT_TARGET
    most_seconds = TARGET_SECONDS if is_small else LARGE_TARGET_SECONDS
    return seconds < most_seconds and megabytes < LARGE_TARGET_MB and largest_bytes <= MOST_PAGE_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--teams", type=int, default=15)
    parser.add_argument("--runs", type=int, default=3, choices=[1, 2, 3], help="for each team")
    parser.add_argument("--notes", type=int, default=2010)
    parser.add_argument("--home", type=Path, help="a new folder")
    parser.add_argument("--scored", type=int, help="how many of the teams are simulated and scored (default: all)")
    parser.add_argument("--measure", action="store_true", help="only time the site that is in --home, once")
    options = parser.parse_args()
    if options.measure and not options.home:
        parser.error("--measure needs --home.")
    if options.home and options.home.exists() and not options.measure:
        parser.error(f"{options.home} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as folder:
        home = options.home or Path(folder, "home")
        start_site(home)
        from challenge.models import Task

        if options.measure:
            return 0 if measure(Task.objects.with_related().get(name="b")) else 1
        scored = min(options.scored or options.teams, options.teams)
        task = play_task(Path(folder, "challenge"), scored, options.runs, options.notes)
        add_mixed_teams(task, options.teams - scored)
        return subprocess.call([sys.executable, __file__, "--measure", "--home", str(home)])


if __name__ == "__main__":
    sys.exit(main())
