"""Tables as lines of JSON that fit either database. Django's own serializer would cut times to milliseconds."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

# Tables that a restored site fills anew: sessions, the queue's messages, what running machines report, and bundles.
SKIPPED_LABELS = ("sessions.", "django_q.", "challenge.heartbeat", "submissions.inbox", "submissions.storedbundle")
BATCH_SIZE = 200


def backed_up_models(apps: Any) -> list[Any]:
    """The models in this app registry whose tables belong in a backup."""
    backed_up = []
    for model in apps.get_models(include_auto_created=True):
        has_own_table = model._meta.managed and not model._meta.proxy
        if has_own_table and not model._meta.label_lower.startswith(SKIPPED_LABELS):
            backed_up.append(model)
    return backed_up


@contextmanager
def snapshot() -> Iterator[None]:
    """Make every query inside see the database at one moment, without making any writer wait."""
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
    """A value that JSON has no type for, as text that its field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def dump_rows(model: Any) -> Iterator[bytes]:
    """Yield a table's rows as lines of JSON."""
    columns = [field.attname for field in model._meta.concrete_fields]
    for row in model._base_manager.order_by("pk").values(*columns).iterator(BATCH_SIZE):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def insert_rows(model: Any, lines: Iterable[bytes]) -> None:
    """Insert the rows that `dump_rows` wrote.

    `model` must be a migration's copy of the model: its automatic dates are switched off, so that stored ones stay.
    """
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, models.DateField):
            field.auto_now = field.auto_now_add = False

    def read_row(line: bytes) -> Any:
        values = {name: fields[name].to_python(value) for name, value in json.loads(line).items()}
        return model(**values)

    rows = map(read_row, lines)
    while batch := list(islice(rows, BATCH_SIZE)):
        model._base_manager.bulk_create(batch)
