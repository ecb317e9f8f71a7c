from datetime import datetime

from challenge.models import AuditEntry, Challenge, User


def record(
    challenge: Challenge | None, actor: User | None, action: str, subject: object, now: datetime, reason: str = ""
) -> None:
    AuditEntry.objects.create(
        challenge=challenge, actor=actor, action=action, subject=str(subject), at=now, reason=reason
    )
