"""Scripts that call the commands of release 0.1 get the same exit statuses, JSON and CSV files."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from tests.compatibility.pins import RELEASE, assert_as_recorded, frozen, sharedtask, without, write_files

EXAMPLES = frozen("format-examples.json")
UNREADABLE_RUN = {"faulty/record.con": "This is no concept.\n"}
# These depend on the database's sequences or on the compressor.
UNSTABLE = {"id", "page", "sha256", "size", "download", "file"}


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder, and returns its exit status with any JSON that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        capsys.readouterr()
        outcome = {"status": sharedtask(*line.split())}
        if "--json" in line:
            outcome["json"] = json.loads(capsys.readouterr().out)
        return outcome

    return run


def read_csv(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("format", EXAMPLES)
def test_the_example_of_a_format_scores_the_same(run, tmp_path, format):
    write_files(tmp_path, EXAMPLES[format]["files"])
    outcome = run(EXAMPLES[format]["command"] + " --json --csv labels.csv --per-document documents.csv")
    outcome["--csv"] = read_csv("labels.csv")
    outcome["--per-document"] = read_csv("documents.csv")
    assert_as_recorded(f"score-{format}", outcome)


def test_commands_without_a_site_answer_the_same(run, tmp_path):
    write_files(tmp_path, EXAMPLES["i2b2-concepts"]["files"] | UNREADABLE_RUN)
    lines = [
        "score i2b2-concepts gold run",
        "score i2b2-concepts gold faulty --json",
        "score i2b2-concepts gold",
        "score no-such-format gold run",
        "validate i2b2-concepts gold run --json",
        "validate i2b2-concepts gold faulty --json",
        "compare i2b2-concepts gold run gold --json --repetitions 50",
        "compare i2b2-concepts gold run gold --json --repetitions 50 --test randomization --seed 1",
        "compare i2b2-concepts gold run faulty --json",
        "recompute no-such-bundle.zip",
        "new i2b2-2010 fresh --start 2030-04-22",
        "new n2c2-2022 fresh",
        "new no-such-template other",
    ]
    assert_as_recorded("commands", {line: run(line) for line in lines})
    assert Path("fresh/challenge.toml").is_file()


def test_the_client_answers_the_same(run, live_server, clock, monkeypatch, tmp_path):
    definition = shutil.copytree(RELEASE / "definitions/manual", tmp_path / "manual") / "challenge.toml"
    definition.write_text("approve_teams = false\n" + definition.read_text())
    call_command("load", definition)
    printed = io.StringIO()
    call_command("adduser", "lead@example.org", stdout=printed)
    token = printed.getvalue().splitlines()[-1]
    api = Client(headers={"Authorization": f"Token {token}"})
    clock.move_to("2030-06-03T12:00:00+00:00")
    assert api.post("/api/v1/challenges/medications/teams/", {"name": "Invented"}).status_code == 201
    assert api.post("/api/v1/challenges/medications/agreements/dua/signatures/", {"name": "A"}).status_code == 201

    write_files(tmp_path, EXAMPLES["i2b2-concepts"]["files"] | UNREADABLE_RUN)
    monkeypatch.setenv("SHAREDTASK_TOKEN", token)
    monkeypatch.setenv("SHAREDTASK_SERVER", live_server.url)
    monkeypatch.setenv("NO_PROXY", "*")
    lines = [
        "download medications",
        "download medications gold",
        "submit medications concepts run --check --json",
        "submit medications concepts faulty --json",
        "submit medications concepts run --name First --description Rules --json",
        "submit medications concepts no-such-folder",
    ]
    assert_as_recorded("client", without(UNSTABLE, {line: run(line) for line in lines}))
    assert Path("medications-texts.zip").is_file()


def test_a_refused_site_command_exits_with_1(db, tmp_path):
    with pytest.raises(CommandError) as raised:
        call_command("load", tmp_path / "missing.toml")
    assert raised.value.returncode == 1


def test_recompute_answers_the_same(run):
    shutil.copy(RELEASE / "bundle.zip", "bundle.zip")
    outcome = run("recompute bundle.zip --json")
    outcome["json"]["figures"] = {figure["name"]: figure for figure in outcome["json"]["figures"]}
    assert_as_recorded("recompute", outcome)
