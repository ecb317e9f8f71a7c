"""Saves and deletes the documents of a dataset version in short transactions, so that uploads get in between."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from operator import attrgetter

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

import scoring
from challenge.models import Document, DocumentSet
from challenge.services.steps import report_step

BATCH_SIZE = 5000
# No edit takes this long, so a set that is still waiting for its version was left by a crash.
ABANDONED_AFTER = timedelta(days=1)
_COLUMNS = ("document_set_id", "name", "text_hash", "kinds", "identity", "answers", "background")


@contextmanager
def pending_document_set() -> Iterator[DocumentSet]:
    """Give a new, empty set. It is deleted after the block, unless a version has taken it by then."""
    document_set = DocumentSet.objects.create(pending_since=timezone.now())
    try:
        yield document_set
    finally:
        with suppress(DatabaseError):  # Then the sweep does it.
            is_unused = DocumentSet.objects.filter(pk=document_set.pk, version=None).exists()
            while is_unused and _delete_some(document_set):
                pass


def save_documents(document_set: DocumentSet, documents: Sequence[scoring.DocumentDescription]) -> None:
    """Add the documents to the set. This is plain SQL, since making a million model instances takes a minute."""
    placeholders = ", ".join(["%s"] * len(_COLUMNS))
    insert = f"INSERT INTO {Document._meta.db_table} ({', '.join(_COLUMNS)}) VALUES ({placeholders})"
    # In the order of their index, each batch writes only a few of its pages.
    ordered = sorted(documents, key=attrgetter("identity"))
    for start in range(0, len(ordered), BATCH_SIZE):
        report_step(f"Saving its documents: {start:,} of {len(ordered):,}")
        rows = [_row(document_set, document) for document in ordered[start : start + BATCH_SIZE]]
        with _giving_way(len(rows)), connection.cursor() as cursor:
            cursor.executemany(insert, rows)


def _row(document_set: DocumentSet, document: scoring.DocumentDescription) -> tuple[int | str, ...]:
    kinds = json.dumps(sorted(document.kinds))
    answers = json.dumps(document.answers)
    return document_set.pk, document.name, document.text_hash, kinds, document.identity, answers, document.background


def delete_unused_documents(now: datetime) -> None:
    """Delete one batch of the documents that no version has, or is about to."""
    is_not_awaited = Q(pending_since=None) | Q(pending_since__lt=now - ABANDONED_AFTER)
    for document_set in DocumentSet.objects.filter(is_not_awaited, version=None):
        if _delete_some(document_set):
            return


def _delete_some(document_set: DocumentSet) -> bool:
    """Delete a batch of the set's documents, and the set with its last. Return whether it is still there."""
    ids = list(document_set.documents.values_list("pk", flat=True)[:BATCH_SIZE])
    has_more = len(ids) == BATCH_SIZE
    with _giving_way(len(ids)):
        if has_more:
            Document.objects.filter(pk__in=ids).delete()
        else:
            DocumentSet.objects.filter(pk=document_set.pk).delete()
    return has_more


@contextmanager
def _giving_way(row_count: int) -> Iterator[None]:
    """Make the block a transaction, and after a full batch leave SQLite's one write lock free for as long again.

    SQLite keeps no queue for its lock: those who wait only try now and then.
    """
    with transaction.atomic():
        started = time.monotonic()
        yield
    if connection.vendor == "sqlite" and row_count == BATCH_SIZE:
        time.sleep(time.monotonic() - started)
