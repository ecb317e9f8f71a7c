"""Tables as lines of JSON that fit either database. Django's own serializer would cut times to milliseconds."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

# Made anew by a restored site: sign-ins, wake-up messages and signs of life.
PASSING = ("sessions.", "django_q.", "challenge.heartbeat")
BATCH = 200


def tables(apps: Any) -> list[Any]:
    every = apps.get_models(include_auto_created=True)
    kept = [model for model in every if model._meta.managed and not model._meta.proxy]
    return [model for model in kept if not model._meta.label_lower.startswith(PASSING)]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and no writer has to wait."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # Django's transactions take the write lock here.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def lines_of(model: Any) -> Iterator[bytes]:
    columns = [field.attname for field in model._meta.concrete_fields]
    for row in model._base_manager.order_by("pk").values(*columns).iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def insert(model: Any, lines: Iterable[bytes]) -> None:
    """`model` is a migration's copy of the model, which this may alter."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, models.DateField):
            field.auto_now = field.auto_now_add = False
    rows = (
        model(**{name: fields[name].to_python(value) for name, value in json.loads(line).items()}) for line in lines
    )
    while batch := list(islice(rows, BATCH)):
        model._base_manager.bulk_create(batch)
