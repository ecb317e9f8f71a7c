"""Published results. They need no sign-in, and are refused with 403 until they are out."""

import re
from functools import cached_property
from typing import Any

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView
from challenge.models import Task
from challenge.refusals import Invalid
from submissions.api.result_serializers import (
    EditionSerializer,
    LeaderboardSerializer,
    ResultTablesSerializer,
    SignificanceSerializer,
    measure_fields,
    standing_of,
    table_fields,
)
from submissions.policy.results import results_are_public
from submissions.policy.runs import can_see_run_breakdowns
from submissions.presenters.results.context import ResultsContext
from submissions.presenters.results.downloads import (
    bundle_response,
    csv_response,
    file_prefix,
    latex_response,
    sheet_named,
)
from submissions.presenters.results.filtered_leaderboard import leaderboard_form
from submissions.presenters.results.filters import NOT_HERE, FilterForm, asks_for_subset
from submissions.presenters.results.paper_marks import PaperMarks
from submissions.presenters.results.run_breakdowns import run_breakdowns_page
from submissions.presenters.results.sections import Page
from submissions.presenters.results.tabs import TABS
from submissions.services.results.board import Board
from submissions.services.results.publishing import publish_if_due
from submissions.services.results.subsets import tracks_on
from submissions.services.results.viewing import EDITION_PATTERN

VIEWS = {tab.name: tab for tab in TABS}
EDITION = OpenApiParameter(
    "edition",
    str,
    pattern=f"^({EDITION_PATTERN})?$",
    description="An edition's number, or `preview` for organizers. By default the current one.",
)
FILTER = [
    OpenApiParameter("dataset", str, description="Count only this dataset, if the task has several."),
    OpenApiParameter("slice", str, description="Count only the documents with this `COLUMN:VALUE`."),
]
PAGE_PARAMETERS = [
    EDITION,
    *FILTER,
    OpenApiParameter("min_gold", int, description="For `figures`: leave out labels with fewer gold items."),
    OpenApiParameter("view", str, enum=list(VIEWS), description="The result page. By default `leaderboard`."),
    OpenApiParameter(
        "run", str, description="For `analysis`: a run's `stable_key` or `key`. By default the top teams."
    ),
    OpenApiParameter("top", int, description="How many top teams: 3 in `analysis` and 30 in `summary` by default."),
    OpenApiParameter("track", str, description="For `analysis` and `figures`: whose top teams."),
    OpenApiParameter("p", str, enum=["raw", "holm"], description="For `summary`: which p decides. By default raw."),
    OpenApiParameter("a", str, description="For `compare`: a run's `stable_key` or `key`."),
    OpenApiParameter("b", str, description="For `compare`: another run's `stable_key` or `key`."),
]
FIRST_TEAMS = OpenApiParameter("top", int, description="Only this many of each track's first teams. By default all.")
TABLE = OpenApiParameter("table", str, description="A table's `name`, as `tables/` gives it.")
EXCEL = OpenApiParameter("excel", bool, description="Begin with a byte order mark, which Excel needs to read UTF-8.")


def _checked(page: Page) -> Page:
    """Return the page, or raise a Refusal if the query asks for what it does not have or may not yet show."""
    if isinstance(page.form, FilterForm):
        page.form.require_not_held()
    page.require_valid()
    return page


def _tables_of(page: Page) -> dict[str, Any]:
    """Return the page's tables as `ResultTablesSerializer` takes them."""
    return {"tables": [table_fields(sheet) for sheet in page.sheets]}


