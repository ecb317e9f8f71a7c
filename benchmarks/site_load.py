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

import httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.processes import Home, wait_for
from tests.sharedtask.operations.seed import API, PAGES, Stage, in_seconds, sha256

PARTS = ["release", "rush", "leaderboard"]
TEAMS, NOTES, VIEWERS, RUSH_SECONDS, READING_SECONDS, MB = 100, 373, 50, 60, 5, 1 << 20
RESULTS = f"{PAGES}tasks/events/results/"
# The site itself, plus one view that does nothing.
SETTINGS = 'from sharedtask.settings import *\nROOT_URLCONF = "with_empty_view"\n'
URLS = """
from django.http import HttpResponse
from sharedtask.urls import *
urlpatterns = [path("empty/", lambda request: HttpResponse()), *urlpatterns]
"""


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120))


def ask(connection, path, headers=None, body=None):
    connection.request("POST" if body else "GET", path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read()


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=20)
    return f"median {cuts[9]:.2f} s, 95th percentile {cuts[18]:.2f} s, slowest {max(seconds):.2f} s"


def report(met, text):
    print(f"{'ok    ' if met else 'MISSED'} {text}", flush=True)
    return met


def usage(server):
    """The clock, and the processor seconds of the site, of this process and of everything else."""
    site = sum(sum(process.cpu_times()[:4]) for process in server.web_processes() + server.cluster())
    load = sum(os.times()[:4])
    machine = psutil.cpu_times()
    return time.monotonic(), site, load, machine.user + machine.nice + machine.system - site - load


def release(stage, server):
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
    processes, start = server.web_processes(), threading.Barrier(TEAMS)
    before = peak = memory()
    began = time.monotonic()
    with ThreadPoolExecutor(TEAMS) as pool:
        downloads = [pool.submit(fetch, token) for token in stage.tokens]
        while not all(download.done() for download in downloads):
            peak = max(peak, memory())
            time.sleep(0.05)
    seconds = time.monotonic() - began
    zips = stage.home.sql("SELECT sha256, size FROM challenge_storedfile WHERE name = 'rush-bulk.zip'")
    whole = sum(download.result() == (200, zips[0][0]) for download in downloads)
    return report(
        whole == TEAMS and len(zips) == 1 and peak - before < zips[0][1] / MB,
        f"release: {whole} whole downloads of {zips[0][1] / MB:.0f} MB in {seconds:.1f} s; zips built: {len(zips)}; "
        f"web processes' memory {before:.0f} MB before, {peak:.0f} MB at its peak",
    )


