"""The base views of every route: sign-in, the throttle, and reading and writing through serializers."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.http import Http404
from rest_framework import authentication, exceptions, parsers, serializers, throttling
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from challenge.api.protocol import FirstRenderer, JsonParser, Pagination
from challenge.api.schema import RouteSchema
from challenge.api.tokens import TokenAuthentication
from challenge.models import Task, User
from challenge.models.setup_items import SetupItem
from challenge.policy.users import Person
from challenge.presenters.requests import ip_address_of, now_of, person_in, signed_in
from challenge.refusals import Invalid
from scoring.wording import clip, listing

Item = TypeVar("Item", bound=SetupItem)
SerializerClass = type[serializers.Serializer[Any]]


class Throttle(throttling.SimpleRateThrottle):
    """One allowance of requests for each account, or for each IP address that is not signed in."""

    def get_rate(self) -> str | None:
        return settings.API_RATE or None

    def get_cache_key(self, request: Request, view: APIView) -> str:
        return f"api-rate:{request.user.pk or ip_address_of(request)}"

    def allow_request(self, request: Request, view: APIView) -> bool:
        if super().allow_request(request, view):
            return True
        return isinstance(view, ApiView) and view.cannot_wait()


def get_by_name(items: QuerySet[Item], name: str) -> Item:
    """Find a challenge's task, release or agreement. Their names are public, so the 404 lists them."""
    with suppress(ObjectDoesNotExist):
        return items.get(name=name)
    noun = items.model._meta.verbose_name
    names = listing(items.values_list("name", flat=True))
    raise Http404(f"This challenge has no {noun} “{clip(name)}”. It has: {names or 'none'}.")


class ApiView(APIView):
    """A route that anyone may ask; policy decides what they get. Raise a `Refusal` to say no."""

    authentication_classes = [TokenAuthentication, authentication.SessionAuthentication]
    permission_classes = []
    parser_classes = [JsonParser, parsers.FormParser, parsers.MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = FirstRenderer
    throttle_classes = [Throttle]
    pagination_class = Pagination
    schema = RouteSchema()
    needs_sign_in = False

    @property
    def now(self) -> datetime:
        return now_of(self.request)

    @cached_property
    def person(self) -> Person:
        """The caller in the challenge that the URL names as `slug`."""
        try:
            return person_in(self.request, self.kwargs["slug"])
        except Http404:
            raise Http404(f"There is no challenge “{clip(self.kwargs['slug'])}” on this site.") from None

    @cached_property
    def task(self) -> Task:
        """The task that the URL names as `name`."""
        return get_by_name(self.person.challenge.tasks.with_related(), self.kwargs["name"])

    def cannot_wait(self) -> bool:
        """Whether a request beyond the caller's allowance passes all the same, since a window is running."""
        return False

    def body(self, serializer_class: SerializerClass) -> dict[str, Any]:
        """The request's body, validated by the serializer."""
        serializer = serializer_class(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def changes(self, serializer_class: SerializerClass) -> dict[str, Any]:
        """The validated body of a PATCH. One with no known field is refused: it must not look like a saved change."""
        body = self.body(serializer_class)
        if not body:
            known_fields = ", ".join(serializer_class().fields)
            raise Invalid(f"The body names nothing to change. Send at least one of: {known_fields}.")
        return body

    def respond(self, serializer_class: SerializerClass, item: Any, status: int = 200) -> Response:
        """Respond with one object. The serializer finds this view in `context["view"]`."""
        serializer = serializer_class(item, context={"view": self})
        return Response(serializer.data, status)

    def paged(self, serializer_class: SerializerClass, items: Sequence[Any] | QuerySet[Any]) -> Response:
        """Respond with the page of a list that the request asks for."""
        paginator = Pagination()
        page = paginator.paginate_queryset(items, self.request, self)
        serializer = serializer_class(page, many=True, context={"view": self})
        return paginator.get_paginated_response(serializer.data)

    def check_permissions(self, request: Request) -> None:
        """Refuse a wrong method first (405), and then a missing sign-in (401)."""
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
