"""Plays a deadline day against a real `sharedtask serve` on loopback, with the load coming from this process.

Usage: python benchmarks/site_load.py [release] [rush] [leaderboard] [--processes 2] [--workers 2]

With DATABASE_URL it makes, and later drops, a database on that PostgreSQL server; without, it uses SQLite.
The leaderboard shows the rush's runs, so it plays the rush first. Exits with 1 if a target is missed.
"""

import argparse
import hashlib
import http.client
import json
import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

import httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.processes import Home, wait_for
from tests.sharedtask.operations.seed import API, PAGES, Stage, in_seconds, sha256

SCENARIOS = ["release", "rush", "leaderboard"]
TEAMS = 100
NOTES = 373
VIEWERS = 50
RUSH_SECONDS = 60
READING_SECONDS = 5  # The mean time that a viewer spends on a page.
MB = 1024 * 1024
RESULTS = f"{PAGES}tasks/events/results/"
# The site itself, plus one view that does nothing.
SETTINGS = 'from sharedtask.settings import *\nROOT_URLCONF = "with_empty_view"\n'
URLS = """
from django.http import HttpResponse
from sharedtask.urls import *
urlpatterns = [path("empty/", lambda request: HttpResponse()), *urlpatterns]
"""


class Upload(NamedTuple):
    """What came of one upload in the rush."""

    status: int
    seconds: float
    run_id: int | None
    sha256: str


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120))