# The base of the routes that read one edition. It has no docstring, since the schema would show that for each of them.
class ResultsView(ApiView):
    @cached_property
    def task(self) -> Task:
        """The task that the URL names, taken from those that the rules on results go through in any case."""
        for task in self.person.tasks:
            if task.name == self.kwargs["name"]:
                return task
        return super().task  # This refuses, and lists the tasks' names.

    @cached_property
    def results(self) -> ResultsContext:
        """The edition that `?edition=` asks for, or the current one."""
        query = self.request.query_params
        asked_edition = query.get("edition") or None
        if asked_edition and not re.fullmatch(EDITION_PATTERN, asked_edition):
            raise Invalid("“edition” must be an edition’s number, or preview.")
        return ResultsContext.open(self.person, self.task, self.now, query, asked_edition)

    @property
    def board(self) -> Board:
        return self.results.board

    def method_fields(self) -> dict[str, Any]:
        """Return the values for `MethodSerializer`, which say how the edition was worked out."""
        board = self.board
        return board.stored | {"edition": board.number, "metric": board.metric} | measure_fields(board)

    def page(self) -> Page:
        """Build the result page that `?view=` asks for. Without any run, only the leaderboard has tables."""
        results = self.results
        view = self.request.query_params.get("view", "leaderboard")
        if view not in VIEWS:
            raise Invalid(f"“view” must be one of: {', '.join(VIEWS)}.")
        tab = VIEWS[view]
        if not results.board.listed_rows and not tab.is_default:
            return Page([])
        return _checked(tab.build(results))


