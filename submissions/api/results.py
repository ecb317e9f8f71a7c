"""Published results. They need no sign-in, and are refused with 403 until they are out."""

import re
from functools import cached_property
from typing import Any

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView
from challenge.refusals import Invalid
from submissions.policy.results import results_are_public
from submissions.policy.runs import can_see_run_breakdowns
from submissions.presenters.results import leaderboard
from submissions.presenters.results.downloads import bundle_response, file_name, require_valid, sheet_named
from submissions.presenters.results.exports import download
from submissions.presenters.results.runs import run_page
from submissions.presenters.results.sheets import Page
from submissions.presenters.results.tabs import TABS
from submissions.presenters.results.visit import Visit
from submissions.services.results.board import EDITIONS, Board, Entry, open_board
from submissions.services.results.publishing import publish_if_due

VIEWS = {tab.name: tab for tab in TABS}
EDITION = OpenApiParameter(
    "edition",
    str,
    pattern=f"^({EDITIONS})?$",
    description="An edition's number, or `preview` for organizers. By default the current one.",
)
CHOICES = [
    EDITION,
    OpenApiParameter("view", str, enum=list(VIEWS), description="The result page. By default `leaderboard`."),
    OpenApiParameter("run", str, description="For `analysis`: a run's `key`. By default the top teams together."),
    OpenApiParameter("top", int, description="For `analysis`: how many top teams. By default 3."),
    OpenApiParameter("track", str, description="For `analysis`: whose top teams."),
    OpenApiParameter("a", str, description="For `compare`: a run's `key`."),
    OpenApiParameter("b", str, description="For `compare`: another run's `key`."),
]
TABLE = OpenApiParameter("table", str, description="A table's `name`, as `tables/` gives it.")


def _numbers(**more: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), **more)


class SecondaryScoreSerializer(serializers.Serializer[Any]):
    criterion = serializers.CharField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()


class StandingSerializer(serializers.Serializer[Entry]):
    rank = serializers.IntegerField(allow_null=True, help_text="Only a team's best run has one. Ties share it.")
    team = serializers.CharField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField(help_text="The primary metric, unrounded.")
    interval = _numbers(allow_null=True, help_text="The ends of its 95% interval.")
    secondary = SecondaryScoreSerializer(many=True)
    run = serializers.CharField()
    key = serializers.CharField(help_text="Stands for the run in this edition.")
    track = serializers.CharField()


class SpreadSerializer(serializers.Serializer[Any]):
    teams = serializers.IntegerField(help_text="Listed or not.")
    mean = serializers.FloatField(required=False)
    median = serializers.FloatField(required=False)
    deviation = serializers.FloatField(allow_null=True, help_text="The sample standard deviation.")


class MethodSerializer(serializers.Serializer[Any]):
    edition = serializers.IntegerField(allow_null=True, help_text="Empty for a live leaderboard or a preview.")
    metric = serializers.CharField()
    signature = serializers.CharField(allow_null=True)
    gold = serializers.ListField(child=serializers.CharField(), default=list)
    method = serializers.CharField(allow_null=True)
    repetitions = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField(allow_null=True)


class LeaderboardSerializer(MethodSerializer):
    tracks = serializers.DictField(child=StandingSerializer(many=True))
    baselines = StandingSerializer(many=True)
    summary = serializers.DictField(child=SpreadSerializer(), help_text="By track.")
    left_out = serializers.IntegerField(help_text="Runs that count, but were settled after this edition.")


class TeamPairSerializer(serializers.Serializer[Any]):
    a = serializers.CharField(source="a.team")
    b = serializers.CharField(source="b.team")
    difference = serializers.FloatField()
    interval = _numbers()
    p = serializers.FloatField()
    p_holm = serializers.FloatField()


class RankSharesSerializer(serializers.Serializer[Any]):
    team = serializers.CharField()
    shares = _numbers(help_text="How often it took rank 1, 2 and so on over the resamples.")


class SignificanceSerializer(MethodSerializer):
    tracks = serializers.DictField(child=TeamPairSerializer(many=True))
    stability = serializers.DictField(child=RankSharesSerializer(many=True), help_text="By track.")


class EditionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    published_at = serializers.DateTimeField()
    note = serializers.CharField(allow_blank=True)


class ResultTableSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(), help_text="Unrounded; an overall row comes last.")


class ResultTablesSerializer(serializers.Serializer[Any]):
    tables = ResultTableSerializer(many=True)


def _tables(page: Page) -> dict[str, Any]:
    require_valid(page)
    records = [(sheet, *sheet.records()) for sheet in page.sheets]
    return {
        "tables": [{"name": s.name, "title": s.title, "columns": header, "rows": rows} for s, header, rows in records]
    }


