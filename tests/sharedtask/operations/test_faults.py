"""Real processes are killed, frozen and starved. Nothing with a receipt is lost, and nobody has to help."""

import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.processes import Home, is_running, is_scorer, wait_for
from tests.servers import private_postgres
from tests.sharedtask.operations.conftest import QUICK
from tests.sharedtask.operations.seed import API, PAGES, Stage, receipt, sha256, upload

pytestmark = pytest.mark.processes
CLUSTER_SIZE = 8  # The sentinel, two workers, one for each other lane, the monitor and the pusher.


def faulty_run(stage, how):
    """A run, and the file whose presence makes its scorer hang or die."""
    content = stage.run()
    fault = stage.home.folder / "faults" / sha256(content)
    fault.write_text(f"score {how}")
    return content, fault


def scorer_of(fault):
    pid = fault.with_suffix(".pid")
    return psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text(), "the scorer to start")))


def scores_a_new_run(stage, server):
    run = receipt(server.client(stage.team()), stage.run())["id"]
    return wait_for(lambda: stage.is_scored_once(run), "a score")


def all_end(processes):
    return wait_for(lambda: not any(map(is_running, processes)), "processes to end", 30)


def test_whatever_is_killed_comes_back(stage):
    server = stage.home.serve("--processes", 1)
    content, fault = faulty_run(stage, "hang")
    run = receipt(server.client(stage.team()), content)["id"]
    scorer = scorer_of(fault)
    scorer.parent().kill()  # A worker in mid-score.
    all_end([scorer])
    fault.unlink()
    wait_for(lambda: stage.is_scored_once(run), "the second try")
    assert stage.state(run)["attempts"] == 2

    for victim in (1, 0):  # An idle worker, then the cluster's own process.
        cluster = wait_for(lambda: len(server.cluster()) == CLUSTER_SIZE and server.cluster(), "the cluster")
        cluster[victim].kill()
        all_end(cluster)
        assert scores_a_new_run(stage, server)

    [web] = server.web_processes()
    web.kill()
    all_end([web])
    assert scores_a_new_run(stage, server)
    wait_for(
        lambda: sum(not is_scorer(process) for process in server.family()) == CLUSTER_SIZE + 3,
        "no process too many",
        10,
    )


@pytest.mark.one_database
def test_whatever_hangs_is_replaced(stage):
    server = stage.home.serve("--processes", 1, HANG_SECONDS=3)
    cluster = wait_for(lambda: len(server.cluster()) == CLUSTER_SIZE and server.cluster(), "the cluster")
    [web] = server.web_processes()
    for process in (web, cluster[-1]):  # Without its pusher the cluster looks alive, and does nothing.
        process.suspend()
    all_end([web, *cluster])
    assert scores_a_new_run(stage, server)


@pytest.mark.one_database
def test_a_run_that_hangs_or_kills_its_scorer_fails_after_three_tries_and_blocks_nothing(stage):
    server = stage.home.serve(SCORER_SECONDS=3, JOB_LEASE_SECONDS=1.5)
    client = server.client(stage.team())
    hanging, dying = (receipt(client, faulty_run(stage, how)[0])["id"] for how in ("hang", "die"))
    assert scores_a_new_run(stage, server)
    assert stage.state(hanging)["work"] != "failed"
    stage.home.adduser("tries@example.org", "--admin")
    organizer = server.client(cookies=stage.session("tries@example.org"), follow_redirects=True)
    for run, cause in ((dying, "ended with status -9"), (hanging, "took more than 3 seconds")):
        wait_for(lambda run=run: stage.state(run)["work"] == "failed", "the last try")
        assert stage.state(run) == {"work": "failed", "attempts": 3, "current": False, "evaluations": 0}
        assert cause in organizer.get(f"/admin{PAGES}runs/{run}/").text


@pytest.mark.both_databases
def test_killing_the_server_during_uploads_loses_no_receipt_and_leaves_no_orphan(stage):
    server, receipts = stage.home.serve(), {}
    work = [(token, stage.run()) for token in [stage.team() for _ in range(4)] for _ in range(3)]

    def send(token, content):
        with suppress(httpx.TransportError):
            receipts[content] = receipt(server.client(token), content)
            if len(receipts) >= 3:
                server.process.kill()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, *zip(*work, strict=True)))
    assert 3 <= len(receipts) < len(work)
    wait_for(lambda: not server.family(), "the orphans to end", 10)

    server = stage.home.serve(port=server.port)
    for first in receipts.values():
        wait_for(lambda first=first: stage.is_scored_once(first["id"]), "a score")
    for token, content in work:  # Those without a receipt send again, and every team has its three slots.
        client = server.client(token)
        again = receipt(client, content)
        assert again["id"] == receipts.get(content, again)["id"]
        assert client.get(f"{API}tasks/events/runs/{again['id']}/file/").content == content
    assert server.stop(signal.SIGTERM) == 0


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux, to limit a running process's files")
@pytest.mark.one_database
def test_a_disk_without_room_gives_a_clear_error_and_takes_no_slot(stage):
    server = stage.home.serve("--processes", 1, command="web", WEB_THREADS=1)
    client, content, [web] = server.client(stage.team()), stage.run(), server.web_processes()

    def stored():
        return set(stage.home.path.glob("files/*/*")), stage.home.sql("SELECT COUNT(*) FROM submissions_run")

    before = stored()
    client.get(API)  # SQLite has opened its files, so that it is the upload that finds no room.
    web.rlimit(resource.RLIMIT_FSIZE, (len(content) // 2, resource.RLIM_INFINITY))
    for body in (content, bytes(2 << 20)):  # One fails in storage, and one already in the temporary folder.
        refused = upload(client, body)
        assert (refused.status_code, refused.json()["code"]) == (503, "disk_full")
    assert "The site&#x27;s disk is full" in client.post(f"{PAGES}tasks/events/", content=bytes(2 << 20)).text
    assert stored() == before
    web.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert receipt(client, content)["slot"] == 1


@pytest.mark.one_database
def test_a_database_restart_gives_a_clear_error_and_then_all_goes_on(tmp_path):
    with private_postgres() as postgres, Home(tmp_path, DATABASE_URL=postgres.url, **QUICK) as home:
        stage = Stage(home)
        server = home.serve()
        client, content = server.client(stage.team()), stage.run()
        first = receipt(client, stage.run())
        with postgres.paused():
            health = client.get("/healthz", timeout=10)
        assert (health.status_code, health.json()["database"], health.json()["storage"]) == (503, False, True)
        postgres.crash()
        refused = upload(client, content)
        assert (refused.status_code, refused.json()["code"]) == (503, "database_unavailable")
        page = server.client(cookies={"sessionid": "a" * 32}).get(PAGES)
        assert (page.status_code, "database is not answering" in page.text) == (503, True)
        assert client.get("/healthz").json() == {"database": False, "storage": True, "worker": False}
        postgres.start()
        second = receipt(client, content)
        assert (first["slot"], second["slot"]) == (1, 2)
        wait_for(lambda: stage.is_scored_once(first["id"]) and stage.is_scored_once(second["id"]), "both scores")
        assert client.get("/healthz").status_code == 200
