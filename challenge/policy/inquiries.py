"""Who may ask the organizers, and who reads the questions and answers."""

from datetime import datetime

from django.db.models import QuerySet

from challenge.models import Challenge, Inquiry, Signature
from challenge.policy.agreements import holds
from challenge.policy.challenges import can_take_part
from challenge.policy.contact import with_contact
from challenge.policy.pages import can_read_as_participant
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict

LONGEST_TEXT = 10_000
MOST_WAITING = 10


def uses_inquiries(challenge: Challenge) -> bool:
    """Whether the challenge takes inquiries or has some. Answers can still be read after asking is turned off."""
    return challenge.take_inquiries or challenge.inquiries.exists()


def can_ask(person: Person) -> Verdict:
    """Whether the person may ask. Any team's members may, since one that is not approved may want to know why."""
    verdict = can_take_part(person)
    if not verdict:
        return verdict
    if not person.challenge.take_inquiries:
        return Verdict("no_inquiries", with_contact("This challenge takes no questions on the site.", person.challenge))
    if person.role:
        return Verdict("has_role", "Only teams ask here.")
    if person.team is None:
        return Verdict("no_team", "Create or join a team, and you can ask here.")
    return ALLOWED


def can_withdraw_inquiry(person: Person, inquiry: Inquiry) -> Verdict:
    """Whether the person may take a question back: their own, until it is answered."""
    if inquiry.asked_by != person.user:
        return Verdict("not_your_inquiry", "Only the person who asked can withdraw a question.")
    if inquiry.status != Inquiry.Status.WAITING:
        return Verdict("not_waiting", "This question no longer waits for an answer.")
    return can_take_part(person)


def readable_inquiries(person: Person) -> QuerySet[Inquiry]:
    """Return the inquiries whose own text and private answer the person may read.

    Those may quote notes. So organizers read all, and a participant only their own, since a teammate may not have
    signed. Someone whose signature is revoked loses what they asked until then.
    """
    inquiries = person.challenge.inquiries.all()
    if person.is_organizer:
        return inquiries
    if person.team is None:
        return inquiries.none()
    own = inquiries.filter(asked_by=person.user, team=person.team)
    if revoked_at := _last_revocation(person):
        return own.filter(asked_at__gt=revoked_at)
    return own


def _last_revocation(person: Person) -> datetime | None:
    """Return when the person last lost an agreement that they have not got back."""
    instants = []
    for signature in person.signatures:
        is_revoked = signature.status == Signature.Status.REVOKED and signature.user == person.user
        if is_revoked and signature.decided_at and not holds(person, signature.version.agreement):
            instants.append(signature.decided_at)
    return max(instants, default=None)


def published_inquiries(person: Person) -> QuerySet[Inquiry]:
    """Return the inquiries whose published question and answer the person may read, the latest first."""
    published = person.challenge.inquiries.filter(status=Inquiry.Status.PUBLISHED)
    if not can_read_as_participant(person):
        return published.none()
    return published.order_by("-published_at", "-pk")
