"""The end of an agreement: asking those who downloaded to attest that their copies are gone, and recording it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet

from challenge.models import Agreement, Attestation, Challenge, User
from challenge.policy.attestations import can_attest, yet_to_attest
from challenge.refusals import Invalid
from challenge.services.audit import record
from challenge.services.locks import lock_as, lock_challenge
from challenge.services.mail import new_occasion, queue_mail

MOST_MAILS = 4  # The request, and three reminders.
REMIND_AFTER = timedelta(days=7)


@transaction.atomic
def attest(user: User, agreement: Agreement, name: str, now: datetime) -> Attestation:
    """Record, under a typed name, that the user has destroyed every copy of the agreement's data."""
    person = lock_as(user, agreement.challenge)
    agreement.refresh_from_db()
    can_attest(person, agreement, now).require()
    if not name.strip():
        raise Invalid("Type your full name to attest.")
    attestation = agreement.attestations.create(
        user=user,
        at=now,
        account=user.email,
        person_name=" ".join(name.split()),
        team_name=person.latest_team_name,
    )
    record(person.challenge, user, "destruction attested", agreement, now)
    return attestation


def ask_for_attestations(now: datetime) -> None:
    """Mail those who have yet to attest: as an agreement ends, and then weekly. With nothing due, this is one query."""
    for agreement in _due_for_mail(now):
        with transaction.atomic():
            lock_challenge(agreement.challenge)
            still_due = _due_for_mail(now).filter(pk=agreement.pk).first()  # Another machine may have been first.
            if still_due:
                _ask(still_due, now)


def _due_for_mail(now: datetime) -> QuerySet[Agreement]:
    """Return the agreements that have ended, and about whose end nobody was mailed yet, or not for a week."""
    ended = Agreement.objects.filter(destroy_by__at__lte=now).exclude(challenge__status=Challenge.Status.DRAFT)
    not_asked = Q(asked_at=None) | Q(asked_at__lt=F("destroy_by__at"))
    needs_reminder = Q(times_asked__lt=MOST_MAILS, asked_at__lte=now - REMIND_AFTER)
    return ended.filter(not_asked | needs_reminder)


def _ask(agreement: Agreement, now: datetime) -> None:
    """Queue one round of mail, and count it. An end that was moved to a later day starts the count again."""
    assert agreement.destroy_by is not None
    is_reminder = agreement.asked_at is not None and agreement.asked_at >= agreement.destroy_by.at
    agreement.times_asked = agreement.times_asked + 1 if is_reminder else 1
    agreement.asked_at = now
    agreement.save(update_fields=["times_asked", "asked_at"])
    emails = [user.email for user in yet_to_attest(agreement)]
    key = new_occasion(f"attestation:{agreement.pk}")
    queue_mail(agreement.challenge, key, emails, "attestation", now, agreement=agreement, is_reminder=is_reminder)
