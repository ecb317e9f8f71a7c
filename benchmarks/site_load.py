"""Plays a deadline day against a real `sharedtask serve` on loopback, with the load coming from this process.

Usage: python benchmarks/site_load.py [release] [rush] [leaderboard] [--teams 100] [more: see --help]

With DATABASE_URL it makes, and later drops, a database on that PostgreSQL server; without, it uses SQLite.
The leaderboard shows the rush's runs, so it plays the rush first. Exits with 1 if a target is missed.
"""

import argparse
import hashlib
import http.client
import json
import os
import resource
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import live_leaderboard
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from sharedtask.client.submit import pause_before_asking
from tests.processes import Home, wait_for
from tests.sharedtask.operations.seed import API, PAGES, Stage, in_seconds, sha256

SCENARIOS = ["release", "rush", "leaderboard"]
DIFFERENT_RUNS = 20
LAST_MOMENT = 1  # The last upload starts this many seconds before the deadline.
READING_SECONDS = 5  # The mean time that a viewer spends on a page.
MB = 1024 * 1024
RESULTS = f"{PAGES}tasks/events/results/"
# A form with one file. It is put together here, since this process shares the cores with the site.
FORM_TYPE = "multipart/form-data; boundary=an-invented-boundary"
FORM_START = b'--an-invented-boundary\r\nContent-Disposition: form-data; name="file"; filename="run.zip"\r\n\r\n'
FORM_END = b"\r\n--an-invented-boundary--\r\n"
# The site itself, plus one view that does nothing.
SETTINGS = 'from sharedtask.settings import *\nROOT_URLCONF = "with_empty_view"\n'
URLS = """
from django.http import HttpResponse
from sharedtask.urls import *
urlpatterns = [path("empty/", lambda request: HttpResponse()), *urlpatterns]
"""


class Upload(NamedTuple):
    """What came of one upload in the rush."""

    acknowledged: bool
    seconds: float  # Until the first answer.
    status: int  # Of the last answer.
    run_id: int | None
    sha256: str
    times_asked: int  # After its outcome.


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120))


def http_request(connection, path, headers=None, body=None):
    """Send a GET, or a POST if there is a body. Return the response and its body."""
    connection.request("POST" if body else "GET", path, body, headers or {})
    response = connection.getresponse()
    return response, response.read()


def percentile(seconds, percent):
    return statistics.quantiles(seconds, n=100, method="inclusive")[percent - 1]


def describe_times(seconds):
    median = percentile(seconds, 50)
    return f"median {median:.2f} s, 95th percentile {percentile(seconds, 95):.2f} s, slowest {max(seconds):.2f} s"


def report(met, text):
    """Print a result, marked by whether it met its target, and return `met`."""
    print(f"{'ok    ' if met else 'MISSED'} {text}", flush=True)
    return met


def cpu_of(processes):
    seconds = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # User and system, its own and its finished children's.
    return seconds


def cpu_by_part(server):
    """The processor seconds that each part of the site has used so far."""
    settler = server.settler()
    settling = sum(settler.cpu_times()[:2])
    parts = {
        "web processes": cpu_of(server.web_processes()),
        "settler": settling,
        "checkers": cpu_of([settler, *settler.children()]) - settling,
    }
    return parts | {"workers and scorers": cpu_of(server.family()) - sum(parts.values())}


def cpu_seconds(server):
    """The clock, and the processor seconds of the site, of this process and of everything else."""
    site = cpu_of(server.family())
    load = sum(os.times()[:4])
    machine = psutil.cpu_times()
    others = machine.user + machine.nice + machine.system - site - load
    return {"clock": time.monotonic(), "site": site, "load": load, "others": others}


def print_cores_in_use(before, after):
    seconds = after["clock"] - before["clock"]
    site, load, others = ((after[name] - before[name]) / seconds for name in ("site", "load", "others"))
    print(f"       cores in use: site {site:.2f}, load {load:.2f}, database server and others {others:.2f}")


def release(stage, server, options):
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
    start = threading.Barrier(options.teams)
    before = peak = memory()
    began = time.monotonic()
    with ThreadPoolExecutor(options.teams) as pool:
        downloads = [pool.submit(fetch, token) for token in stage.tokens]
        while not all(download.done() for download in downloads):
            peak = max(peak, memory())
            time.sleep(0.05)
    seconds = time.monotonic() - began
    zips = stage.home.sql("SELECT sha256, size FROM challenge_storedfile WHERE name = 'rush-bulk.zip'")
    zip_sha256, zip_bytes = zips[0]
    whole = sum(download.result() == (200, zip_sha256) for download in downloads)
    return report(
        whole == options.teams and len(zips) == 1 and peak - before < zip_bytes / MB,
        f"release: {whole} whole downloads of {zip_bytes / MB:.0f} MB in {seconds:.1f} s; zips built: {len(zips)}; "
        f"web processes' memory {before:.0f} MB before, {peak:.0f} MB at its peak",
    )


