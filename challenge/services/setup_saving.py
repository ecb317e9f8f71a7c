"""Saves one form's change to the set-up, unless the organizer turns down what follows from it."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db import IntegrityError, transaction

from challenge.long_reads import reading_unlocked
from challenge.models import Challenge, User
from challenge.models.setup_items import SetupItem
from challenge.policy.setup_items import can_edit_item
from challenge.refusals import Conflict
from challenge.services.effects import Effects, Snapshot, take_effect
from challenge.services.timeline import Edit, editing


def save_setup(
    actor: User,
    challenge: Challenge,
    row: Challenge | SetupItem,
    now: datetime,
    reason: str,
    *,
    changes: Sequence[str],
    write: Callable[[], None],
    confirm: Callable[[Edit, Effects], None],
) -> Edit:
    """Add or change a set-up item, or change the challenge's own settings.

    `write` stores the row, and `changes` describes that for the audit log. `confirm` gets the checked edit and its
    effects before they are committed, and undoes them by raising. `write` may be undone and called again.
    """
    is_new = row.pk is None
    action = f"{row._meta.verbose_name} {'added' if is_new else 'changed'}"

    @reading_unlocked
    @transaction.atomic
    def save() -> Edit:
        if is_new:
            row.pk = None  # An attempt that was undone may have given it one.
        with editing(actor, challenge, now, action, reason) as edit:
            if isinstance(row, Challenge):
                name = row.slug
            else:
                name = row.name
                can_edit_item(row).require()
            before = Snapshot(challenge)
            write()
            edit.subject = "\n".join([name, *changes])
        confirm(edit, take_effect(before, now, reason))
        return edit

    try:
        return save()
    except IntegrityError:
        raise Conflict("name_taken", "That name has just been taken. Choose another.") from None
