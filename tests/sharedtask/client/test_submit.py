import io
import json
import os
import random
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from django.utils import timezone

from challenge.services.resources import post_resource
from scoring import Limits
from submissions.models import Run
from tests.world import lead_of


@pytest.fixture
def submit(command, relay, team):
    return lambda *arguments: command("submit", "--server", relay.url, "i2b2-2010", "concepts", *arguments)


def folder_of(content, name="output"):
    zipfile.ZipFile(io.BytesIO(content)).extractall(name)
    return Path(name)


def test_from_a_check_to_a_receipt_and_a_late_run(i2b2, team, submit, monkeypatch, settings):
    i2b2.reload(("[tracks]", '[questions.method]\nchoices = ["rules", "learned"]\nmultiple = true\n[tracks]'))
    lexicon = post_resource(lead_of(team), i2b2.challenge, "Lexicon", "An invented citation", timezone.now())
    folder = folder_of(i2b2.run_bytes("concepts"))
    status, said = submit(folder, "--check")
    assert (status, Run.objects.count()) == (0, 0) and "Nothing was submitted" in said
    status, said = submit(folder_of(i2b2.faulty_bytes("concepts"), "faulty"))
    problem = next(each for each in Run.objects.get().problems if each["line"])
    assert status == 1 and f"{problem['file']}:{problem['line']}: {problem['message']}" in said
    assert submit(folder, "--resource", "Tagger") == (
        1,
        f"error: No resource is named “Tagger”. Give an id. The list has: Lexicon ({lexicon.pk}).\n",
    )

    flags = ["--name", "CRF", "--description", "A tagger", "--resource", "lexicon"]
    status, said = submit(folder, *flags, "--answer", "method=rules", "--answer", "method=learned")
    run = Run.objects.with_receipt().get()
    assert status == 0 and "counted, in slot 1" in said and run.file.sha256 in said and run.get_absolute_url() in said
    assert (run.name, run.description, run.answers) == ("CRF", "A tagger", {"method": ["rules", "learned"]})
    assert list(run.resources.all()) == [lexicon]
    assert "Sending" not in said

    # The same files at another time, with other modes and beside a hidden file, are the same run.
    copy = folder_of(i2b2.run_bytes("concepts"), "copy")
    for path in copy.rglob("*.con"):
        os.utime(path, (1e9, 1e9))
        path.chmod(0o700)
    (copy / ".env").write_text("INVENTED=secret")
    with monkeypatch.context() as terminal:
        terminal.setenv("TTY_COMPATIBLE", "1")
        terminal.setenv("TERM", "xterm")
        status, said = submit(copy)
    assert status == 0 and "first receipt" in said and run.file.sha256 in said and "Sending copy.zip" in said

    settings.LIMITS = Limits(upload_bytes=1 << 20)
    Path("large.zip").write_bytes(random.Random(0).randbytes(2 << 20))
    assert submit("large.zip")[1].startswith("error: The run has 2 MB, and the site takes 1 MB.")

    i2b2.go("concepts-due")
    Path("late.zip").write_bytes(content := i2b2.run_bytes("concepts", seed=1))
    status, said = submit("late.zip", "--json")
    assert (status, json.loads(said)["code"]) == (1, "late")
    with Run.objects.get(status="late").file.open() as stored:
        assert stored.read() == content


def test_a_broken_connection_is_tried_again_and_makes_one_run(i2b2, submit, relay):
    folder = folder_of(i2b2.run_bytes("concepts"))
    relay.faults = [{"up": 100}, {"up": 100}]
    status, said = submit(folder, "--retries", "1")
    assert (status, Run.objects.count()) == (1, 0) and "safe to run the same command again" in said

    # Cut in the middle of the file, then a proxy's error, then cut after the site has taken the run.
    relay.faults = [{"up": 1500}, {"reply": b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n"}, {"down": 0}]
    status, said = submit(folder)
    assert (status, said.count("Trying again")) == (0, 3) and "first receipt" in said
    assert list(Run.objects.values_list("status", "slot")) == [("counted", 1)]

    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        target = f"http://127.0.0.1:{elsewhere.getsockname()[1]}/"
        relay.faults = [{"reply": f"HTTP/1.1 307 Moved\r\nLocation: {target}\r\nContent-Length: 0\r\n\r\n".encode()}]
        status, said = submit(folder)
        assert status == 1 and f"redirects to {target}" in said
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()

    relay.faults = [{"reply": b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n<p>Welcome</p>"}]
    status, said = submit(folder)
    assert status == 1 and "does not answer like a sharedtask site" in said


def test_a_mistake_in_the_command_is_status_2(command, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"http://127.0.0.1:{closed.getsockname()[1]}"
        Path("empty").mkdir()
        Path("run.zip").touch()
        for token, address, path, expected, words in [
            ("", server, "run.zip", 2, "SHAREDTASK_TOKEN is not set"),
            ("Token invented", server, "run.zip", 2, "holds more than a token"),
            ("invented", server.removeprefix("http://"), "run.zip", 2, "--server takes"),
            ("invented", server, "missing", 2, "no file or folder missing"),
            ("invented", server, "empty", 2, "holds no files"),
            ("invented", f"{server}/challenges/c/", "run.zip", 1, f"Cannot reach {server}:"),
        ]:
            monkeypatch.setenv("SHAREDTASK_TOKEN", token)
            status, said = command("submit", "--server", address, "c", "t", path)
            assert status == expected and words in said and "invented" not in said, said


def test_the_commands_load_no_django():
    code = "import sys, sharedtask.client.cli; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
