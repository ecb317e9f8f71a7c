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

Node = dict[str, Any]
INSIDE = "/api/v1/challenges/{slug}/"
TOPICS = ["Challenges", "Teams", "Agreements", "Data", "Resources", "Tasks", "Runs", "Results"]
WORDS = {"string": "text", "date-time": "time", "binary": "file", "email": "email address", "uri": "address"}


@cache
def openapi() -> Node:
    document: Node = SchemaGenerator().get_schema(public=True)
    return document | {"tags": [{"name": topic} for topic in TOPICS]}


class Schema(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(openapi())


@dataclass(frozen=True)
class Kind:
    """A value's type in words, followed by the name of the object that it holds, if any."""

    words: str = ""
    shape: str = ""


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    required: bool
    nullable: bool
    description: str


def _kind(node: Node) -> Kind:
    node = node.get("allOf", [node])[0]
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        is_page = name.startswith("Paginated")
        return Kind("page of ", name.removeprefix("Paginated").removesuffix("List")) if is_page else Kind("", name)
    if node.get("type") == "array":
        inner = _kind(node["items"])
        return Kind(f"list of {inner.words}", inner.shape)
    if "enum" in node:
        return Kind(" | ".join(str(choice) for choice in node["enum"] if choice))
    plain = node.get("type", "any value")
    words = WORDS.get(node.get("format", "")) or WORDS.get(plain, plain)
    return Kind(f"{words}, up to {node['maxLength']:,} characters" if "maxLength" in node else words)


def _fields(shape: Node) -> list[Field]:
    required = shape.get("required", [])
    return [
        Field(name, _kind(node), name in required, node.get("nullable", False), node.get("description", ""))
        for name, node in shape.get("properties", {}).items()
    ]


def _answers(operation: Node) -> list[Node]:
    answers = []
    for status, answer in operation["responses"].items():
        content = answer.get("content", {})
        json = content.get("application/json")
        kind = _kind(json["schema"]) if json else Kind(" or ".join(content) or "no body")
        if status != "4XX":
            answers.append({"status": status, "kind": kind, "description": content and answer["description"]})
    return answers


def _route(path: str, method: str, operation: Node, shapes: Node) -> Node:
    bodies = operation.get("requestBody", {}).get("content", {})
    body = _kind(next(iter(bodies.values()))["schema"]) if bodies else None
    query = [each for each in operation.get("parameters", []) if each["in"] == "query" and "page" not in each["name"]]
    return {
        **operation,
        "method": method.upper(),
        "path": path.replace(INSIDE, "…/") if path != INSIDE else path,
        "is_public": {} in operation.get("security", []),
        "query": [
            Field(each["name"], _kind(each["schema"]), each.get("required", False), False, each.get("description", ""))
            for each in query
        ],
        "body": _fields(shapes[body.shape]) if body else [],
        "only_multipart": list(bodies) == ["multipart/form-data"],
        "answers": _answers(operation),
    }


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    document = openapi()
    shapes = document["components"]["schemas"]
    topics: dict[str, list[Node]] = {topic: [] for topic in TOPICS}
    # The challenge itself first, then the order of the routes.
    for path, operations in sorted(document["paths"].items(), key=lambda item: not INSIDE.startswith(item[0])):
        for method, operation in operations.items():
            topics.setdefault(operation["tags"][0], []).append(_route(path, method, operation, shapes))
    answered = [name for name in sorted(shapes) if not name.endswith("Request") and not name.startswith("Paginated")]
    context = {
        "topics": [(topic, routes) for topic, routes in topics.items() if routes],
        "shapes": [(name, _fields(shapes[name])) for name in answered],
        "site_url": settings.SITE_URL,
        "rate": settings.API_RATE.replace("/", " requests per "),
    }
    return render(request, "api/docs.html", context)
