"""`sharedtask judge` against a live site, and its reading of what scripts write."""

import os
import signal
import subprocess
import sys
import zipfile

import psutil
import pytest
from django.utils import timezone

from challenge.services.tokens import create_token
from scoring import Limits
from scoring.measures.outside import OutsideScore
from sharedtask.client.judge.scores import NotScored, read_scores
from sharedtask.client.judge.workspace import unpack
from submissions.models import Judging, Run
from tests.processes import ROOT, is_running, wait_for
from tests.scoring.test_docs import blocks
from tests.submissions.judging import PAGE, host, run_table

SLEEPS = "import os, sys, time; open(sys.argv[1], 'w').write(str(os.getpid())); time.sleep(60)"


@pytest.fixture
def desk(live_server, site, tmp_path):
    """The arguments for a process on an organizer's machine."""
    token = create_token(host(site).organizer, "judge", timezone.now())
    (tmp_path / "temporary").mkdir()
    environment = {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "PYTHONPATH": str(ROOT),
        "TMPDIR": str(tmp_path / "temporary"),
        "SITE": live_server.url,
        "SHAREDTASK_SERVER": live_server.url,
        "SHAREDTASK_TOKEN": token,
    }
    return {"env": environment, "cwd": tmp_path, "text": True}


def judge(code, *flags):
    return ["sharedtask", "judge", "summaries", "notes", "--once", *flags, "--", "python", "-c", code, "pid"]


@pytest.mark.processes
def test_the_manuals_example(desk, tmp_path):
    (script,), (commands,), (shown,) = (blocks(PAGE, language)[:1] for language in ("python", "sh", "text"))
    (tmp_path / "evaluate.py").write_text(script)
    (tmp_path / "my-run.csv").write_text(run_table("cough", "no fever"))
    done = subprocess.run(["sh", "-ec", commands], capture_output=True, **desk)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(shown.splitlines()) <= set(done.stdout.splitlines())
    assert [run.scores.main.value for run in Run.objects.all()] == [1, 0.75]
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.processes
def test_a_stopped_judge_leaves_nothing_behind_and_a_slow_script_gets_no_token(desk, tmp_path):
    (tmp_path / "temporary" / "sharedtask-judge-killed").mkdir()
    (tmp_path / "temporary" / "sharedtask-judge-killed" / "in-use").touch()
    with subprocess.Popen(judge(SLEEPS), stdout=subprocess.DEVNULL, **desk) as stopped:
        pid = wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text(), "the script")
        script = psutil.Process(int(pid))
        assert desk["env"]["SHAREDTASK_TOKEN"] not in str(script.environ())
        stopped.send_signal(signal.SIGTERM)
    assert not is_running(script) and list((tmp_path / "temporary").iterdir()) == []
    assert Judging.objects.get().state == "void"

    done = subprocess.run(judge(SLEEPS, "--timeout", "0.1"), capture_output=True, **desk)
    assert done.returncode == 1 and done.stderr.count("took longer than 0.1 s") == 2
    assert set(Run.objects.values_list("status", "slot")) == {("withdrawn", None)}


def written(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return read_scores(folder, ["m"])


def test_scores_are_read_as_scripts_write_them(tmp_path):
    files = {
        "scores.txt": "\ufeffm:0.7500\r\n\r\nother: n/a\r\n",
        "documents.csv": ",M,ID\r\n0,.5,a\r\n1,1,b\r\n2,,c\r\n",
    }
    assert written(tmp_path, files) == ({"m": OutsideScore(0.75, {"a": 0.5, "b": 1})}, ["other"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "neither scores.json nor scores.txt"),
        ({"scores.json": '{"M": 1}'}, "no score for m. It has: M"),
        ({"scores.json": '{"m": NaN}'}, "must be a finite number"),
        ({"scores.json": '{"m": true}'}, "Write a number"),
        ({"scores.json": '{"m": 1, "m": 2}'}, "twice"),
        ({"scores.json": "[1]"}, "a number for each name"),
        ({"scores.txt": "m = 1"}, "scores.txt:1"),
        ({"scores.txt": "m: 1", "documents.csv": "name,m\na,1"}, "the column “id”"),
        ({"scores.txt": "m: 1", "documents.csv": "id,m\na,1\na,1"}, "documents.csv:3: “a” has a second row"),
        ({"scores.txt": "m: 1", "documents.csv": "id,m\na,0,5"}, "documents.csv:2: This row has more cells"),
        ({"scores.txt": "m: 1", "documents.csv": "id,m\na,0.5"}, "average to 0.5"),
    ],
)
def test_unusable_scores_are_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(NotScored, match=cause):
        written(tmp_path, files)


def test_a_run_is_unpacked_inside_its_folder_without_links_and_within_the_limits(tmp_path):
    link = zipfile.ZipInfo("out/link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr("../out/a.txt", "x" * 100)
        archive.writestr("/out/deep/b.txt", "y")
        archive.writestr(link, "a.txt")
    (warning,) = unpack(tmp_path / "run.zip", tmp_path / "res", Limits(), keep=())
    assert "links are not followed" in warning
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if not path.is_dir()}
    assert files == {"run.zip", "res/a.txt", "res/deep/b.txt"}
    with pytest.raises(NotScored, match="larger than the limit"):
        unpack(tmp_path / "run.zip", tmp_path / "small", Limits(unpacked_bytes=50))
