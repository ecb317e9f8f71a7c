"""Posting and taking down announcements."""

from datetime import datetime

from django.db import transaction

from challenge.models import Announcement, Challenge, Team, User
from challenge.refusals import required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import new_occasion, participant_emails, queue_mail
from challenge.services.recipients import without_revoked


@transaction.atomic
def announce(
    actor: User, challenge: Challenge, title: str, body: str, audience: str, now: datetime, *, by_mail: bool = True
) -> int:
    """Post an announcement and, with `by_mail`, mail it. Return how many people are mailed.

    It goes to the approved teams, and a public one also to the teams that await approval.
    Nobody whose signature was revoked is mailed.
    """
    challenge = lock_as_organizer(actor, challenge)
    announcement = challenge.announcements.create(title=title, body=body, audience=audience, created_at=now)
    record(challenge, actor, "announcement posted", announcement, now)
    if not by_mail:
        return 0
    recipients = participant_emails(challenge)
    if audience == Announcement.Audience.PUBLIC:
        waiting = challenge.memberships.filter(left_at=None, team__status=Team.Status.PENDING)
        recipients += waiting.values_list("user__email", flat=True)
    entitled = without_revoked(recipients, challenge.agreements.all())
    return queue_mail(challenge, new_occasion("announcement"), entitled, "announcement", now, announcement=announcement)


@transaction.atomic
def take_down(actor: User, announcement: Announcement, now: datetime, reason: str) -> None:
    """Delete an announcement. Its mail is not recalled."""
    challenge = lock_as_organizer(actor, announcement.challenge)
    record(challenge, actor, "announcement taken down", announcement, now, required_reason(reason))
    announcement.delete()
