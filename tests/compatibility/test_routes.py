"""The pages of release 0.1 keep their URLs, and its API keeps its routes, methods, parameters and fields."""

from importlib import import_module

from django.urls import is_valid_path

from tests.compatibility.pins import RELEASE, assert_unbroken, recorded


def fields_of(schema, place, components):
    """Yield (fact, is_required) for a schema and all that it holds, such as ("body.file", True)."""
    if "$ref" in schema:
        schema = components[schema["$ref"].split("/")[-1]]
    if "type" in schema:
        yield f"{place}: {schema['type']}", False
    for choice in schema.get("enum", []):
        yield f"{place} = {choice}", False
    for part in schema.get("allOf", []) + schema.get("oneOf", []) + schema.get("anyOf", []):
        yield from fields_of(part, place, components)
    for name, field in schema.get("properties", {}).items():
        yield f"{place}.{name}", name in schema.get("required", [])
        yield from fields_of(field, f"{place}.{name}", components)
    for keyword, suffix in [("items", "[]"), ("additionalProperties", "{}")]:
        if isinstance(schema.get(keyword), dict):
            yield from fields_of(schema[keyword], place + suffix, components)


def inputs_of(operation, components):
    """Yield (fact, is_required) for all that a request may carry."""
    for parameter in operation.get("parameters", []):
        place = f"{parameter['in']} {parameter['name']}"
        yield place, parameter.get("required", False)
        yield from fields_of(parameter["schema"], place, components)
    body = operation.get("requestBody", {})
    for media_type, content in body.get("content", {}).items():
        yield "body", body.get("required", False)
        yield f"body as {media_type}", False
        yield from fields_of(content["schema"], "body", components)


def describe_operation(operation, components):
    """What it offers, and what it requires. An answer's fields must exist, but need not be in every answer."""
    offers = {f"operationId {operation['operationId']}"}
    requires = set()
    for scheme in operation.get("security", []):
        offers.add(f"sign-in by {' '.join(scheme) or 'nothing'}")
    for fact, is_required in inputs_of(operation, components):
        offers.add(fact)
        if is_required:
            requires.add(fact)
    for status, response in operation["responses"].items():
        offers.add(status)
        for media_type, content in response.get("content", {}).items():
            offers.add(f"{status} as {media_type}")
            offers.update(fact for fact, _ in fields_of(content.get("schema", {}), status, components))
    # A field's type already says that it exists.
    typed = {fact.partition(": ")[0] for fact in offers if ": " in fact}
    return {"offers": sorted(offers - typed), "requires": sorted(requires)}


def places_in(facts):
    return {fact.partition(": ")[0] for fact in facts}


def breaks(then, now):
    for route, old in then.items():
        if route not in now:
            yield f"{route} is gone"
            continue
        offered = set(now[route]["offers"]) | places_in(now[route]["offers"])
        for fact in old["offers"]:
            if fact not in offered:
                yield f"{route} has lost “{fact}”"
        for place in now[route]["requires"]:
            parent = place.rpartition(".")[0]
            is_inside_an_addition = parent and parent not in places_in(old["offers"])
            if place not in old["requires"] and not is_inside_an_addition:
                yield f"{route} now requires “{place}”"


def test_the_api_is_only_added_to(client, db):
    schema = client.get("/api/v1/schema/").json()
    now = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            now[f"{method.upper()} {path}"] = describe_operation(operation, schema["components"]["schemas"])
    assert_unbroken(breaks(recorded("api", now), now))


def test_pages_keep_their_urls(client, db):
    urls = (RELEASE / "pages.txt").read_text().split()
    assert not is_valid_path("/challenges/c/tasks/t/no-such-page/")
    assert_unbroken(f"{url} is gone" for url in urls if not is_valid_path(url))
    assert client.get("/api/v1/docs/").status_code == 200  # Any URL under the API resolves, if only to a refusal.


def test_another_server_finds_the_wsgi_application():
    assert callable(import_module("sharedtask.wsgi").application)
