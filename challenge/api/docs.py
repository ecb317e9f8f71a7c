"""The OpenAPI schema, and a page made from it that needs no script."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView

# Any object in the OpenAPI document.
SchemaNode = dict[str, Any]
CHALLENGE_PATH = "/api/v1/challenges/{slug}/"
TOPICS = ["Challenges", "Teams", "Agreements", "Data", "Resources", "Tasks", "Runs", "Results", "Papers"]
TYPE_WORDS = {"string": "text", "date-time": "time", "binary": "file", "email": "email address", "uri": "address"}


@cache
def openapi() -> SchemaNode:
    """The OpenAPI document. It is built once per process and cached."""
    document: SchemaNode = SchemaGenerator().get_schema(public=True)
    return document | {"tags": [{"name": topic} for topic in TOPICS]}


class Schema(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(openapi())


@dataclass(frozen=True)
class Kind:
    """A value's type in words, followed by the name of the object that it holds, if any."""

    words: str = ""
    object_name: str = ""


@dataclass(frozen=True)
class Field:
    """A row in a table of fields or query parameters."""

    name: str
    kind: Kind
    required: bool
    nullable: bool
    description: str


def _kind(node: SchemaNode) -> Kind:
    """Describe the type of a schema, such as "list of text" or "page of Run"."""
    if "allOf" in node:  # This wraps a reference that has a description of its own.
        node = node["allOf"][0]
    if "$ref" in node:
        name = node["$ref"].split("/")[-1]
        if name.startswith("Paginated"):
            return Kind("page of ", name.removeprefix("Paginated").removesuffix("List"))
        return Kind("", name)
    if node.get("type") == "array":
        inner = _kind(node["items"])
        return Kind(f"list of {inner.words}", inner.object_name)
    if "enum" in node:
        return Kind(" | ".join(str(choice) for choice in node["enum"] if choice))
    json_type = node.get("type", "any value")
    words = TYPE_WORDS.get(node.get("format", "")) or TYPE_WORDS.get(json_type, json_type)
    if "maxLength" in node:
        words += f", up to {node['maxLength']:,} characters"
    return Kind(words)


def _fields(schema: SchemaNode) -> list[Field]:
    """The fields of an object's schema."""
    required = schema.get("required", [])
    fields = []
    for name, node in schema.get("properties", {}).items():
        nullable = node.get("nullable", False)
        fields.append(Field(name, _kind(node), name in required, nullable, node.get("description", "")))
    return fields


def _query_fields(operation: SchemaNode) -> list[Field]:
    """A route's query parameters, without those for paging, which the page explains once."""
    fields = []
    for parameter in operation.get("parameters", []):
        if parameter["in"] != "query" or "page" in parameter["name"]:
            continue
        required = parameter.get("required", False)
        description = parameter.get("description", "")
        fields.append(Field(parameter["name"], _kind(parameter["schema"]), required, False, description))
    return fields


def _responses(operation: SchemaNode) -> list[SchemaNode]:
    """A route's responses, without the refusal, which the page explains once."""
    responses = []
    for status, response in operation["responses"].items():
        if status == "4XX":
            continue
        content = response.get("content", {})
        if "application/json" in content:
            kind = _kind(content["application/json"]["schema"])
        else:
            kind = Kind(" or ".join(content) or "no body")
        description = response["description"] if content else ""
        responses.append({"status": status, "kind": kind, "description": description})
    return responses


def _route(path: str, method: str, operation: SchemaNode, schemas: SchemaNode) -> SchemaNode:
    """What the page shows of one method on one path."""
    bodies_by_media_type = operation.get("requestBody", {}).get("content", {})
    body_fields = []
    if bodies_by_media_type:
        first_body = next(iter(bodies_by_media_type.values()))
        object_name = _kind(first_body["schema"]).object_name
        body_fields = _fields(schemas[object_name])
    if path != CHALLENGE_PATH:
        path = path.replace(CHALLENGE_PATH, "…/")
    return {
        **operation,
        "method": method.upper(),
        "path": path,
        "is_public": {} in operation.get("security", []),
        "query": _query_fields(operation),
        "body": body_fields,
        "only_multipart": list(bodies_by_media_type) == ["multipart/form-data"],
        "responses": _responses(operation),
    }


def _routes_by_topic(document: SchemaNode) -> list[tuple[str, list[SchemaNode]]]:
    """Each topic that has routes, with them. The paths down to a challenge come first; the rest keep their order."""
    topics: dict[str, list[SchemaNode]] = {topic: [] for topic in TOPICS}
    for path in sorted(document["paths"], key=lambda path: not CHALLENGE_PATH.startswith(path)):
        for method, operation in document["paths"][path].items():
            route = _route(path, method, operation, document["components"]["schemas"])
            topics.setdefault(operation["tags"][0], []).append(route)
    return [(topic, routes) for topic, routes in topics.items() if routes]


def _response_objects(schemas: SchemaNode) -> list[tuple[str, list[Field]]]:
    """The name and fields of each object that a response can hold."""
    objects = []
    for name in sorted(schemas):
        if not name.endswith("Request") and not name.startswith("Paginated"):
            objects.append((name, _fields(schemas[name])))
    return objects


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    """Show the API's reference page."""
    document = openapi()
    context = {
        "topics": _routes_by_topic(document),
        "objects": _response_objects(document["components"]["schemas"]),
        "site_url": settings.SITE_URL,
        "rate": settings.API_RATE.replace("/", " requests per "),
    }
    return render(request, "api/docs.html", context)
