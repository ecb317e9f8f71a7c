"""The tabs of a task's results."""

from collections.abc import Callable
from typing import NamedTuple

from submissions.policy.results import can_see_breakdowns
from submissions.presenters.results import analysis, comparison, leaderboard, paper
from submissions.presenters.results.sheets import Page, Section
from submissions.presenters.results.visit import Visit


class Tab(NamedTuple):
    name: str
    title: str
    make: Callable[[Visit], Page]
    by_label: bool = False

    def build(self, visit: Visit) -> Page:
        if self.by_label and not (verdict := can_see_breakdowns(visit.person, visit.board.task, visit.now)):
            return Page([Section("held", self.title, lead=verdict.reason)])
        return self.make(visit)

    @property
    def url_name(self) -> str:
        return "results" if self.name == "leaderboard" else f"results-{self.name}"


TABS = [
    Tab("leaderboard", "Leaderboard", leaderboard.leaderboard),
    Tab("runs", "All runs", leaderboard.all_runs),
    Tab("significance", "Significance", leaderboard.significance),
    Tab("analysis", "Analysis", analysis.analysis, by_label=True),
    Tab("compare", "Compare", comparison.compare, by_label=True),
    Tab("systems", "Systems", paper.systems),
    Tab("corpus", "Corpus", paper.corpus, by_label=True),
]