class ResultsView(ApiView):
    @cached_property
    def visit(self) -> Visit:
        query = self.request.query_params
        which = query.get("edition") or None
        if which and not re.fullmatch(EDITIONS, which):
            raise Invalid("“edition” must be an edition’s number, or preview.")
        return Visit(self.person, open_board(self.person, self.task, self.now, which), self.now, query, which)

    @property
    def board(self) -> Board:
        return self.visit.board

    @property
    def method(self) -> dict[str, Any]:
        return self.board.facts | {"edition": self.board.number, "metric": self.board.metric}

    def page(self) -> Page:
        visit, view = self.visit, self.request.query_params.get("view", "leaderboard")
        if view not in VIEWS:
            raise Invalid(f"“view” must be one of: {', '.join(VIEWS)}.")
        page = VIEWS[view].build(visit) if self.board.entries or view == "leaderboard" else Page([])
        require_valid(page)
        return page


@extend_schema(tags=["Results"])
class Leaderboard(ResultsView):
    @extend_schema("get_leaderboard", summary="The leaderboard", parameters=[EDITION], responses=LeaderboardSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Each team's best run in each track, best first."""
        tracks = self.board.tracks
        return self.answer(LeaderboardSerializer, self.method | {
            "tracks": {track.name: track.teams for track in tracks},
            "baselines": [entry for track in tracks for entry in track.baselines],
            "summary": {track.name: track.summary for track in tracks},
            "left_out": self.board.left_out(),
        })  # fmt: skip


@extend_schema(tags=["Results"])
class Significance(ResultsView):
    @extend_schema(
        "get_significance", summary="Tests of every two teams", parameters=[EDITION], responses=SignificanceSerializer
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """A paired bootstrap over notes. In each pair, `a` ranks no lower than `b`."""
        board = self.board
        return self.answer(SignificanceSerializer, self.method | {
            "tracks": {track.name: board.pairs(track) for track in board.tracks},
            "stability": {
                track.name: [{"team": entry.team, "shares": board.rank_shares(entry)} for entry in track.teams]
                for track in board.tracks
            },
        })  # fmt: skip


@extend_schema(tags=["Results"])
class Tables(ResultsView):
    @extend_schema(
        "get_result_tables", summary="The tables of a result page", parameters=CHOICES, responses=ResultTablesSerializer
    )
    def get(self, request: Request, slug: str, name: str) -> Response:
        """All runs, breakdowns, two runs compared, systems or the corpus, as `view` chooses."""
        return self.answer(ResultTablesSerializer, _tables(self.page()))


@extend_schema(tags=["Results"])
class ResultsCsv(ResultsView):
    @extend_schema(
        "get_results_csv",
        summary="A table as CSV",
        parameters=[*CHOICES, TABLE],
        responses={(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR, "Unrounded numbers, in UTF-8.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """By default the leaderboard of all tracks; with `view` alone, that page's first table."""
        page = self.page()
        first = next((sheet.name for sheet in [*page.extra, *page.sheets]), "")
        sheet = sheet_named(page, request.query_params.get("table", first))
        return download([sheet], file_name(self.board, sheet.name), "csv")


@extend_schema(tags=["Results"])
class ResultsTex(ResultsView):
    @extend_schema(
        "get_results_tex",
        summary="Tables as booktabs LaTeX",
        parameters=[*CHOICES, TABLE],
        responses={(200, "application/x-tex"): OpenApiResponse(OpenApiTypes.STR, "Compiles alone, or in a paper.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """By default each track's leaderboard and significance matrix; with `view` alone, all that page's tables."""
        page, query = self.page(), request.query_params
        sheets = [sheet_named(page, query["table"])] if "table" in query else page.sheets
        if "table" not in query and "view" not in query:
            sheets += [sheet for sheet in leaderboard.significance(self.visit).sheets if not sheet.folded]
        return download(sheets, file_name(self.board, sheets[0].name if len(sheets) == 1 else "results"), "tex")


@extend_schema(tags=["Results"])
class Bundle(ResultsView):
    @extend_schema(
        "get_results_bundle",
        summary="The counts behind the results",
        parameters=[EDITION],
        responses={(200, "application/zip"): OpenApiResponse(OpenApiTypes.BINARY, "For `sharedtask recompute`.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """Per-document counts, with no text and no names of documents."""
        return bundle_response(self.person, self.board, request)


@extend_schema(tags=["Results"])
class Editions(ApiView):
    @extend_schema("list_editions", summary="The published editions", responses=EditionSerializer(many=True))
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Oldest first. A correction's note says what changed."""
        results_are_public(self.task, self.now).require()
        publish_if_due(self.task, self.now)
        return self.paged(EditionSerializer, self.task.editions.without_content().exclude(number=None))


@extend_schema(tags=["Results"])
class RunTables(SignedInView):
    @extend_schema("get_run_analysis", summary="A run's own breakdowns", responses=ResultTablesSerializer)
    def get(self, request: Request, slug: str, name: str, pk: int) -> Response:
        """For its team once the score is visible, and for organizers."""
        if (run := self.task.runs.filter(pk=pk).first()) is None:
            raise Http404(f"This task has no run {pk}.")
        can_see_run_breakdowns(self.person, run, self.now).require()
        return self.answer(ResultTablesSerializer, _tables(run_page(run)))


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
