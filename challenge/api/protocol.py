"""The API's own versions of DRF's pagination, content negotiation and JSON parser."""

import re
from typing import Any

from rest_framework import exceptions, negotiation, pagination, parsers
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from challenge.refusals import Invalid


class Pagination(pagination.PageNumberPagination):
    """Numbered pages. A bad `page_size` is refused, where DRF would ignore it."""

    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 500
    invalid_page_message = "This list has no such page. Start at page 1 and follow “next”."

    def get_page_size(self, request: Request) -> int | None:
        wanted = request.query_params.get(self.page_size_query_param, str(self.page_size))
        if not re.fullmatch(r"[1-9][0-9]{0,99}", wanted):
            raise Invalid(f"page_size: Give a whole number from 1 to {self.max_page_size}.")
        return min(int(wanted), self.max_page_size)

    def get_schema_operation_parameters(self, view: APIView) -> list[Any]:
        parameters = super().get_schema_operation_parameters(view)
        for parameter in parameters:
            parameter["schema"]["minimum"] = 1
        return parameters


class FirstRenderer(negotiation.DefaultContentNegotiation):
    """Always picks the route's first renderer, so neither the Accept header nor `?format=` can make it fail."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class JsonParser(parsers.JSONParser):
    """Parses JSON, and refuses a body that is nested too deeply for Python."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None
