"""Asking the organizers, and their answers. No question or answer goes into mail or the audit log."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction

from challenge.models import Challenge, Inquiry, Role, User
from challenge.policy.inquiries import MOST_WAITING, can_ask, can_withdraw_inquiry, readable_inquiries
from challenge.policy.users import Person
from challenge.refusals import Conflict, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as, lock_as_organizer
from challenge.services.mail import new_occasion, participant_emails, queue_mail, staff_emails
from challenge.services.recipients import without_revoked

Status = Inquiry.Status


@transaction.atomic
def ask(user: User, challenge: Challenge, text: str, now: datetime) -> Inquiry:
    """Put a question to the organizers, and tell them. If the same one is waiting already, return that."""
    person = lock_as(user, challenge)
    can_ask(person).require()
    assert person.team is not None
    waiting = person.team.inquiries.filter(status=Status.WAITING)
    if same := waiting.filter(asked_by=user, text=text).first():
        return same
    if waiting.count() >= MOST_WAITING:
        raise Conflict(
            "too_many_inquiries",
            f"{MOST_WAITING} of your team's questions are waiting. Withdraw one, or await an answer.",
        )
    inquiry = challenge.inquiries.create(team=person.team, asked_by=user, asked_at=now, text=text)
    record(challenge, user, "inquiry asked", inquiry, now)
    _mail(inquiry, staff_emails(challenge, Role.Kind.ORGANIZER), "inquiry_asked", now)
    return inquiry


@transaction.atomic
def withdraw_inquiry(user: User, inquiry: Inquiry, now: datetime) -> None:
    """Take back one's own question, which then no longer waits for the organizers."""
    person = lock_as(user, inquiry.challenge)
    inquiry.refresh_from_db()
    can_withdraw_inquiry(person, inquiry).require()
    inquiry.status = Status.CLOSED
    inquiry.save()
    record(person.challenge, user, "inquiry withdrawn", inquiry, now)


@transaction.atomic
def answer_in_private(actor: User, inquiry: Inquiry, answer: str, now: datetime) -> None:
    """Give or correct the answer that only the asker reads, and tell them. The same answer again changes nothing."""
    challenge = _lock(actor, inquiry)
    if answer == inquiry.answer:
        return
    is_correction = bool(inquiry.answer)
    inquiry.answer = answer
    inquiry.answered_at = now
    if inquiry.status != Status.PUBLISHED:
        inquiry.status = Status.ANSWERED
    inquiry.save()
    record(challenge, actor, "inquiry answered", inquiry, now)
    if asker_can_read(inquiry):
        _mail(inquiry, [inquiry.asked_by.email], "inquiry_answered", now, is_correction=is_correction)


@transaction.atomic
def publish_answer(actor: User, inquiry: Inquiry, question: str, answer: str, now: datetime) -> None:
    """Publish an edited question with its answer for all teams, or correct what is published, and tell them all."""
    challenge = _lock(actor, inquiry)
    is_correction = inquiry.status == Status.PUBLISHED
    if is_correction and (question, answer) == (inquiry.published_question, inquiry.published_answer):
        return
    if is_correction:
        inquiry.corrected_at = now
    else:
        inquiry.published_at = now
    inquiry.status = Status.PUBLISHED
    inquiry.published_question = question
    inquiry.published_answer = answer
    inquiry.save()
    record(challenge, actor, "answer corrected" if is_correction else "answer published", inquiry, now)
    _mail(inquiry, _readers(inquiry), "answer_published", now, is_correction=is_correction)


@transaction.atomic
def unpublish_answer(actor: User, inquiry: Inquiry, now: datetime, reason: str) -> None:
    """Take a published answer down, and tell the teams why. Without a private answer, the question waits again."""
    reason = required_reason(reason)
    challenge = _lock(actor, inquiry)
    if inquiry.status != Status.PUBLISHED:
        raise Conflict("not_published", "This answer is not published.")
    inquiry.status = Status.ANSWERED if inquiry.answer else Status.WAITING
    inquiry.published_at = None
    inquiry.corrected_at = None
    inquiry.save()
    record(challenge, actor, "answer unpublished", inquiry, now, reason)
    _mail(inquiry, _readers(inquiry), "answer_unpublished", now, reason=reason)


def asker_can_read(inquiry: Inquiry) -> bool:
    """Whether the person who asked can still open the inquiry, which they cannot after leaving their team."""
    asker = Person.of(inquiry.asked_by, inquiry.challenge)
    return readable_inquiries(asker).filter(pk=inquiry.pk).exists()


def _lock(actor: User, inquiry: Inquiry) -> Challenge:
    """Lock the inquiry's challenge for an organizer, and read the inquiry anew."""
    challenge = lock_as_organizer(actor, inquiry.challenge)
    inquiry.refresh_from_db()
    return challenge


def _readers(inquiry: Inquiry) -> set[str]:
    """Return who is told of a published answer: the approved teams, and the asker even if theirs is not."""
    challenge = inquiry.challenge
    emails = without_revoked(participant_emails(challenge), challenge.agreements.all())
    if asker_can_read(inquiry):
        emails.add(inquiry.asked_by.email)
    return emails


def _mail(inquiry: Inquiry, to: Iterable[str], template: str, now: datetime, **context: Any) -> None:
    key = new_occasion(f"inquiry:{inquiry.pk}")
    queue_mail(inquiry.challenge, key, to, template, now, inquiry=inquiry, **context)
