"""Writes the audit log."""

from datetime import datetime

from challenge.models import AuditEntry, Challenge, User


def record(
    challenge: Challenge | None, actor: User | None, action: str, subject: object, now: datetime, reason: str = ""
) -> None:
    """Add an entry to the audit log. Call inside the transaction that makes the change.

    `subject` is stored as its text. No challenge means the whole site, and no actor means a command or the worker.
    """
    AuditEntry.objects.create(
        challenge=challenge, actor=actor, action=action, subject=str(subject), at=now, reason=reason
    )
