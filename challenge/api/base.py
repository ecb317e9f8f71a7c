"""What every route shares: sign-in, paging, the throttle and the one shape of a refusal."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from rest_framework import authentication, exceptions, negotiation, pagination, parsers, serializers, throttling
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from challenge.api.schema import RouteSchema
from challenge.api.tokens import TokenAuthentication
from challenge.models import Task, User
from challenge.models.challenges import SetupItem
from challenge.policy.users import Person
from challenge.presenters.requests import ip_address_of, now_of, person_in, signed_in
from challenge.refusals import Invalid
from scoring.problems import clip, listing

P = TypeVar("P", bound=SetupItem)


class Pages(pagination.PageNumberPagination):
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


class Throttle(throttling.SimpleRateThrottle):
    """One allowance for each account, or for each address that is not signed in."""

    def get_rate(self) -> str | None:
        return settings.API_RATE or None

    def get_cache_key(self, request: Request, view: APIView) -> str:
        return f"api-rate:{request.user.pk or ip_address_of(request)}"

    def allow_request(self, request: Request, view: APIView) -> bool:
        return super().allow_request(request, view) or (isinstance(view, ApiView) and view.cannot_wait())


class AnyAccept(negotiation.DefaultContentNegotiation):
    """A route has one kind of answer, so neither the Accept header nor `?format=` can make it fail."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class JsonParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None


def named(parts: QuerySet[P], name: str) -> P:
    """A challenge's task, release or agreement. Their names are public, so a refusal lists them."""
    if part := parts.filter(name=name).first():
        return part
    noun, names = parts.model._meta.verbose_name, listing(parts.values_list("name", flat=True))
    raise Http404(f"This challenge has no {noun} “{clip(name)}”. It has: {names or 'none'}.")


class ApiView(APIView):
    """A route that anyone may ask; policy decides what they get. Raise a `Refusal` to say no."""

    authentication_classes = [TokenAuthentication, authentication.SessionAuthentication]
    permission_classes = []
    parser_classes = [JsonParser, parsers.FormParser, parsers.MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AnyAccept
    throttle_classes = [Throttle]
    pagination_class = Pages
    schema = RouteSchema()
    needs_sign_in = False

    @property
    def now(self) -> datetime:
        return now_of(self.request)

    @cached_property
    def person(self) -> Person:
        """The caller in the challenge that the address names as `slug`."""
        try:
            return person_in(self.request, self.kwargs["slug"])
        except Http404:
            raise Http404(f"There is no challenge “{clip(self.kwargs['slug'])}” on this site.") from None

    @cached_property
    def task(self) -> Task:
        """The task that the address names as `name`."""
        return named(self.person.challenge.tasks.with_parts(), self.kwargs["name"])

    def cannot_wait(self) -> bool:
        """Whether a request beyond the caller's allowance passes all the same, since a window is running."""
        return False

    def body(self, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        serializer = shape(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def changes(self, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        """A PATCH's body. One with no known field is a mistake, which must not look like a saved change."""
        if body := self.body(shape):
            return body
        raise Invalid(f"The body names nothing to change. Send at least one of: {', '.join(shape().fields)}.")

    def answer(self, shape: type[serializers.Serializer[Any]], item: Any, status: int = 200) -> Response:
        return Response(shape(item, context={"view": self}).data, status)

    def paged(self, shape: type[serializers.Serializer[Any]], items: Sequence[Any] | QuerySet[Any]) -> Response:
        pages = Pages()
        page = pages.paginate_queryset(items, self.request, self)
        return pages.get_paginated_response(shape(page, many=True, context={"view": self}).data)

    def check_permissions(self, request: Request) -> None:
        if request.method not in self.allowed_methods:
            raise exceptions.MethodNotAllowed(str(request.method))
        if self.needs_sign_in and not request.user.is_authenticated:
            raise exceptions.NotAuthenticated

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        response.setdefault("Cache-Control", "private, no-store")
        return super().finalize_response(request, response, *args, **kwargs)


class SignedInView(ApiView):
    needs_sign_in = True

    @property
    def user(self) -> User:
        return signed_in(self.request)
