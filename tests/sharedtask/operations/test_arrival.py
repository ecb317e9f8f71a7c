"""An upload is safe once its last byte is in, whatever the database, the page threads and other senders do."""

import fcntl
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime

import pytest
from playwright.sync_api import expect

from sharedtask.client.cli import main
from tests.browser import choose_run
from tests.processes import wait_for
from tests.sharedtask.operations.seed import API, PAGES, in_seconds, receipt, sha256, upload

pytestmark = pytest.mark.processes
AT_ONCE = {"Prefer": "respond-async"}
TASK_PAGE = f"{PAGES}tasks/events/"


def start(stage, **settings):
    return stage.home.serve("--processes", 1, command="web", WEB_THREADS=1, HANG_SECONDS=300, **settings)


@contextmanager
def database_hanging(home):
    """Nothing can be written: neither a run, nor the count of requests that every call of the API makes."""
    with home.connect() as holder:
        if "DATABASE_URL" in home.env:
            holder.execute("BEGIN; LOCK TABLE sharedtask_cache, submissions_run, challenge_apitoken")
        else:
            holder.execute("BEGIN IMMEDIATE")
        yield


def freeze_settler(home, server):
    """Stop it at a moment when it holds no lock that the test will need."""
    settler = server.settler()
    with (home.path / "inbox/senders.json.lock").open() as roster_lock:
        fcntl.flock(roster_lock, fcntl.LOCK_EX)
        with database_hanging(home):
            settler.suspend()
            wait_for(lambda: settler.status() == "stopped", "the settler to stop")


def ticket(client, content, task="events"):
    response = client.post(f"{API}tasks/{task}/runs/", files={"file": ("run.zip", content)}, headers=AT_ONCE)
    assert (response.status_code, response.headers["Preference-Applied"]) == (202, "respond-async")
    assert (response.json()["sha256"], response.json()["url"]) == (sha256(content), response.headers["Location"])
    return response.json()


def outcome(client, url):
    wait_for(lambda: client.get(url).status_code != 202, "the upload to be settled")
    return client.get(url)


def in_inbox(home):
    return b"".join(path.read_bytes() for path in home.path.glob("inbox/waiting/*"))


def signed_in(stage, server):
    """A browser of an unused team that has opened the task's page, and the CSRF token of the form there."""
    browser = server.client(cookies=stage.session(f"lead-{stage.tokens.index(stage.team())}@example.org"))
    form_token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(TASK_PAGE).text)[1]
    return browser, form_token


def post_form(browser, form_token, content, **fields):
    return browser.post(
        TASK_PAGE, data={"csrfmiddlewaretoken": form_token, **fields}, files={"file": ("a.zip", content)}
    )


@pytest.mark.both_databases
def test_uploads_outlast_a_hanging_database_and_a_kill_and_count_in_their_order(stage):
    home, token, runs = stage.home, stage.team(), [stage.run() for _ in range(4)]
    server = start(stage)
    client = server.client(token)
    with ThreadPoolExecutor() as pool, database_hanging(home):
        page = pool.submit(server.client().get, API)  # The only page thread is stuck.
        tickets = [ticket(client, content, "sprint") for content in runs]
        waiting = pool.submit(upload, server.client(stage.team()), runs[0], "sprint")
        wait_for(lambda: in_inbox(home).count(runs[0]) == 2, "the upload whose sender waits")
        assert client.get(tickets[0]["url"]).json() == tickets[0]
        assert not page.done()
        assert not waiting.done()
        assert token.encode() not in in_inbox(home)
        server.process.kill()
        wait_for(lambda: not server.family(), "every process to end")
    stage.move("sprint-due", in_seconds(0))

    client = start(stage).client(token)
    answers = [outcome(client, each["url"]) for each in tickets]
    assert [answer.status_code for answer in answers] == [201, 201, 201, 409]
    for slot, (answer, given) in enumerate(zip(answers[:3], tickets, strict=False), start=1):
        assert (answer.json()["slot"], answer.json()["received_at"]) == (slot, given["received_at"])
    counted = (
        "SELECT COUNT(*) FROM submissions_run JOIN challenge_storedfile file ON file.id = file_id "
        f"WHERE status = 'counted' AND sha256 = '{sha256(runs[0])}'"
    )
    wait_for(lambda: home.sql(counted) == [(2,)], "the run whose sender got no answer")
    assert upload(client, stage.run(), "sprint").json()["code"] == "late"
    stage.move("sprint-due", in_seconds(3600))


