"""The tab Analysis: breakdowns for one run, or for the top teams with the tasks like this one side by side."""

from collections.abc import Sequence

from submissions.policy.subsets import Subset
from submissions.presenters.results import scopes
from submissions.presenters.results.breakdowns import breakdown_sections, subset_hint
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.filters import filter_offer, scope_of
from submissions.presenters.results.forms import AnalysisForm
from submissions.presenters.results.measures import NamedScores, measure_sections
from submissions.presenters.results.sections import Page, Section
from submissions.presenters.results.side_by_side import own_pool, pools_side_by_side, scope_of_pools, team_names
from submissions.services.results.analysis import Analysis, analyse_rows
from submissions.services.results.board import Board
from submissions.services.results.rows import BoardRow


def analysis_page(context: ResultsContext) -> Page:
    board = context.board
    form = AnalysisForm(board, filter_offer(context), context.query)
    if not form.is_valid():
        return Page([], form)
    if key := form.cleaned_data["run"]:
        row = board.rows_by_stable_key[key]
        page = Page(_run_sections(board, row, form.subset), form)
        page.describe(scopes.of_runs([row]))
    else:
        page = Page(_top_teams_sections(context, form), form)
    if form.subset:
        page.describe(scope_of(form.subset))
    return page


def _run_sections(board: Board, row: BoardRow, subset: Subset | None) -> list[Section]:
    analysis = analyse_rows(board, [row], subset)
    if subset:
        score = analysis["scores"][0][board.measure.name]
        lead = f"For {subset.title}, {row} has {board.metric} {board.measure.show(score)}."
    elif row.score is None:
        state = "not known" if board.task.outside_ranking else "undefined"
        lead = f"The {board.metric} of {row} is {state}, so it is not ranked."
    else:
        lead = f"{row} has {board.metric} {board.measure.show(row.score)}."
    measures = _measure_sections(board, [row], analysis)
    about = Section("about", "", lead=lead, hints=[subset_hint(board.task, subset, analysis)])
    return [about, *measures, *breakdown_sections(board.task, str(row), analysis)]


def _measure_sections(board: Board, rows: Sequence[BoardRow], analysis: Analysis) -> list[Section]:
    """Return the tables of every measure, unless F1 ranks: then the breakdowns say it all."""
    if board.ranks_by_f1:
        return []
    # Only the analysis of a subset has scores of its own.
    scores = analysis.get("scores") or [row.scores for row in rows]
    runs = [NamedScores(str(row), of_run) for row, of_run in zip(rows, scores, strict=True)]
    return measure_sections(board.task, board.measures, runs, analysis)


def _top_teams_sections(context: ResultsContext, form: AnalysisForm) -> list[Section]:
    board = context.board
    if not board.top_teams(form.chosen_track, form.how_many):
        return [Section("about", "", lead="No team is ranked yet. Choose a baseline to see its breakdowns.")]
    own = own_pool(board, form.chosen_track, form.how_many, form.subset)
    pools = [own]
    if not form.subset:
        pools = pools_side_by_side(context, own, form.chosen_track, form.how_many)

    subject = "top team"
    hints = [subset_hint(board.task, form.subset, own.analysis)]
    if len(own.teams) > 1:
        subject = f"top {len(own.teams)} teams"
    if len(own.teams) > 1 and board.has_counts:
        which = board.task.ranked_run
        hints.append(f"Their {which} runs’ counts are added up, so a gold item counts once for each team.")
    if len(pools) > 1:
        hints.append(f"The figures and the folded tables set tasks side by side. {scope_of_pools(pools).words}")
    about = Section("about", "", lead=f"The {subject}: {team_names(own.teams)}.", hints=hints)
    measures = _measure_sections(board, own.teams, own.analysis)
    sections = [about, *measures, *breakdown_sections(board.task, subject, own.analysis, pools)]
    for section in sections:
        for block in section.blocks:
            block.scope = block.scope or [scope_of_pools([own])]
    return sections
