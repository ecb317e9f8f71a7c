"""The tabs of a task's results. Each is a page on the site and a `view` in the API."""

from collections.abc import Callable
from typing import NamedTuple

from submissions.policy.results import can_see_breakdowns
from submissions.presenters.results import scopes
from submissions.presenters.results.analysis import analysis_page
from submissions.presenters.results.comparison import comparison_page
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.corpus import corpus_page
from submissions.presenters.results.filtered_leaderboard import leaderboard_with_filter
from submissions.presenters.results.filters import NOT_HERE, FilterForm, FilterOffer, asks_for_subset
from submissions.presenters.results.leaderboard import all_runs_page
from submissions.presenters.results.paper_figures import figures_page
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.significance import significance_page
from submissions.presenters.results.summary import summary_page
from submissions.presenters.results.systems import systems_page
from submissions.services.results.board import Board


class Tab(NamedTuple):
    name: str
    title: str
    make_page: Callable[[ResultsContext], Page]
    #: Whether it has figures by label, which are held while the task is open.
    by_label: bool = False
    #: Says which runs it shows. Without this, its page says so itself.
    runs_shown: Callable[[Board], scopes.Scope] | None = None
    #: Whether it can be narrowed to a dataset or a slice.
    has_filter: bool = False

    def build(self, context: ResultsContext) -> Page:
        """Return the tab's page, or one that says why it is held."""
        if self.by_label:
            verdict = can_see_breakdowns(context.person, context.board.task, context.now)
            if not verdict:
                return Page([Section("held", self.title, lead=verdict.reason)])
        if asks_for_subset(context.query) and not self.has_filter:
            return Page([], FilterForm(FilterOffer([], NOT_HERE), context.query))
        page = self.make_page(context)
        if self.runs_shown:
            page.describe(self.runs_shown(context.board))
        page.describe(scopes.of_edition(context.board))
        return page

    @property
    def is_default(self) -> bool:
        """Whether it is the tab that `results/` itself shows."""
        return self.name == "leaderboard"

    @property
    def url_name(self) -> str:
        return "results" if self.is_default else f"results-{self.name}"


TABS = [
    Tab("leaderboard", "Leaderboard", leaderboard_with_filter, runs_shown=scopes.of_ranked_runs, has_filter=True),
    Tab("runs", "All runs", all_runs_page),
    Tab("significance", "Significance", significance_page, runs_shown=scopes.of_ranked_runs),
    Tab("summary", "Summary", summary_page, runs_shown=scopes.of_ranked_runs),
    Tab("analysis", "Analysis", analysis_page, by_label=True, has_filter=True),
    Tab("figures", "Figures", figures_page, by_label=True, has_filter=True),
    Tab("compare", "Compare", comparison_page, by_label=True),
    Tab("systems", "Systems", systems_page, runs_shown=scopes.of_ranked_runs),
    Tab("corpus", "Corpus", corpus_page, by_label=True),
]