@pytest.mark.one_database
def test_a_form_is_kept_without_its_secrets_and_judged_in_full_later(stage):
    home, content = stage.home, stage.run()
    server = start(stage)
    browser, form_token = signed_in(stage, server)
    large_junk = bytes(1 << 20)  # Its body is in a file, where a small one is in memory.
    assert "passes the check" in post_form(browser, form_token, content, check="1").text
    with database_hanging(home):
        good = post_form(browser, form_token, content)
        junk = post_form(browser, form_token, large_junk, name="My second")
        forged = post_form(browser, "x" * 64, stage.run())
        assert [each.status_code for each in (good, junk, forged)] == [303, 303, 303]
        assert sha256(content) in browser.get(good.headers["Location"]).text
        for secret in (form_token, *browser.cookies.values()):
            assert secret.encode() not in in_inbox(home)
    assert "Your run counts" in browser.get(outcome(browser, good.headers["Location"]).headers["Location"]).text
    failed = outcome(browser, junk.headers["Location"]).text
    assert "has errors and does not count" in failed
    assert 'value="My second"' in failed
    assert "did not accept the request (403)" in outcome(browser, forged.headers["Location"]).text

    freeze_settler(home, server)
    last, too_late, revoked = stage.run(), stage.run(), stage.team()
    post_form(browser, form_token, last)
    browser.post("/accounts/logout/", data={"csrfmiddlewaretoken": form_token})
    post_form(browser, form_token, too_late)
    ticket(server.client(revoked), too_late)
    home.sql(f"UPDATE challenge_apitoken SET revoked_at = created_at WHERE digest = '{sha256(revoked.encode())}'")
    server.settler().resume()
    wait_for(lambda: not in_inbox(home), "the inbox to be empty")
    stored = home.sql("SELECT sha256 FROM challenge_storedfile")
    assert (sha256(last),) in stored, "it was sent before signing out"
    assert (sha256(too_late),) not in stored


@pytest.mark.one_database
def test_neither_strangers_nor_slow_connections_nor_one_team_keep_a_sender_out(stage):
    home = stage.home
    limits = {"MAX_UPLOAD_BYTES": 1 << 20, "MAX_WAITING_BYTES": 2 << 20}
    server = start(stage, MAX_CONNECTIONS=50, **limits)
    freeze_settler(home, server)
    assert upload(server.client("made-up"), stage.run()).status_code == 401
    assert not in_inbox(home)

    with ExitStack() as connections:
        for number in range(200):
            slow = connections.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            slow.sendall(f"POST {TASK_PAGE} HTTP/1.1\r\nContent-Length: 999999\r\n\r\n{number}".encode())
        ticket(server.client(stage.team()), stage.run())

    flooder = server.client(stage.team())
    for _ in range(2):
        ticket(flooder, bytes(900_000))
    assert upload(flooder, bytes(900_000)).status_code == 429
    ticket(server.client(stage.team()), stage.run())
    server.settler().resume()
    home.adduser("turned-away@example.org", "--admin")
    organizer = server.client(cookies=stage.session("turned-away@example.org"))
    wait_for(lambda: "The team was sending too much at once" in organizer.get(f"/admin{PAGES}").text, "the notice")
    extension = re.findall(r'href="([^"]+)">Extend Invented team', organizer.get(f"/admin{PAGES}").text)[-1]
    assert organizer.get(extension.replace("&amp;", "&")).text.count(" selected") == 2

    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        paths = ["/", "/static/sharedtask/site.css", "/no-such-page/", f"{API}tasks/"]
        for path in paths:
            connection.sendall(f"HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        connection.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        *responses, after_the_last = connection.makefile("rb").read().split(b"\r\n\r\n")
    assert [response[:9] for response in responses] == [b"HTTP/1.1 "] * 5
    assert after_the_last == b""

    assert server.stop() == 0
    assert home.sql("SELECT COUNT(*) FROM submissions_inbox") == [(0,)], "a clean stop holds no results back"


@pytest.mark.one_database
def test_the_form_and_the_command_show_the_ticket_and_then_the_result(stage, page, tmp_path, capsys, monkeypatch):
    server, content = start(stage), stage.run()
    browser, _ = signed_in(stage, server)
    page.context.add_cookies([{"name": "sessionid", "value": browser.cookies["sessionid"], "url": server.url}])
    page.goto(server.url + TASK_PAGE)
    choose_run(page, b"junk", "junk.zip")
    page.get_by_role("button", name="Submit this run").click()
    expect(page.locator("[data-sent]")).to_contain_text("junk.zip has errors", timeout=30_000)
    with database_hanging(stage.home):
        choose_run(page, content)
        page.get_by_role("button", name="Submit this run").click()
        expect(page.locator("[data-sent]")).to_contain_text(sha256(content))
        expect(page.get_by_role("button", name="Submit this run")).to_be_enabled()
    page.get_by_role("heading", name="Your run counts").wait_for()

    token = stage.team()
    monkeypatch.setenv("SHAREDTASK_TOKEN", token)
    monkeypatch.setenv("NO_PROXY", "*")
    (tmp_path / "run.zip").write_bytes(content)
    assert main(["submit", "--server", server.url, "rush", "events", str(tmp_path / "run.zip")]) == 0
    said = capsys.readouterr().out
    acknowledged_at = re.match(rf"The site has the file, received (\S+), with SHA-256 {sha256(content)}", said)[1]
    assert "The run is counted, in slot 1." in said
    first = receipt(server.client(token), content)
    assert datetime.fromisoformat(first["received_at"]) == datetime.fromisoformat(acknowledged_at)