def http_request(connection, path, headers=None, body=None):
    """Send a GET, or a POST if there is a body. Return the status and the response's body."""
    connection.request("POST" if body else "GET", path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read()


def percentile(seconds, percent):
    return statistics.quantiles(seconds, n=100)[percent - 1]


def describe_times(seconds):
    median = percentile(seconds, 50)
    return f"median {median:.2f} s, 95th percentile {percentile(seconds, 95):.2f} s, slowest {max(seconds):.2f} s"


def report(met, text):
    """Print a result, marked by whether it met its target, and return `met`."""
    print(f"{'ok    ' if met else 'MISSED'} {text}", flush=True)
    return met


def cpu_seconds(server):
    """The clock, and the processor seconds of the site, of this process and of everything else."""
    # The first four times are user and system, of the process itself and of its finished children.
    site = sum(sum(process.cpu_times()[:4]) for process in server.web_processes() + server.cluster())
    load = sum(os.times()[:4])
    machine = psutil.cpu_times()
    others = machine.user + machine.nice + machine.system - site - load
    return {"clock": time.monotonic(), "site": site, "load": load, "others": others}


def print_cores_in_use(before, after):
    seconds = after["clock"] - before["clock"]
    site, load, others = ((after[name] - before[name]) / seconds for name in ("site", "load", "others"))
    print(f"       cores in use: site {site:.2f}, load {load:.2f}, database server and others {others:.2f}")


def release(stage, server):
    """Every team downloads one large release at once. The zip must be built once, and not be held in memory."""

    def memory():
        return sum(process.memory_info().rss for process in processes) / MB

    def fetch(token):
        with connect(server) as connection:
            start.wait()
            connection.request("GET", f"{API}releases/bulk/download/", headers={"Authorization": f"Token {token}"})
            response = connection.getresponse()
            return response.status, hashlib.file_digest(response, "sha256").hexdigest()

    with ThreadPoolExecutor(20) as pool:  # So that every thread has its connection before memory is read.
        list(pool.map(lambda token: server.client(token).get(f"{API}releases/"), stage.tokens[:40]))
    processes = server.web_processes()
    start = threading.Barrier(TEAMS)
    before = peak = memory()
    began = time.monotonic()
    with ThreadPoolExecutor(TEAMS) as pool:
        downloads = [pool.submit(fetch, token) for token in stage.tokens]
        while not all(download.done() for download in downloads):
            peak = max(peak, memory())
            time.sleep(0.05)
    seconds = time.monotonic() - began
    zips = stage.home.sql("SELECT sha256, size FROM challenge_storedfile WHERE name = 'rush-bulk.zip'")
    zip_sha256, zip_bytes = zips[0]
    whole = sum(download.result() == (200, zip_sha256) for download in downloads)
    return report(
        whole == TEAMS and len(zips) == 1 and peak - before < zip_bytes / MB,
        f"release: {whole} whole downloads of {zip_bytes / MB:.0f} MB in {seconds:.1f} s; zips built: {len(zips)}; "
        f"web processes' memory {before:.0f} MB before, {peak:.0f} MB at its peak",
    )


def rush(stage, server):
    """Every team uploads three runs in the last minute, and every tenth tries a fourth, while viewers browse.

    Each upload starts at its own random moment, however slow the earlier ones were.
    """
    random = Random(0)
    rush_over = threading.Event()
    senders = stage.tokens * 3 + stage.tokens[::10]
    plan = [(random.uniform(0, RUSH_SECONDS), token, stage.run()) for token in senders]
    sessions = stage.sessions([f"lead-{number}@example.org" for number in range(VIEWERS)])
    views = []

    def send(at, token, content):
        request = httpx.Request("POST", server.url, files={"file": ("run.zip", content)})
        headers = {"Authorization": f"Token {token}", "Content-Type": request.headers["Content-Type"]}
        time.sleep(max(0, began + at - time.monotonic()))
        with connect(server) as connection:
            status, body = http_request(connection, f"{API}tasks/events/runs/", headers, request.read())
        return Upload(status, time.monotonic() - began - at, json.loads(body).get("id"), sha256(content))

    def browse(session):
        own_random = Random(session)
        with connect(server) as connection:
            while not rush_over.wait(own_random.uniform(0, 2 * READING_SECONDS)):
                asked = time.monotonic()
                path = own_random.choice([PAGES, f"{PAGES}tasks/events/", f"{PAGES}team/"])
                status, _ = http_request(connection, path, {"Cookie": f"sessionid={session}"})
                views.append((status, time.monotonic() - asked))

    began = time.monotonic() + 1
    with ThreadPoolExecutor(len(plan) + VIEWERS) as pool:
        viewers = [pool.submit(browse, session) for session in sessions]
        try:
            sending = [pool.submit(send, at, token, content) for at, token, content in plan]
            uploads = [future.result() for future in sending]
        finally:
            rush_over.set()
        for viewer in viewers:
            viewer.result()
    unscored = "SELECT id FROM submissions_run WHERE status = 'counted' AND evaluation_id IS NULL LIMIT 1"

    def all_scored():
        time.sleep(0.5)  # Asking more often would itself be load.
        return not stage.home.sql(unscored)

    wait_for(all_scored, "all scores", 600)
    scoring_lag = time.monotonic() - began - RUSH_SECONDS
    return report_rush(stage, uploads, views, scoring_lag)


def report_rush(stage, uploads, views, scoring_lag):
    """Compare the receipts with the database, print the rush's figures, and return whether all targets were met."""
    counted = stage.home.sql(
        "SELECT run.id, sha256, team_id FROM submissions_run run JOIN challenge_storedfile file ON file.id = file_id "
        "WHERE status = 'counted'"
    )
    accepted = [upload for upload in uploads if upload.status == 201]
    receipts = {(upload.run_id, upload.sha256) for upload in accepted}
    stored = {(run_id, digest) for run_id, digest, _ in counted}
    lost = receipts.symmetric_difference(stored)
    most = max(Counter(team for _, _, team in counted).values())
    [(evaluations,)] = stage.home.sql("SELECT COUNT(*) FROM submissions_evaluation")
    statuses = Counter(upload.status for upload in uploads)
    receipt_times = [upload.seconds for upload in accepted]
    page_statuses = Counter(status for status, _ in views)
    page_times = [seconds for _, seconds in views]

    slots_held = statuses == {201: 3 * TEAMS, 409: TEAMS // 10} and most == 3
    met = [
        report(
            slots_held and not lost and evaluations == 3 * TEAMS,
            f"rush: answers {dict(statuses)}; lost {len(lost)}; most runs of a team {most}; {evaluations} scores",
        ),
        report(percentile(receipt_times, 95) < 2, f"rush: receipts {describe_times(receipt_times)}"),
        report(set(page_statuses) == {200}, f"rush: pages {dict(page_statuses)}; {describe_times(page_times)}"),
        report(scoring_lag < 120, f"rush: all scored {scoring_lag:.1f} s after it"),
    ]
    return all(met)


def leaderboard(stage, server):
    """Publish the results. Their page must be served at least half as fast as a view that does nothing."""

    def request_until(path, until):
        count = 0
        with connect(server) as connection:
            while time.monotonic() < until:
                assert http_request(connection, path)[0] == 200
                count += 1
        return count

    def requests_per_second(path, seconds=3):
        with ThreadPoolExecutor(8) as pool:
            until = time.monotonic() + seconds
            counts = [pool.submit(request_until, path, until) for _ in range(8)]
            return sum(count.result() for count in counts) / seconds

    def results_are_public():
        time.sleep(1)
        return client.get(RESULTS).status_code == 200

    for milestone in ("events-due", "sprint-due", "results"):
        stage.move(milestone, in_seconds(-600))
    client = server.client()
    wait_for(results_are_public, "the results", 300)
    page = client.get(RESULTS).text
    assert f"Invented team {TEAMS - 1}" in page
    wait_for(lambda: not stage.home.sql("SELECT id FROM challenge_mail WHERE work != 'done'"), "the mail")
    requests_per_second(RESULTS, seconds=2)  # To warm the caches.
    empty_rates = []
    board_rates = []
    for _ in range(3):
        empty_rates.append(requests_per_second("/empty/"))
        board_rates.append(requests_per_second(RESULTS))
    empty = statistics.median(empty_rates)
    board = statistics.median(board_rates)
    return report(
        board >= empty / 2,
        f"leaderboard ({len(page) // 1024} KB): {board:.0f} requests/s; empty view {empty:.0f}; {board / empty:.0%}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    chosen = set(options.parts or SCENARIOS)
    if not chosen <= set(SCENARIOS):
        parser.error(f"The parts are {', '.join(SCENARIOS)}.")
    if "leaderboard" in chosen:
        chosen.add("rush")
    with tempfile.TemporaryDirectory() as folder, Home(folder, DJANGO_SETTINGS_MODULE="measured") as home:
        Path(folder, "measured.py").write_text(SETTINGS)
        Path(folder, "with_empty_view.py").write_text(URLS)
        stage = Stage(home, TEAMS, NOTES, bulk_megabytes=50 if "release" in chosen else 0)
        server = home.serve("--processes", options.processes, "--workers", options.workers)
        print(f"{'PostgreSQL' if 'DATABASE_URL' in home.env else 'SQLite'}, {os.cpu_count()} cores", flush=True)
        met = []
        for scenario in (release, rush, leaderboard):
            if scenario.__name__ in chosen:
                before = cpu_seconds(server)
                met.append(scenario(stage, server))
                print_cores_in_use(before, cpu_seconds(server))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
