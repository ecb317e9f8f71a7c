import json
import shutil
import subprocess
import sys

import pytest

import scoring
from scoring.cli import main
from tests.scoring.helpers import BRAT, I2B2

GOLD, STRONG, WEAK = (str(BRAT / name) for name in ("gold", "strong", "weak"))


@pytest.fixture
def run(capsys):
    def run(*argv):
        status = main(list(map(str, argv)))
        return status, *capsys.readouterr()

    return run


def test_score_as_json(run):
    status, out, _ = run("score", "brat-events", GOLD, STRONG, "--json")
    result = json.loads(out)
    ranking = ["score", "measure", "higher_is_better", "scores"]
    assert status == 0
    assert list(result) == ["signature", "documents", *ranking, "overall", "labels", "secondary", "problems"]
    assert result["signature"] == "brat-events|v1|trigger:overlap|span:exact|labeled:label"
    assert list(result["overall"].values()) == [694, 655, 589, 589 / 655, 589 / 694, 2 * 589 / (694 + 655)]
    assert result["labels"]["Alcohol/StatusTime/past"]["gold"] == 7


def test_secondary_criteria_as_json_and_as_tables(run):
    arguments = ("score", "i2b2-concepts", I2B2 / "gold", I2B2 / "run")
    secondary = json.loads(run(*arguments, "--json")[1])["secondary"]
    assert (secondary["inexact"]["labels"]["test"]["correct"], secondary["exact-untyped"]["labels"]) == (106, {})
    assert "test 122 117 106 0.9060 0.8689 0.8870" in " ".join(run(*arguments)[1].split())


@pytest.mark.parametrize("command", ["score", "validate"])
def test_errors_exit_1_and_are_printed(run, command):
    status, out, _ = run(command, "brat-events", GOLD, I2B2 / "run", "--json")
    assert (status, json.loads(out)["problems"][0]["kind"]) == (1, "wrong-files")
    status, out, err = run(command, "brat-events", GOLD, I2B2 / "run")
    assert status == 1
    assert "error: run: There are no .ann files here" in out + err


def test_validate_passes_with_warnings(run):
    status, out, _ = run("validate", "--scheme", "sdoh", "brat-events", GOLD, WEAK)
    assert status == 0
    assert out.startswith("warning: 0001.ann:23:")
    assert out.endswith("The run is valid, and answers 60 documents.\n")


def test_compare_names_runs_by_their_files(run, tmp_path):
    archive = shutil.make_archive(tmp_path / "team.v2", "gztar", WEAK)
    status, out, _ = run("compare", "brat-events", GOLD, archive, STRONG, "--repetitions", 99, STRONG, "--json")
    result = json.loads(out)
    assert (status, result["method"], result["repetitions"]) == (0, "bootstrap", 99)
    assert [(each["name"], each["rank"]) for each in result["runs"]] == [
        ("strong", 1),
        ("strong (2)", 1),
        ("team.v2", 3),
    ]
    assert [pair["p"] for pair in result["pairs"]] == [1, 0.01, 0.01]


def test_compare_says_which_run_is_faulty(run, tmp_path):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/0000.ann").write_text("nonsense")
    status, _, err = run("compare", "brat-events", GOLD, STRONG, tmp_path / "bad")
    assert (status, err[:24]) == (1, "error: bad/0000.ann:1: T")


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["score", "brat", GOLD, WEAK], "Choose from: brat-events"),
        (["score", "brat-events", GOLD], "required: RUN"),
        (["score", "brat-events", GOLD, WEAK, "--trigger", "near"], "invalid choice"),
        (["score", "brat-events", GOLD, WEAK, "--scheme", "sdho"], "neither sdoh nor"),
        (["score", "brat-events", GOLD, WEAK, "--strict"], "unrecognized"),
        (["score", "brat-events", GOLD, WEAK, "--csv", GOLD], "Cannot write"),
        (["score", "brat-events", GOLD, WEAK, "--max-files", "0"], "1 or more"),
        (["compare", "brat-events", GOLD, WEAK], "at least two"),
        (["rank"], "score, validate, compare"),
    ],
)
def test_wrong_usage_exits_2(run, argv, words):
    status, _, err = run(*argv)
    assert status == 2
    assert words in err


def test_limits_can_be_set(run):
    assert "limit of 59 files" in run("validate", "brat-events", GOLD, WEAK, "--max-files", 59)[1]


@pytest.mark.parametrize(
    ("format", "options", "flags"),
    [
        ("brat-events", {"score_trig": "exact", "span": "exact"}, ["--trigger", "exact"]),
        ("brat-events", {"labeled_arguments": ["Type", "Amount"]}, ["--labeled-arguments", "Amount,Type"]),
        ("conll", {"strict": True}, ["--strict"]),
        ("labels", {"average": "macro"}, ["--average", "macro"]),
    ],
)
def test_flags_reproduce_options(format, options, flags):
    assert scoring.get_format(format, options).flags == flags


@pytest.mark.parametrize("options", [{"strict": "no"}, {"types": 3}, {"lenient": True}, ["strict"]])
def test_bad_options(options):
    with pytest.raises(scoring.UsageError, match=r"(?i)option"):
        scoring.get_format("conll", options)


def test_users_text_stays_text(run, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("id,label\n@a,=1+1\nb,[/bold]:smile:\nc,x\x1b]0;title\x07\n")
    status, out, _ = run("score", "labels", table, table, "--per-document", tmp_path / "out.csv")
    assert status == 0
    assert "[/bold]:smile:" in out
    assert "\x1b" not in out
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("'@a,'=1+1,1,1,1")


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, out, err = run("score", "brat-events", GOLD, WEAK, "--json")
    assert "100%" in err
    assert json.loads(out)["documents"] == 60


def test_scoring_loads_no_heavy_library():
    script = f"""
import sys, scoring.cli
scoring.cli.main(["score", "brat-events", {GOLD!r}, {WEAK!r}, "--json"])
print({{"django", "numpy", "pandas", "rich"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith("set()\n")
