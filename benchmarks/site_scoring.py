"""Compares the processor time of scoring a run on the site with that of scoring it with the gold in memory.

Usage: python benchmarks/site_scoring.py [--runs 120] [--notes 373] [--rounds 5]

The site's time is that of all processes of a real `sharedtask worker`, from its start until a backlog is scored. So it
includes starting the scorers, reading the gold, the queue and the database. PostgreSQL's own time is not counted.

A machine's speed drifts. So each round times the gold in memory before and after the site, and the median round counts.
"""

import argparse
import gc
import math
import statistics
import sys
import tempfile
import time
from io import BytesIO
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import scoring
from tests.processes import Home, Server, wait_for
from tests.sharedtask.operations.seed import Stage, receipt

TARGET_RATIO = 1.5
RUNS_PER_TEAM = 3


def queue_runs(stage: Stage, runs: list[bytes]) -> None:
    """Upload the runs while no worker is running, and drop their receipts' mail, which is no part of scoring."""
    web = stage.home.serve(command="web")
    for number, content in enumerate(runs):
        with web.client(stage.tokens[number // RUNS_PER_TEAM]) as client:
            receipt(client, content)
    web.stop()
    stage.home.sql("DELETE FROM challenge_mail")
    stage.home.sql("DELETE FROM django_q_ormq WHERE key = 'sharedtask-mail'")


def cpu_seconds(server: Server) -> float:
    """Return the processor time of the server's processes so far, with those that have ended."""
    total = 0.0
    for process in server.family():
        times = process.cpu_times()
        total += times.user + times.system + times.children_user + times.children_system
    return total


def are_all_scored(home: Home, runs: int) -> bool:
    time.sleep(0.5)  # Each look opens a connection, and must not get in the site's way.
    [(count,)] = home.sql("SELECT COUNT(*) FROM submissions_evaluation")
    return bool(count == runs)


def time_on_the_site(home: Home, runs: int) -> float:
    worker = home.serve(command="worker")
    at_start = cpu_seconds(worker)
    wait_for(lambda: are_all_scored(home, runs), "the scores", 900)
    at_end = cpu_seconds(worker)
    worker.stop()
    return at_end - at_start


def time_in_memory(folder: Path, runs: list[bytes]) -> float:
    gold = scoring.load_gold("brat-events", folder, {"scheme": "sdoh"})
    gc.set_threshold(100_000)  # The collector is tuned as in the scorer.
    gc.freeze()
    before = time.process_time()
    for content in runs:
        assert gold.score(scoring.NamedFile("run.zip", BytesIO(content))).overall.f1 > 0
    return time.process_time() - before


def time_a_round(number_of_runs: int, notes: int) -> tuple[float, float]:
    """Return the processor time for one run on a new site, and with the gold in memory."""
    with tempfile.TemporaryDirectory() as folder, Home(folder) as home:
        stage = Stage(home, teams=math.ceil(number_of_runs / RUNS_PER_TEAM), notes=notes)
        runs = [stage.run() for _ in range(number_of_runs)]
        queue_runs(stage, runs)
        half = number_of_runs // 2
        in_memory = time_in_memory(home.folder / "test", runs[:half])
        on_the_site = time_on_the_site(home, number_of_runs)
        in_memory += time_in_memory(home.folder / "test", runs[half:])
    return on_the_site / number_of_runs, in_memory / number_of_runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=120)
    parser.add_argument("--notes", type=int, default=373)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        on_the_site, in_memory = time_a_round(options.runs, options.notes)
        ratios.append(on_the_site / in_memory)
        print(f"{ratios[-1]:.2f} times: {1000 * on_the_site:.0f} ms on the site, {1000 * in_memory:.0f} ms in memory")
    ratio = statistics.median(ratios)
    print(f"The median ratio is {ratio:.2f}, and the target {TARGET_RATIO}.")
    return 0 if ratio <= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