def distinct_run(zip_bytes, number):
    """The zip with a comment of its own. Thousands of different runs would not fit this process's memory."""
    comment = f"{number:08d}".encode()
    return zip_bytes[:-2] + len(comment).to_bytes(2, "little") + comment


def rush(stage, server, options):
    """Play the rush. On a live task, the leaderboard must also keep up with the scoring for as long as that lasts."""
    if not options.live:
        return play_rush(stage, server, options)
    live_leaderboard.make_live(stage.home)
    with live_leaderboard.reading_lags(stage.home) as lags:
        rush_met = play_rush(stage, server, options)
        if options.await_scores:
            live_leaderboard.await_every_score_shown(stage.home)
    lag_met = max(lags) <= live_leaderboard.TARGET_SECONDS
    report(lag_met, f"rush: the leaderboard's lag in {live_leaderboard.describe_lags(lags)}")
    return rush_met and lag_met


def play_rush(stage, server, options):
    """Every team uploads three runs just before the deadline, and every tenth tries a fourth, while viewers browse.

    Each upload starts at its own random moment, however slow the earlier ones were. Its sender then asks for the
    outcome as often as `sharedtask submit` does.
    """
    random = Random(0)
    rush_over = threading.Event()
    given_up = threading.Event()
    runs = [stage.run() for _ in range(DIFFERENT_RUNS)]
    senders = stage.tokens * 3 + stage.tokens[::10]
    plan = sorted((random.uniform(0, options.seconds - LAST_MOMENT), token) for token in senders)
    sessions = stage.sessions([f"lead-{number % options.teams}@example.org" for number in range(options.viewers)])
    views = []
    answer_times = []

    def send(number, at, token):
        content = distinct_run(runs[number % DIFFERENT_RUNS], number)
        digest = sha256(content)
        signed_in = {"Authorization": f"Token {token}"}
        headers = signed_in | {"Content-Type": FORM_TYPE, "Prefer": "respond-async"}
        with connect(server) as connection:
            response, body = http_request(
                connection, f"{API}tasks/events/runs/", headers, FORM_START + content + FORM_END
            )
            del content
            seconds = time.monotonic() - began - at
            answer_times.append(seconds)
            was_acknowledged = response.status == 202 and json.loads(body)["sha256"] == digest
            times_asked = 0
            while response.status == 202:
                if given_up.wait(pause_before_asking(times_asked, response.getheader("Retry-After", ""))):
                    break
                response, body = http_request(connection, json.loads(body)["url"], signed_in)
                times_asked += 1
        return Upload(was_acknowledged, seconds, response.status, json.loads(body).get("id"), digest, times_asked)

    def browse(session):
        own_random = Random(session)
        with connect(server) as connection:
            while not rush_over.wait(own_random.uniform(0, 2 * READING_SECONDS)):
                asked = time.monotonic()
                path = own_random.choice([PAGES, f"{PAGES}tasks/events/", f"{PAGES}team/"])
                response, _ = http_request(connection, path, {"Cookie": f"sessionid={session}"})
                views.append((response.status, time.monotonic() - asked))

    cpu_before = cpu_by_part(server)
    began = time.monotonic() + 1
    stage.move("events-due", in_seconds(1 + options.seconds))
    with ThreadPoolExecutor(len(plan) + options.viewers) as pool, ExitStack() as on_leaving:
        on_leaving.callback(given_up.set)  # Or an interrupted benchmark would wait for every outcome.
        viewers = [pool.submit(browse, session) for session in sessions]
        sending = []
        try:
            for number, (at, token) in enumerate(plan):
                time.sleep(max(0, began + at - time.monotonic()))
                sending.append(pool.submit(send, number, at, token))
            time.sleep(max(0, began + options.seconds - time.monotonic()))
        finally:
            rush_over.set()
        # Settling takes minutes, so this much is said early.
        wait_for(lambda: len(answer_times) == len(plan), "every first answer", 150)
        print(f"       first answers: {describe_times(answer_times)}", flush=True)
        uploads = [future.result() for future in sending]
        for viewer in viewers:
            viewer.result()
    deadline = began + options.seconds
    print(f"       every sender had its outcome {time.monotonic() - deadline:.0f} s after the deadline", flush=True)
    print(f"       a sender asked {statistics.fmean(upload.times_asked for upload in uploads):.1f} times on average")
    if options.await_scores:
        await_scores(stage)
        print(f"       all were scored {time.monotonic() - deadline:.0f} s after the deadline")
    for part, seconds in cpu_by_part(server).items():
        print(f"       {part}: {1000 * (seconds - cpu_before[part]) / len(uploads):.0f} ms of CPU for each upload")
    return report_rush(stage, uploads, views, options.await_scores)


