"""The table of systems across a whole challenge. It needs no sign-in, and has no rows until results are published."""

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView
from submissions.api.result_serializers import ResultTableSerializer, table_fields
from submissions.api.results import EXCEL
from submissions.presenters.results.challenge_systems import challenge_systems_sheet, systems_file_prefix
from submissions.presenters.results.downloads import csv_response, latex_response


@extend_schema(tags=["Results"])
class Systems(ApiView):
    @extend_schema("get_systems", summary="The systems of all tasks", responses=ResultTableSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Each team that a published edition lists, with its affiliation, its answers and its tasks."""
        sheet = challenge_systems_sheet(self.person.challenge, self.now)
        return self.respond(ResultTableSerializer, table_fields(sheet))


@extend_schema(tags=["Results"])
class SystemsCsv(ApiView):
    @extend_schema(
        "get_systems_csv",
        summary="The systems as CSV",
        parameters=[EXCEL],
        responses={(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR, "In UTF-8.")},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The table of `systems/`."""
        challenge = self.person.challenge
        sheet = challenge_systems_sheet(challenge, self.now)
        return csv_response(sheet, systems_file_prefix(challenge), request.query_params)


@extend_schema(tags=["Results"])
class SystemsTex(ApiView):
    @extend_schema(
        "get_systems_tex",
        summary="The systems as booktabs LaTeX",
        responses={(200, "application/x-tex"): OpenApiResponse(OpenApiTypes.STR, "Compiles alone, or in a paper.")},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The table of `systems/`."""
        challenge = self.person.challenge
        return latex_response([challenge_systems_sheet(challenge, self.now)], systems_file_prefix(challenge))


urlpatterns = [
    path("systems/", Systems.as_view(), name="api-systems"),
    path("systems.csv", SystemsCsv.as_view(), name="api-systems-csv"),
    path("systems.tex", SystemsTex.as_view(), name="api-systems-tex"),
]
