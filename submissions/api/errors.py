"""Errors in the data themselves: the hardest cases, and an annotated passage as a figure."""

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.presenters.requests import ip_address_of
from submissions.api.result_serializers import ResultTablesSerializer, table_fields
from submissions.api.results import EXCEL
from submissions.policy.error_viewer import can_see_errors, can_see_hardest_cases
from submissions.presenters.results.downloads import csv_response, file_prefix, latex_response, sheet_named
from submissions.presenters.results.hardest_cases import hardest_cases_page
from submissions.presenters.results.passages import SIDES, passage_response
from submissions.presenters.results.sections import Page
from submissions.services.results.error_viewer import ERROR_KINDS
from submissions.services.results.hardest_cases import latest_ranking

TEAMS = [
    OpenApiParameter("top", int, description="How many top teams. By default 3."),
    OpenApiParameter("track", str, description="Whose top teams."),
]
TABLE = OpenApiParameter("table", str, enum=["hardest-cases", "hardest-labels"], description="By default the cases.")


# The base of the routes of the hardest cases. It has no docstring, since the schema would show that for each of them.
class HardestCasesView(SignedInView):
    def page_and_prefix(self) -> tuple[Page, str]:
        """Build the page, and return it with how the names of its downloads begin."""
        board = latest_ranking(self.person, self.task, self.now)
        page = hardest_cases_page(self.person, board, self.request.query_params, self.now)
        page.require_valid()
        return page, file_prefix(board)

    def head(self, request: Request, slug: str, name: str) -> HttpResponse:
        """Show nothing, and so log nothing."""
        can_see_hardest_cases(self.person).require()
        return HttpResponse()


@extend_schema(tags=["Results"])
class HardestCases(HardestCasesView):
    @extend_schema("get_hardest_cases", summary="The hardest cases", parameters=TEAMS, responses=ResultTablesSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """For organizers: the gold items that all of the top teams missed, with their text, and counted by label."""
        page, _ = self.page_and_prefix()
        return self.respond(ResultTablesSerializer, {"tables": [table_fields(sheet) for sheet in page.sheets]})


@extend_schema(tags=["Results"])
class HardestCasesCsv(HardestCasesView):
    @extend_schema(
        "get_hardest_cases_csv",
        summary="The hardest cases as CSV",
        parameters=[*TEAMS, TABLE, EXCEL],
        responses={(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR, "In UTF-8.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """For organizers: one table of `hardest-cases/`."""
        page, prefix = self.page_and_prefix()
        sheet = sheet_named(page, request.query_params.get("table", "hardest-cases"))
        return csv_response(sheet, prefix, request.query_params)


@extend_schema(tags=["Results"])
class HardestCasesTex(HardestCasesView):
    @extend_schema(
        "get_hardest_cases_tex",
        summary="The hardest cases as booktabs LaTeX",
        parameters=[*TEAMS, TABLE],
        responses={(200, "application/x-tex"): OpenApiResponse(OpenApiTypes.STR, "Compiles alone, or in a paper.")},
    )
    def get(self, request: Request, slug: str, name: str) -> HttpResponse:
        """For organizers: one table of `hardest-cases/`."""
        page, prefix = self.page_and_prefix()
        return latex_response([sheet_named(page, request.query_params.get("table", "hardest-cases"))], prefix)


@extend_schema(tags=["Results"])
class PassageFigure(SignedInView):
    @extend_schema(
        "get_passage_figure",
        summary="An annotated passage as SVG",
        parameters=[
            OpenApiParameter("at", int, description="The offset of a character in it. By default the first passage."),
            OpenApiParameter("side", str, enum=SIDES, description="By default both: the gold and the prediction."),
            OpenApiParameter("label", str, description="Draw only this label, and what stands in its place."),
            OpenApiParameter("kind", str, enum=list(ERROR_KINDS), description="Draw only this kind of error."),
        ],
        responses={(200, "image/svg+xml"): OpenApiResponse(OpenApiTypes.STR, "The gold above the prediction.")},
    )
    def get(self, request: Request, slug: str, name: str, pk: int, number: int) -> HttpResponse:
        """For those who may open the run in the error viewer. `number` is the document's there, from 1."""
        run = self.task.runs.with_related().filter(pk=pk).first()
        if run is None:
            raise Http404(f"This task has no run {pk}.")
        can_see_errors(self.person, run, self.now).require()
        if request.method == "HEAD":  # It is shown nothing, so nothing is logged.
            return HttpResponse()
        return passage_response(self.person, run, number, request.query_params, self.now, ip_address_of(request))


urlpatterns = [
    path("tasks/<slug:name>/hardest-cases/", HardestCases.as_view(), name="api-hardest-cases"),
    path("tasks/<slug:name>/hardest-cases.csv", HardestCasesCsv.as_view(), name="api-hardest-cases-csv"),
    path("tasks/<slug:name>/hardest-cases.tex", HardestCasesTex.as_view(), name="api-hardest-cases-tex"),
    path(
        "tasks/<slug:name>/runs/<int:pk>/errors/<int:number>/passage.svg", PassageFigure.as_view(), name="api-passage"
    ),
]
