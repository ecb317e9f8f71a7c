"""The processes that check and score runs: their limits, their turns, and what they keep."""

import hashlib
import threading
from pathlib import Path

import psutil
import pytest

from submissions.models import Run
from submissions.services import checks, scorer_pool
from submissions.services.scorer_pool import CHECKERS, SCORERS
from submissions.services.turns import Turns
from tests.processes import ROOT, is_running, is_scorer, wait_for
from tests.submissions.results.contest import answers, start_contest, zipped
from tests.world import client_of, named

FAULTY_SCORER = Path(ROOT, "tests/sharedtask/operations/faulty_scorer")


def scorers():
    return {child for child in psutil.Process().children() if is_scorer(child) and is_running(child)}


@pytest.fixture
def contest(site):
    """A contest with one team, and no scorer running."""
    contest = start_contest(site)
    contest.teams["Ash"] = contest.team("Ash")
    CHECKERS.stop()
    SCORERS.stop()
    return contest


def check(contest, content):
    return client_of(contest.lead("Ash")).post(contest.api("tasks/main/check/"), {"file": named(content)})


def test_a_check_has_limits_and_one_that_breaks_harms_no_other(contest, settings, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{FAULTY_SCORER}")
    monkeypatch.setenv("SCORER_FAULTS", str(tmp_path))
    settings.SCORER_SECONDS = 0.3
    monkeypatch.setattr(checks, "PATIENCE", 100)
    content = zipped(answers(10))
    fault = tmp_path / hashlib.sha256(content).hexdigest()
    for how, words in [("spin", "limit of 0.3 seconds"), ("grow", "of memory"), ("die", "could not check")]:
        fault.write_text(f"check {how}")
        response = check(contest, content)
        assert words in response.text
        assert (response.status_code == 503) == (how == "die")
    fault.unlink()
    assert check(contest, content).json()["ok"]
    CHECKERS.stop()


def test_the_gold_is_read_once_and_does_not_linger(contest, settings, monkeypatch):
    loads = []
    load = scorer_pool.ScorerPool._load
    monkeypatch.setattr(scorer_pool.ScorerPool, "_load", lambda *given: (loads.append(given[0]), load(*given)))
    contest.send("Ash", 10)
    kept = scorers()
    contest.send("Ash", 15)
    assert (loads, len(kept), scorers()) == ([CHECKERS, SCORERS], 2, kept)

    settings.SCORER_KEEP_SECONDS = 0.1
    contest.send("Ash", 5)
    wait_for(lambda: not scorers(), "the idle scorers to end")
    assert [run.evaluation.f1 for run in Run.objects.order_by("pk")] == [0.5, 0.75, 0.25]


def test_a_full_scorer_is_replaced_and_a_killed_idle_one_costs_no_try(contest, monkeypatch):
    monkeypatch.setattr(scorer_pool, "MOST_KEPT", 1)
    check(contest, zipped(answers(10)))
    [first] = scorers()
    contest.main.datasets.update(name="renamed")
    check(contest, zipped(answers(10)))
    [second] = scorers()
    assert second != first
    second.kill()
    wait_for(lambda: not is_running(second), "its end")
    assert check(contest, zipped(answers(10))).json()["ok"]


def test_teams_take_turns():
    turns, order = Turns(places=1), []

    def take_turn(team):
        with turns.turn_of(team):
            order.append(team)

    threads = []
    with turns.turn_of("busy"):
        for team in ["busy", "busy", "busy", "ash", "birch"]:
            threads.append(threading.Thread(target=take_turn, args=[team]))
            threads[-1].start()
            wait_for(lambda: sum(map(len, turns._line.values())) == len(threads), "the thread to wait")
    for thread in threads:
        thread.join()
    assert order == ["ash", "birch", "busy", "busy", "busy"]
