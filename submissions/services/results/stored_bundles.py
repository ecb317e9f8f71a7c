"""Keeps a published edition's bundle, so that it is built once and not for each download."""

import hashlib
import threading

from submissions.models import StoredBundle
from submissions.services.results.board import Board
from submissions.services.results.bundle import build_bundle

# Those who ask for a large bundle together wait for one build.
_building = threading.Lock()


def bundle_of(board: Board) -> bytes:
    """Return the edition's bundle. It is built if none is stored, or if a later edition has hidden names since."""
    edition = board.edition
    assert edition is not None
    if edition.number is None:
        return build_bundle(board)
    if content := _stored_content(board):
        return content
    with _building:
        if content := _stored_content(board):
            return content
        content = build_bundle(board)
        StoredBundle.objects.bulk_create(
            [StoredBundle(edition=edition, made_from=_state_of(board), content=content)],
            update_conflicts=True,
            unique_fields=["edition"],
            update_fields=["made_from", "content"],
        )
    return content


def _stored_content(board: Board) -> bytes:
    current = StoredBundle.objects.filter(edition=board.edition, made_from=_state_of(board))
    return bytes(current.values_list("content", flat=True).first() or b"")


def _state_of(board: Board) -> str:
    """Return a hash of all that can differ between two bundles of one edition."""
    edition = board.edition
    assert edition is not None
    names = (board.task.challenge.slug, board.task.name)
    state = (edition.build, names, sorted(edition.pseudonyms.items()), sorted(edition.unlisted))
    return hashlib.sha256(repr(state).encode()).hexdigest()
