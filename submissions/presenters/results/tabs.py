"""The tabs of a task's results. Each is a page on the site and a `view` in the API."""

from collections.abc import Callable
from typing import NamedTuple

from submissions.policy.results import can_see_breakdowns
from submissions.presenters.results.analysis import analysis_page
from submissions.presenters.results.comparison import comparison_page
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.corpus import corpus_page
from submissions.presenters.results.leaderboard import all_runs_page, leaderboard_page
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.significance import significance_page
from submissions.presenters.results.systems import systems_page


class Tab(NamedTuple):
    name: str
    title: str
    make_page: Callable[[ResultsContext], Page]
    #: Whether it has figures by label, which are held while the task is open.
    by_label: bool = False

    def build(self, context: ResultsContext) -> Page:
        """Return the tab's page, or one that says why it is held."""
        if self.by_label:
            verdict = can_see_breakdowns(context.person, context.board.task, context.now)
            if not verdict:
                return Page([Section("held", self.title, lead=verdict.reason)])
        return self.make_page(context)

    @property
    def is_default(self) -> bool:
        """Whether it is the tab that `results/` itself shows."""
        return self.name == "leaderboard"

    @property
    def url_name(self) -> str:
        return "results" if self.is_default else f"results-{self.name}"


TABS = [
    Tab("leaderboard", "Leaderboard", leaderboard_page),
    Tab("runs", "All runs", all_runs_page),
    Tab("significance", "Significance", significance_page),
    Tab("analysis", "Analysis", analysis_page, by_label=True),
    Tab("compare", "Compare", comparison_page, by_label=True),
    Tab("systems", "Systems", systems_page),
    Tab("corpus", "Corpus", corpus_page, by_label=True),
]