def await_scores(stage):
    unscored = "SELECT id FROM submissions_run WHERE status = 'counted' AND evaluation_id IS NULL LIMIT 1"

    def all_scored():
        time.sleep(0.5)  # Asking more often would itself be load.
        return not stage.home.sql(unscored)

    wait_for(all_scored, "all scores", 1800)


def report_rush(stage, uploads, views, scores_awaited):
    """Compare the receipts with the database, print the rush's figures, and return whether all targets were met."""
    teams = len(stage.tokens)
    counted = stage.home.sql(
        "SELECT run.id, sha256, team_id FROM submissions_run run JOIN challenge_storedfile file ON file.id = file_id "
        "WHERE status = 'counted'"
    )
    receipts = {(upload.run_id, upload.sha256) for upload in uploads if upload.status == 201}
    stored = {(run_id, digest) for run_id, digest, _ in counted}
    lost = receipts.symmetric_difference(stored)
    most = max(Counter(team for _, _, team in counted).values())
    [(late,)] = stage.home.sql("SELECT COUNT(*) FROM submissions_run WHERE status = 'late'")
    [(evaluations,)] = stage.home.sql("SELECT COUNT(*) FROM submissions_evaluation")
    statuses = Counter(upload.status for upload in uploads)
    acknowledged = sum(upload.acknowledged for upload in uploads)
    times = [upload.seconds for upload in uploads]
    target = 2 if teams <= 300 else 5
    page_statuses = Counter(status for status, _ in views)
    page_times = [seconds for _, seconds in views]

    slots_held = statuses == {201: 3 * teams, 409: len(uploads) - 3 * teams} and most == 3
    scored_once = evaluations == 3 * teams or not scores_awaited
    met = [
        report(
            slots_held and not lost and not late and scored_once,
            f"rush: outcomes {dict(statuses)}; late {late}; lost {len(lost)}; most runs of a team {most}; "
            f"{evaluations} scores",
        ),
        report(
            acknowledged == len(uploads) and percentile(times, 95) <= target,
            f"rush: {acknowledged} acknowledgements, {describe_times(times)}; target {target} s at the 95th",
        ),
        report(set(page_statuses) == {200}, f"rush: pages {dict(page_statuses)}; {describe_times(page_times)}"),
    ]
    return all(met)


def leaderboard(stage, server, options):
    """Publish the results. Their page must be served at least half as fast as a view that does nothing."""

    def request_until(path, until):
        count = 0
        with connect(server) as connection:
            while time.monotonic() < until:
                assert http_request(connection, path)[0].status == 200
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
    assert f"Invented team {options.teams - 1}" in page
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
    parser.add_argument("--teams", type=int, default=100)
    parser.add_argument("--viewers", type=int, default=50)
    parser.add_argument("--notes", type=int, default=373, help="in each run")
    parser.add_argument("--seconds", type=int, default=60, help="the length of the rush")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument(
        "--await-scores", action=argparse.BooleanOptionalAction, default=True, help="after the last receipt"
    )
    parser.add_argument("--live", action="store_true", help="show scores at once, and read the leaderboard's lag")
    options = parser.parse_args()
    chosen = set(options.parts or SCENARIOS)
    if not chosen <= set(SCENARIOS):
        parser.error(f"The parts are {', '.join(SCENARIOS)}.")
    if "leaderboard" in chosen:
        chosen.add("rush")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the site is stopped too.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))  # Each sender has a connection.
    with tempfile.TemporaryDirectory() as folder, Home(folder, DJANGO_SETTINGS_MODULE="measured") as home:
        Path(folder, "measured.py").write_text(SETTINGS)
        Path(folder, "with_empty_view.py").write_text(URLS)
        stage = Stage(home, options.teams, options.notes, bulk_megabytes=50 if "release" in chosen else 0)
        server = home.serve("--processes", options.processes, "--workers", options.workers)
        print(f"{'PostgreSQL' if 'DATABASE_URL' in home.env else 'SQLite'}, {os.cpu_count()} cores", flush=True)
        met = []
        for scenario in (release, rush, leaderboard):
            if scenario.__name__ in chosen:
                before = cpu_seconds(server)
                met.append(scenario(stage, server, options))
                print_cores_in_use(before, cpu_seconds(server))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