@extend_schema(tags=["Results"])
class Leaderboard(ResultsView):
    @extend_schema(
        "get_leaderboard", summary="The leaderboard", parameters=[EDITION, *FILTER], responses=LeaderboardSerializer
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Each team's ranked run in each track, best first. With a filter it is not the official ranking."""
        form = leaderboard_form(self.results)
        _checked(Page([], form))
        tracks = self.board.tracks
        if form.subset:
            tracks = tracks_on(self.board, form.subset)
        papers = PaperMarks(self.person.challenge, self.now)
        teams = {}
        baselines = []
        votes = []
        summaries = {}
        for track in tracks:
            teams[track.name] = [standing_of(row, self.board) | papers.fields(row.team_id) for row in track.teams]
            baselines += [standing_of(row, self.board) for row in track.baselines]
            votes += [standing_of(row, self.board) for row in track.votes]
            summaries[track.name] = track.summary
        left_out = self.board.count_left_out()
        fields = {"tracks": teams, "baselines": baselines, "votes": votes, "summary": summaries, "left_out": left_out}
        fields |= {"official": form.subset is None, "filters": [each.query for each in form.offer.subsets]}
        return self.respond(LeaderboardSerializer, self.method_fields() | fields)


@extend_schema(tags=["Results"])
class Significance(ResultsView):
    @extend_schema(
        "get_significance",
        summary="Tests of every two teams",
        parameters=[EDITION, FIRST_TEAMS],
        responses=SignificanceSerializer,
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """A paired test over documents, by `method`. In each pair, `a` ranks no lower than `b`."""
        if asks_for_subset(request.query_params):
            raise Invalid(NOT_HERE.reason)
        board = self.board
        top = request.query_params.get("top", "")
        if top and not re.fullmatch("[1-9][0-9]{0,8}", top):
            raise Invalid("“top” must be a number of teams, 1 or more.")
        pairs = {}
        stability = {}
        repetitions = {}
        for track in board.tracks:
            tested = track.teams if track.is_tested else []
            if top:
                tested = tested[: int(top)]
            pairs[track.name] = board.pairs(track, tested)
            stability[track.name] = [{"team": row.team, "shares": board.rank_shares(row)} for row in tested]
            if tested:
                repetitions[track.name] = board.repetitions_of(track)
        fields = {"tracks": pairs, "stability": stability, "p_repetitions": repetitions}
        return self.respond(SignificanceSerializer, self.method_fields() | fields)


@extend_schema(tags=["Results"])
class Tables(ResultsView):
    @extend_schema(
        "get_result_tables",
        summary="The tables of a result page",
        parameters=PAGE_PARAMETERS,
        responses=ResultTablesSerializer,
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """All runs, breakdowns, two runs compared, systems or the corpus, as `view` chooses."""
        return self.respond(ResultTablesSerializer, _tables_of(self.page()))


@extend_schema(tags=["Results"])
class ResultsCsv(ResultsView):
    @extend_schema(
        "get_results_csv",
        summary="A table as CSV",
        parameters=[*PAGE_PARAMETERS, TABLE, EXCEL],
        responses={(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR, "Unrounded numbers, in UTF-8.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """By default the leaderboard of all tracks; with `view` alone, that page's first table."""
        page = self.page()
        sheets = [*page.extra_sheets, *page.sheets]
        default_name = sheets[0].name if sheets else ""
        sheet = sheet_named(page, request.query_params.get("table", default_name))
        return csv_response(sheet, file_prefix(self.board), request.query_params)


@extend_schema(tags=["Results"])
class ResultsTex(ResultsView):
    @extend_schema(
        "get_results_tex",
        summary="Tables as booktabs LaTeX",
        parameters=[*PAGE_PARAMETERS, TABLE],
        responses={(200, "application/x-tex"): OpenApiResponse(OpenApiTypes.STR, "Compiles alone, or in a paper.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """By default each track's leaderboard and significance matrix; with `view` alone, all that page's tables."""
        page = self.page()
        query = request.query_params
        if "table" in query:
            sheets = [sheet_named(page, query["table"])]
        elif "view" in query or asks_for_subset(query):
            sheets = page.sheets
        else:
            matrices = [sheet for sheet in VIEWS["significance"].build(self.results).sheets if not sheet.folded]
            sheets = page.sheets + matrices
        return latex_response(sheets, file_prefix(self.board), query.get("view", "results"))


@extend_schema(tags=["Results"])
class Bundle(ResultsView):
    @extend_schema(
        "get_results_bundle",
        summary="The counts behind the results",
        parameters=[EDITION],
        responses={(200, "application/zip"): OpenApiResponse(OpenApiTypes.BINARY, "For `sharedtask recompute`.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """Per-document counts or statistics, with no text and no names of documents."""
        return bundle_response(self.results)


@extend_schema(tags=["Results"])
class Editions(ApiView):
    @extend_schema("list_editions", summary="The published editions", responses=EditionSerializer(many=True))
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Oldest first. A correction's note says what changed."""
        results_are_public(self.task, self.now).require()
        publish_if_due(self.task, self.now)
        return self.paged(EditionSerializer, self.task.editions.without_content().published())


@extend_schema(tags=["Results"])
class RunTables(SignedInView):
    @extend_schema(
        "get_run_analysis", summary="A run's own breakdowns", parameters=FILTER, responses=ResultTablesSerializer
    )
    def get(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """For its team once the score is visible, and for organizers."""
        run = self.task.runs.filter(pk=pk).first()
        if run is None:
            raise Http404(f"This task has no run {pk}.")
        can_see_run_breakdowns(self.person, run, self.now).require()
        page = _checked(run_breakdowns_page(self.person, run, self.now, request.query_params))
        return self.respond(ResultTablesSerializer, _tables_of(page))


urlpatterns = [
    path("tasks/<slug:name>/leaderboard/", Leaderboard.as_view(), name="api-leaderboard"),
    path("tasks/<slug:name>/significance/", Significance.as_view(), name="api-significance"),
    path("tasks/<slug:name>/tables/", Tables.as_view(), name="api-result-tables"),
    path("tasks/<slug:name>/results.csv", ResultsCsv.as_view(), name="api-results-csv"),
    path("tasks/<slug:name>/results.tex", ResultsTex.as_view(), name="api-results-tex"),
    path("tasks/<slug:name>/bundle.zip", Bundle.as_view(), name="api-results-bundle"),
    path("tasks/<slug:name>/editions/", Editions.as_view(), name="api-editions"),
    path("tasks/<slug:name>/runs/<int:pk>/analysis/", RunTables.as_view(), name="api-run-analysis"),
]