def rush(stage, server):
    """Each upload starts at its own random moment, however slow the earlier ones were. Every tenth team tries four."""
    random, over = Random(0), threading.Event()
    senders = stage.tokens * 3 + stage.tokens[::10]
    plan = [(random.uniform(0, RUSH_SECONDS), token, stage.run()) for token in senders]
    sessions = stage.sessions([f"lead-{number}@example.org" for number in range(VIEWERS)])
    views = []

    def send(at, token, content):
        request = httpx.Request("POST", server.url, files={"file": ("run.zip", content)})
        headers = {"Authorization": f"Token {token}", "Content-Type": request.headers["Content-Type"]}
        time.sleep(max(0, began + at - time.monotonic()))
        with connect(server) as connection:
            status, body = ask(connection, f"{API}tasks/events/runs/", headers, request.read())
        return status, time.monotonic() - began - at, json.loads(body).get("id"), sha256(content)

    def browse(session):
        own = Random(session)
        with connect(server) as connection:
            while not over.wait(own.uniform(0, 2 * READING_SECONDS)):
                asked = time.monotonic()
                path = own.choice([PAGES, f"{PAGES}tasks/events/", f"{PAGES}team/"])
                status, _ = ask(connection, path, {"Cookie": f"sessionid={session}"})
                views.append((status, time.monotonic() - asked))

    began = time.monotonic() + 1
    with ThreadPoolExecutor(len(plan) + VIEWERS) as pool:
        viewers = [pool.submit(browse, session) for session in sessions]
        try:
            answers = list(pool.map(send, *zip(*plan, strict=True)))
        finally:
            over.set()
        for viewer in viewers:
            viewer.result()
    unscored = "SELECT id FROM submissions_run WHERE status = 'counted' AND evaluation_id IS NULL LIMIT 1"
    wait_for(lambda: time.sleep(0.5) or not stage.home.sql(unscored), "all scores", 600)
    after = time.monotonic() - began - RUSH_SECONDS
    counted = stage.home.sql(
        "SELECT run.id, sha256, team_id FROM submissions_run run JOIN challenge_storedfile file ON file.id = file_id "
        "WHERE status = 'counted'"
    )
    receipts = {(run, digest) for status, _, run, digest in answers if status == 201}
    lost = receipts ^ {(run, digest) for run, digest, _ in counted}
    most = max(Counter(team for _, _, team in counted).values())
    [(evaluations,)] = stage.home.sql("SELECT COUNT(*) FROM submissions_evaluation")
    statuses, waits = Counter(answer[0] for answer in answers), [answer[1] for answer in answers if answer[0] == 201]
    pages = Counter(status for status, _ in views)
    return all(
        [
            report(
                statuses == {201: 3 * TEAMS, 409: TEAMS // 10} and not lost and most == 3 and evaluations == 3 * TEAMS,
                f"rush: answers {dict(statuses)}; lost {len(lost)}; most runs of a team {most}; {evaluations} scores",
            ),
            report(statistics.quantiles(waits, n=20)[18] < 2, f"rush: receipts {spread(waits)}"),
            report(set(pages) == {200}, f"rush: pages {dict(pages)}; {spread([wait for _, wait in views])}"),
            report(after < 120, f"rush: all scored {after:.1f} s after it"),
        ]
    )


def leaderboard(stage, server):
    def hammer(path, until):
        count = 0
        with connect(server) as connection:
            while time.monotonic() < until:
                assert ask(connection, path)[0] == 200
                count += 1
        return count

    def rate(path, seconds=3):
        with ThreadPoolExecutor(8) as pool:
            return sum(pool.map(hammer, [path] * 8, [time.monotonic() + seconds] * 8)) / seconds

    for milestone in ("events-due", "sprint-due", "results"):
        stage.move(milestone, in_seconds(-600))
    client = server.client()
    wait_for(lambda: time.sleep(1) or client.get(RESULTS).status_code == 200, "the results", 300)
    page = client.get(RESULTS).text
    assert f"Invented team {TEAMS - 1}" in page
    wait_for(lambda: not stage.home.sql("SELECT id FROM challenge_mail WHERE work != 'done'"), "the mail")
    rate(RESULTS, 2)
    turns = [(rate("/empty/"), rate(RESULTS)) for _ in range(3)]
    empty, board = (statistics.median(each) for each in zip(*turns, strict=True))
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
    parts = set(options.parts or PARTS)
    if not parts <= set(PARTS):
        parser.error(f"The parts are {', '.join(PARTS)}.")
    parts |= {"rush"} if "leaderboard" in parts else set()
    with tempfile.TemporaryDirectory() as folder, Home(folder, DJANGO_SETTINGS_MODULE="measured") as home:
        Path(folder, "measured.py").write_text(SETTINGS)
        Path(folder, "with_empty_view.py").write_text(URLS)
        stage = Stage(home, TEAMS, NOTES, bulk_megabytes=50 * ("release" in parts))
        server = home.serve("--processes", options.processes, "--workers", options.workers)
        print(f"{'PostgreSQL' if 'DATABASE_URL' in home.env else 'SQLite'}, {os.cpu_count()} cores", flush=True)
        met = []
        for part in (release, rush, leaderboard):
            if part.__name__ in parts:
                before = usage(server)
                met.append(part(stage, server))
                seconds, *used = (now - then for now, then in zip(usage(server), before, strict=True))
                site, load, others = (each / seconds for each in used)
                print(f"       cores in use: site {site:.2f}, load {load:.2f}, database server and others {others:.2f}")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
