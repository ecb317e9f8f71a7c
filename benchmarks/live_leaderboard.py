"""Measures how far a live leaderboard trails the scoring during a rush.

Usage: python benchmarks/live_leaderboard.py [--teams 1000] [--runs 3] [--notes 40]

Eight senders upload every run to a real `sharedtask serve` on loopback, as fast as it answers. Twice a second, the lag
is read from the database: the age of the oldest score that is not in the build that the public page shows.
"""

import argparse
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.processes import Home, wait_for
from tests.sharedtask.operations.seed import Stage, receipt

TARGET_SECONDS = 10
GIVE_UP_SECONDS = 1200
SENDERS = 8
SHOWN = "SELECT evaluation_id FROM submissions_edition_evaluations"


def read_lag(home: Home) -> float:
    """Return the seconds for which the oldest score that the leaderboard lacks has existed, or 0."""
    [(oldest,)] = home.sql(f"SELECT MIN(created_at) FROM submissions_evaluation WHERE id NOT IN ({SHOWN})")
    if oldest is None:
        return 0
    if isinstance(oldest, str):  # SQLite's.
        oldest = datetime.fromisoformat(oldest).replace(tzinfo=UTC)
    return (datetime.now(UTC) - oldest).total_seconds()


def make_live(home: Home) -> None:
    home.sql("UPDATE challenge_task SET feedback = 'live' WHERE name = 'events'")


@contextmanager
def reading_lags(home: Home) -> Iterator[list[float]]:
    """Give a list, to which the lag is added twice a second for the length of the block."""
    lags = []
    done = threading.Event()

    def keep_reading() -> None:
        while not done.wait(0.5):
            lags.append(read_lag(home))

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(keep_reading)
        try:
            yield lags
        finally:
            done.set()
        reading.result()


def await_every_score_shown(home: Home) -> None:
    def lacks_none() -> bool:
        time.sleep(0.5)
        return read_lag(home) == 0

    wait_for(lacks_none, "the leaderboard to have every score", GIVE_UP_SECONDS)


def describe_lags(lags: list[float]) -> str:
    median = statistics.median(lags)
    return f"{len(lags)} readings, median {median:.1f} s, at most {max(lags):.1f} s; target {TARGET_SECONDS} s"


def play_rush(stage: Stage, runs_per_team: int) -> list[float]:
    """Upload the runs, and return the lags that were read until all of them were on the leaderboard."""
    make_live(stage.home)
    tokens = stage.tokens * runs_per_team
    runs = [stage.run() for _ in tokens]
    server = stage.home.serve()

    def send(token: str, content: bytes) -> None:
        with server.client(token) as client:
            receipt(client, content)

    deadline = time.monotonic() + GIVE_UP_SECONDS
    with reading_lags(stage.home) as lags, ThreadPoolExecutor(SENDERS) as senders:
        uploads = [senders.submit(send, token, content) for token, content in zip(tokens, runs, strict=True)]
        while len(stage.home.sql(SHOWN)) < len(runs):
            assert time.monotonic() < deadline, "The leaderboard never had every run."
            for upload in uploads:
                if upload.done():
                    upload.result()  # Raises if it failed.
            time.sleep(0.5)
    return lags


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--teams", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3, choices=[1, 2, 3], help="for each team")
    parser.add_argument("--notes", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Home(folder) as home:
        lags = play_rush(Stage(home, teams=options.teams, notes=options.notes), options.runs)
    print(f"The lag: {describe_lags(lags)}.")
    return 0 if max(lags) <= TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
