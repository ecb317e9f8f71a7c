"""A live leaderboard keeps up with the scoring."""

from django.utils import timezone

from challenge.services.jobs import run_job
from submissions.models import Edition
from submissions.services.results import BUILDING, drafts, prepare_editions
from tests.submissions.results.contest import start_contest
from tests.world import work


def sweep_and_build():
    prepare_editions(timezone.now())
    run_job(BUILDING.path, Edition.objects.get().pk)
    board = Edition.objects.get().board
    return len(board["entries"]), board["final"]


def test_the_last_scores_of_a_large_live_task_show_before_the_final_tests_are_made(site, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_RUNS_LIVE", 1)
    contest = start_contest(site, more='feedback = "live"')
    contest.send("Ash", 18)
    work()
    contest.send("Beech", 17)
    site.clock.move_to(contest.main.due.at)

    assert sweep_and_build() == (2, False)
    assert sweep_and_build() == (2, True)
