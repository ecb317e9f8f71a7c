import os
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.processes import Home, wait_for
from tests.sharedtask.operations.seed import API, in_seconds, receipt, upload

pytestmark = pytest.mark.processes


def start_upload(server, token, content, task):
    """A connection on which all of an upload has been sent but its last byte, and that byte."""
    request = httpx.Request("POST", server.url, files={"file": ("run.zip", content)})
    body = request.read()
    head = (
        f"POST {API}tasks/{task}/runs/ HTTP/1.1\r\nHost: localhost\r\nAuthorization: Token {token}\r\n"
        f"Content-Type: {request.headers['Content-Type']}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(head.encode() + body[:-1])
    return connection, body[-1:]


def answer(connection):
    with connection, connection.makefile("rb") as reply:
        return reply.read().decode()


@pytest.mark.both_databases
def test_commands_that_start_together_migrate_once(tmp_path):
    with Home(tmp_path) as home, ThreadPoolExecutor() as pool:
        tokens = list(pool.map(home.adduser, [f"user-{number}@example.org" for number in range(3)]))
        assert len(set(tokens)) == 3
        assert home.sql("SELECT COUNT(*) FROM challenge_user") == [(3,)]


@pytest.mark.parametrize(
    ("setting", "value"),
    [("WORKERS", "two"), ("SITE_URL", "example.org"), ("DATABASE_URL", "mysql://x"), ("EMAIL_URL", "mail.example.org")],
)
@pytest.mark.one_database
def test_a_bad_setting_is_named_in_one_line(tmp_path, setting, value):
    with Home(tmp_path, DATABASE_URL="") as home:
        done = home.run("serve", "--port", 0, check=False, **{setting: value})
    assert done.returncode == 1
    assert re.fullmatch(f"sharedtask: {setting} must .*\n", done.stderr)


@pytest.mark.one_database
def test_ctrl_c_lets_an_upload_finish_and_leaves_nothing_running(stage):
    server = stage.home.serve()
    wait_for(lambda: server.client().get("/healthz").status_code == 200, "health")
    taken = stage.home.run("serve", "--port", server.port, check=False)
    assert taken.returncode == 1
    assert f"Port {server.port} on 127.0.0.1 is already in use" in taken.stderr

    connection, last_byte = start_upload(server, stage.team(), stage.run(), "events")
    server.client().get("/healthz")
    os.killpg(server.pid, signal.SIGINT)
    time.sleep(0.5)
    connection.sendall(last_byte)
    assert answer(connection).startswith("HTTP/1.1 201")
    assert server.process.wait(30) == 0
    wait_for(lambda: not server.family(), "every process to end", 5)
    assert "Traceback" not in server.log


@pytest.mark.one_database
def test_the_last_byte_decides_although_every_thread_is_busy(stage):
    home, first, second = stage.home, stage.run(), stage.run()
    server = home.serve("--processes", 1, command="web", WEB_THREADS=1)
    server.client().get(API)
    with home.connect() as holder, ThreadPoolExecutor() as pool:
        in_time, its_last_byte = start_upload(server, stage.team(), first, "sprint")
        too_late, late_byte = start_upload(server, stage.team(), second, "sprint")
        deadline = in_seconds(2)
        stage.move("sprint-due", deadline)
        # The only thread waits for this lock, to count its request against the API's allowance.
        holder.execute("BEGIN; LOCK TABLE sharedtask_cache" if "DATABASE_URL" in home.env else "BEGIN IMMEDIATE")
        blocked = pool.submit(server.client().get, API)
        time.sleep(0.5)
        in_time.sendall(its_last_byte)
        wait_for(lambda: in_seconds(-0.2) > deadline, "the deadline")
        too_late.sendall(late_byte)
        assert not blocked.done()
        holder.execute("ROLLBACK")
    assert re.match(r'HTTP/1.1 201.*"status":"counted"', answer(in_time), re.DOTALL)
    assert re.match(r'HTTP/1.1 403.*"code":"late"', answer(too_late), re.DOTALL)


@pytest.mark.one_database
def test_only_the_admin_takes_large_bodies_and_others_are_told_why(stage):
    stage.home.adduser("limits@example.org", "--admin")
    limits = {"MAX_UPLOAD_BYTES": 1 << 20, "MAX_EVIDENCE_BYTES": 1 << 20, "MAX_DATASET_BYTES": 8 << 20}
    server = stage.home.serve(command="web", **limits)
    large, client = bytes(4 << 20), server.client(stage.team())
    refused = upload(client, large)
    assert (refused.status_code, refused.json()["code"]) == (413, "too_large")
    assert "larger than 1 MB" in refused.json()["detail"]
    assert client.post(f"{API}tasks/events/runs/", content=iter([large])).status_code == 413
    assert receipt(client, stage.run())["slot"] == 1

    page = server.client(cookies={"large_uploads": "1"}).post("/admin/", content=large)
    assert (page.status_code, "<h1>The upload is larger than 1 MB</h1>" in page.text) == (413, True)
    organizer = server.client(cookies=stage.session("limits@example.org"))
    assert organizer.get("/admin/").status_code == 200
    assert organizer.post("/admin/", content=large).status_code == 403  # As far as the CSRF check.
    assert "larger than 8 MB" in organizer.post("/admin/", content=large * 3).text
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"POST /api/v1/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n")
        assert '"code": "too_large"' in answer(connection)


def test_failed_sign_ins_are_counted_across_processes(stage):
    servers = [stage.home.serve("--processes", 1, command="web") for _ in range(2)]

    def guess(server):
        client = server.client()
        token = client.get("/accounts/login/").cookies["csrftoken"]
        form = {"login": "lead-0@example.org", "password": "wrong", "csrfmiddlewaretoken": token}
        return "Too many failed" in client.post("/accounts/login/", data=form, headers={"Host": "localhost"}).text

    assert [guess(servers[number % 2]) for number in range(6)] == [False] * 5 + [True]
