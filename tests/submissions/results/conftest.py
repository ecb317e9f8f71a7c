import pytest

from tests.submissions.results.contest import start_contest


@pytest.fixture
def contest(site):
    return start_contest(site)


@pytest.fixture
def finished(site):
    """Three teams with 18, 17 and 6 of 20 notes right, just after the results milestone."""

    def play():
        contest = start_contest(site)
        contest.enter(Ash=18, Beech=17, Cherry=6)
        contest.finish()
        return contest

    return site.once("finished contest", play)
