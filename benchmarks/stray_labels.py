"""Measures the result pages of a task in which one run has thousands of labels that the gold lacks.

Usage: python benchmarks/stray_labels.py [--labels 3000] [--length 1000]

It plays a classification task that macro F1 ranks, with invented notes in two languages. Three teams use the task's
classes. A fourth gives each note a label of its own, made of characters that HTML must escape.
"""

import argparse
import sys
import tempfile
import time
from datetime import timedelta
from io import BytesIO
from pathlib import Path

from site_support import MOST_PAGE_BYTES, organizer_client, peak_megabytes, start_site

CLASSES = ("current", "past", "never")
DEFINITION = """
format_version = 1
slug = "strays"
title = "An invented challenge"
timezone = "UTC"
status = "public"

[milestones]
start = 2020-05-01T09:00:00
due = "start + 24h"

[datasets.test]
path = "test"
id_column = "id"
input_columns = ["text"]
answer_columns = ["label"]
slice_columns = ["language"]

[tasks.main]
format = "labels"
options = { average = "macro" }
datasets = ["test"]
opens = "start"
due = "due"
results = "due"
secret_labels = true
"""


def load_task(folder: Path, notes: int):
    """Write the challenge's files, load them, and return its task."""
    from django.utils import timezone

    from challenge.definition.load import load_file

    lines = ["id,text,label,language"]
    for number in range(notes):
        lines.append(f"{number},Invented note {number},{CLASSES[number % 3]},{('en', 'de')[number % 2]}")
    (folder / "test").mkdir(parents=True)
    (folder / "test" / "test.csv").write_text("\n".join(lines), encoding="utf-8")
    (folder / "challenge.toml").write_text(DEFINITION, encoding="utf-8")
    challenge, _ = load_file(folder / "challenge.toml", timezone.now().replace(year=2020, month=1, day=1))
    return challenge.tasks.with_related().get()


def send(task, name: str, labels: list[str]):
    """Submit these labels as a new team's run, score it if it passes the check, and return it."""
    from challenge.models import Job, Team
    from challenge.services.teams import create_team, set_team_status
    from challenge.services.users import create_verified_user
    from submissions.services.evaluations import score_run
    from submissions.services.runs import Upload, submit

    when = task.opens.at + timedelta(hours=1)
    lead = create_verified_user(f"{name}@example.org", None)
    team = create_team(lead, task.challenge, f"Invented team {name}", when)
    if team.status != Team.Status.APPROVED:
        set_team_status(None, team, Team.Status.APPROVED, when)
    content = "id,label\n" + "".join(f"{number},{label}\n" for number, label in enumerate(labels))
    run = submit(lead, task, Upload("run.csv", BytesIO(content.encode())), when).run
    if run.slot:
        store_score = score_run(run)
        store_score()
        task.runs.filter(pk=run.pk).update(work=Job.Work.DONE, held_until=None)
    return run


def measure_pages(task, stray_run) -> int:
    """View every result page, print its size and cost, and return the size of the largest."""
    from django.test import Client

    from submissions.presenters.results.tabs import TABS

    anyone = Client(HTTP_HOST="localhost")
    organizer = organizer_client()
    entries = task.editions.get(number=1).board["entries"]
    [key] = [entry["key"] for entry in entries if entry["run_id"] == stray_run.pk]
    public = ["results/", *(f"results/{tab.name}/" for tab in TABS if not tab.is_default)]
    public += ["results/analysis/?top=4", "results/figures/?top=4", f"results/analysis/?run={key}"]
    public += [f"results/compare/?b={key}", "results/?slice=language:de", "results/analysis/?top=4&slice=language:de"]
    own = [f"runs/{stray_run.pk}/{page}" for page in ("", "analysis/", "errors/", "errors/1/")]

    largest = 0
    for client, pages in [(anyone, public), (organizer, own)]:
        for page in pages:
            start = time.process_time()
            response = client.get(task.get_absolute_url() + page)
            assert response.status_code == 200, page
            largest = max(largest, len(response.content))
            print(f"{page:<46}{len(response.content) / 1000:8.0f} KB{time.process_time() - start:8.2f} s of CPU")
    return largest


def play(folder: Path, labels: int, length: int) -> bool:
    """Play the task and measure it. Return whether every page is small and the huge label was refused."""
    from django.utils import timezone

    from submissions.services.results import prepare_now

    task = load_task(folder, labels)
    for team in range(1, 4):
        send(task, str(team), [CLASSES[(number + (number % 10 < team)) % 3] for number in range(labels)])
    stray_run = send(task, "stray", [str(number).ljust(length, "&") for number in range(labels)])
    assert stray_run.slot, stray_run.problems
    huge_run = send(task, "huge", ["x" * 19_000_000])
    print(f"A run with one label of 19 MB is {huge_run.status}.")

    start = time.process_time()
    prepare_now(task, timezone.now())
    print(f"The edition took {time.process_time() - start:.1f} s of CPU.")
    largest = measure_pages(task, stray_run)
    print(f"The largest page has {largest / 1000:.0f} KB, and the limit is {MOST_PAGE_BYTES // 1000:,} KB.")
    print(f"This process has peaked at {peak_megabytes()} MB.")
    return largest <= MOST_PAGE_BYTES and not huge_run.slot


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--labels", type=int, default=3000, help="how many stray labels, and so notes")
    parser.add_argument("--length", type=int, default=1000, help="the characters in each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        start_site(Path(folder, "home"))
        is_bounded = play(Path(folder, "challenge"), options.labels, options.length)
    return 0 if is_bounded else 1


if __name__ == "__main__":
    sys.exit(main())
