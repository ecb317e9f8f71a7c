"""Measures how far a live leaderboard trails the scoring during a rush.

Usage: python benchmarks/live_leaderboard.py [--teams 1000] [--runs 3] [--notes 40]

Eight senders upload every run to a real `sharedtask serve` on loopback, as fast as it answers. Twice a second, the lag
is read from the database: the age of the oldest score that is not in the build that the public page shows.
"""

import argparse
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.processes import Home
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


def play_rush(stage: Stage, runs_per_team: int) -> list[float]:
    """Upload the runs, and return the lags that were read until all of them were on the leaderboard."""
    stage.home.sql("UPDATE challenge_task SET feedback = 'live' WHERE name = 'events'")
    tokens = stage.tokens * runs_per_team
    runs = [stage.run() for _ in tokens]
    server = stage.home.serve()

    def send(token: str, content: bytes) -> None:
        with server.client(token) as client:
            receipt(client, content)

    lags = []
    deadline = time.monotonic() + GIVE_UP_SECONDS
    with ThreadPoolExecutor(SENDERS) as senders:
        uploads = [senders.submit(send, token, content) for token, content in zip(tokens, runs, strict=True)]
        while len(stage.home.sql(SHOWN)) < len(runs):
            assert time.monotonic() < deadline, "The leaderboard never had every run."
            for upload in uploads:
                if upload.done():
                    upload.result()  # Raises if it failed.
            lags.append(read_lag(stage.home))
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
    print(f"In {len(lags)} readings, the lag had a median of {statistics.median(lags):.1f} s.")
    print(f"At most it was {max(lags):.1f} s, and the target is {TARGET_SECONDS} s.")
    return 0 if max(lags) <= TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
