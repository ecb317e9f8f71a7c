"""One kind of slow work holds up no other."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from challenge.storage import PrivateDiskStorage
from sharedtask import cli
from sharedtask.http import health
from tests.processes import wait_for
from tests.sharedtask.operations.seed import API, PAGES, receipt, sha256
from tests.world import work


@pytest.mark.processes
@pytest.mark.one_database
def test_a_mail_server_that_hangs_delays_no_scoring_in_spawned_processes(stage):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mail_url = f"smtp://127.0.0.1:{silent.getsockname()[1]}"
        server = stage.home.serve(
            "--processes", 1, "--workers", 1, EMAIL_URL=mail_url, START_METHOD="spawn", STOP_SECONDS=0.5
        )
        client = server.client(stage.team())
        for _ in range(3):  # Each receipt is mailed, ahead of the next run's scoring.
            run = receipt(client, stage.run())["id"]
            wait_for(lambda run=run: stage.is_scored_once(run), "a score", 40)
        assert stage.home.sql("SELECT COUNT(*) FROM challenge_mail WHERE work = 'running'") == [(1,)]
        assert client.get("/healthz").status_code == 200
        assert server.stop() == 0
    wait_for(lambda: not server.family(), "every process to end", 10)


@pytest.mark.processes
@pytest.mark.one_database
def test_sixteen_endless_checks_of_one_team_delay_no_page_and_no_other_team(stage):
    server = stage.home.serve("--processes", 1, command="web")
    token, content = stage.team(), stage.run()
    fault = stage.home.folder / "faults" / sha256(content)
    fault.write_text("check hang")

    def check(token, content):
        return server.client(token).post(f"{API}tasks/events/check/", files={"file": ("run.zip", content)})

    with ThreadPoolExecutor(16) as senders:
        try:
            heavy = [senders.submit(check, token, content) for _ in range(16)]
            wait_for(fault.with_suffix(".pid").exists, "the first check to start")
            rival = stage.team()
            assert server.client().get(PAGES).status_code == 200
            assert check(rival, stage.run()).json()["ok"]
            assert receipt(server.client(rival), stage.run())["slot"] == 1
            assert not any(answer.done() for answer in heavy)
        finally:
            fault.unlink()
    assert [answer.result().status_code for answer in heavy] == [200] * 16


def test_health_answers_while_storage_hangs_and_asks_it_only_once(site, client, monkeypatch):
    work()
    released, probes = threading.Event(), []
    monkeypatch.setattr(health, "PROBE_SECONDS", 0.1)
    monkeypatch.setattr(PrivateDiskStorage, "probe", lambda storage: (probes.append(storage), released.wait(30)))
    for _ in range(3):
        response = client.get("/healthz")
        assert (response.status_code, response.json()) == (503, {"database": True, "storage": False, "worker": True})
    assert len(probes) <= 1
    released.set()
    wait_for(lambda: client.get("/healthz").status_code == 200, "the storage to be up")


def test_serve_on_windows_points_to_wsl(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["sharedtask", "serve"])
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli.main() == 1
    assert "Use WSL" in capsys.readouterr().err
