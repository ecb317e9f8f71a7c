"""Compares the processor time of scoring a run on the site with that of scoring it with the gold in memory.

Usage: python benchmarks/site_scoring.py [--runs 120] [--notes 373] [--rounds 5]

The site's time is that of all processes of a real `sharedtask worker`, from its start until a backlog is scored. So it
includes starting the scorers, reading the gold, the queue and the database. PostgreSQL's own time is not counted.

On a shared machine, each core's speed changes by a third within seconds. So both are timed at once and on one core,
which needs Linux, and the median round counts.
"""

import argparse
import gc
import math
import statistics
import sys
import tempfile
import time
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

import scoring
from tests.processes import Home, Server
from tests.sharedtask.operations.seed import Stage, receipt

TARGET_RATIO = 1.5
RUNS_PER_TEAM = 3
RUNS_BETWEEN_LOOKS = 5
GIVE_UP_SECONDS = 900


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


def count_scored(home: Home) -> int:
    [(count,)] = home.sql("SELECT COUNT(*) FROM submissions_evaluation")
    return int(count)


def time_in_memory(gold: scoring.Gold, content: bytes) -> float:
    before = time.process_time()
    assert gold.score(scoring.NamedFile("run.zip", BytesIO(content))).overall.f1 > 0
    return time.process_time() - before


def time_side_by_side(home: Home, runs: list[bytes]) -> tuple[float, float]:
    """Score the runs in memory for as long as the site takes for them. Return the time for one run there and here."""
    gold = scoring.load_gold("brat-events", home.folder / "test", {"scheme": "sdoh"})
    gc.set_threshold(100_000)  # The collector is tuned as in the scorer.
    gc.freeze()
    worker = home.serve(command="worker")
    cores = psutil.Process().cpu_affinity()
    for process in [psutil.Process(), *worker.family()]:
        process.cpu_affinity(cores[:1])
    at_start = cpu_seconds(worker)
    give_up_at = time.monotonic() + GIVE_UP_SECONDS
    in_memory: list[float] = []
    endless_runs = cycle(runs)
    while count_scored(home) < len(runs):
        assert time.monotonic() < give_up_at, "The site did not score every run."
        in_memory += [time_in_memory(gold, content) for content in islice(endless_runs, RUNS_BETWEEN_LOOKS)]
    at_end = cpu_seconds(worker)
    worker.stop()
    psutil.Process().cpu_affinity(cores)
    return (at_end - at_start) / len(runs), statistics.fmean(in_memory)


def time_a_round(number_of_runs: int, notes: int) -> tuple[float, float]:
    """Return the processor time for one run on a new site, and with the gold in memory."""
    # At their usual low priority, the scorers would give way to this process.
    with tempfile.TemporaryDirectory() as folder, Home(folder, BACKGROUND_NICENESS="0") as home:
        stage = Stage(home, teams=math.ceil(number_of_runs / RUNS_PER_TEAM), notes=notes)
        runs = [stage.run() for _ in range(number_of_runs)]
        queue_runs(stage, runs)
        return time_side_by_side(home, runs)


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
