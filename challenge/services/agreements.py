"""Wording agreements, signing them, and deciding on signatures."""

import os
from datetime import datetime
from typing import IO

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from challenge.models import Agreement, AgreementVersion, AuditEntry, Challenge, Role, Signature, StoredFile, User
from challenge.policy import agreements as policy
from challenge.policy.new_signers import is_new_signer
from challenge.policy.teams import needs_approval
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.files import is_pdf, write_file
from challenge.services.locks import lock_as, lock_as_organizer
from challenge.services.mail import queue_mail, staff_emails

Status = Signature.Status


def set_text(agreement: Agreement, text: str, now: datetime, *, sign_again: bool = True) -> AgreementVersion:
    """Return the agreement's version for this text, adding one if the wording or the need for evidence changed.

    With `sign_again`, a new wording makes earlier signatures invalid. Call inside `editing`.
    """
    text = "\n".join(text.splitlines()).strip()
    if not text or "\0" in text:
        raise Invalid(f"Agreement “{agreement.name}” has no readable text. Write, as plain text, what people agree to.")
    latest = agreement.versions.last()
    if latest and latest.text == text and latest.evidence == agreement.evidence:
        return latest
    number = latest.number + 1 if latest else 1
    version = agreement.versions.create(number=number, text=text, evidence=agreement.evidence, created_at=now)
    if latest is None:
        return version
    reworded = latest.text != text
    newly_needs_evidence = agreement.evidence and not latest.evidence  # Earlier signers have shown none.
    if (reworded and sign_again) or newly_needs_evidence:
        agreement.oldest_valid_version = version.number
        agreement.save(update_fields=["oldest_valid_version"])
    return version


@transaction.atomic
def accept_earlier_version(actor: User, agreement: Agreement, number: int, now: datetime, reason: str) -> None:
    """Let signatures of version `number` and later ones count again, which takes back a demand to sign anew."""
    challenge = lock_as_organizer(actor, agreement.challenge)
    agreement.refresh_from_db()
    if number >= agreement.oldest_valid_version:
        raise Conflict("already_valid", f"Signatures of version {number} already count.")
    if agreement.evidence and agreement.versions.filter(number__gte=number, evidence=False).exists():
        raise Conflict("no_evidence", "Some of those signers showed no evidence. Untick “Needs evidence” first.")
    agreement.oldest_valid_version = number
    agreement.save(update_fields=["oldest_valid_version"])
    subject = f"{agreement.name}, from version {number}"
    record(challenge, actor, "earlier signatures accepted", subject, now, required_reason(reason), about=agreement)


def sign(
    user: User,
    agreement: Agreement,
    name: str,
    now: datetime,
    evidence: IO[bytes] | None = None,
    version_read: int | None = None,
) -> Signature:
    """Sign the agreement's current version with a typed name, and with a PDF if it needs evidence.

    The signature is accepted at once unless it needs a review. `version_read` is the number of the version that the
    person was shown; signing is refused if there is a newer one.
    """
    policy.can_sign(Person.of(user, agreement.challenge), agreement, now).require()
    if not name.strip():
        raise Invalid("Type your full name to sign.")
    stored = None
    if agreement.evidence:
        stored = _store_evidence(agreement, evidence)
    with transaction.atomic():
        # Policy is asked again under the lock, which was not held while the evidence was stored.
        person = lock_as(user, agreement.challenge)
        agreement.refresh_from_db()
        policy.can_sign(person, agreement, now).require()
        version = agreement.current
        if version_read not in (None, version.number):
            raise Conflict("new_version", "The text changed while you were reading. Read the new version and sign it.")
        if stored:
            stored.save()
        earlier = policy.signature_history(person.signatures, agreement, user.pk)
        for_archive = is_new_signer(person)
        stands_for_a_team = for_archive and needs_approval(person)
        needs_review = stands_for_a_team or _needs_review(agreement, earlier)
        signature = version.signatures.create(
            user=user,
            name=" ".join(name.split()),
            evidence=stored,
            signed_at=now,
            for_archive=for_archive,
            status=Status.PENDING if needs_review else Status.ACCEPTED,
        )
        details = {"status": signature.status}
        record(agreement.challenge, user, AuditEntry.Key.SIGNED, version, now, about=signature, details=details)
        if needs_review:
            _mail_reviewers(agreement.challenge, signature, now)
    return signature


def _needs_review(agreement: Agreement, earlier: list[Signature]) -> bool:
    """Whether a new signature must be reviewed: if it has evidence, or the signer's last one does not stand accepted.

    Otherwise typing one's name again would undo a revocation.
    """
    if agreement.evidence:
        return True
    if not earlier:
        return False
    return earlier[-1].status != Status.ACCEPTED


def _mail_reviewers(challenge: Challenge, signature: Signature, now: datetime) -> None:
    """Tell the reviewers that a signature awaits them, or the organizers if there are no reviewers."""
    reviewers = staff_emails(challenge, Role.Kind.REVIEWER) or staff_emails(challenge, Role.Kind.ORGANIZER)
    key = f"signature:{signature.pk}:pending"
    queue_mail(challenge, key, reviewers, "signature_pending", now, signature=signature)


def _store_evidence(agreement: Agreement, evidence: IO[bytes] | None) -> StoredFile:
    """Check that the evidence is a PDF within the size limit, store it, and return its row unsaved."""
    if evidence is None:
        raise Invalid("This agreement needs evidence. Attach it as a PDF.", code="evidence_required")
    size = evidence.seek(0, os.SEEK_END)
    if size > settings.MAX_EVIDENCE_BYTES:
        raise Invalid(f"The PDF is larger than {filesizeformat(settings.MAX_EVIDENCE_BYTES)}. Send a smaller scan.")
    if not is_pdf(evidence):
        raise Invalid("The evidence is not a PDF. Save or print it as a PDF and attach that.")
    name = str(getattr(evidence, "name", "evidence.pdf"))
    return write_file(agreement.challenge, StoredFile.Purpose.EVIDENCE, name, evidence)


@transaction.atomic
def decide(actor: User, signature: Signature, status: str, now: datetime, reason: str = "") -> None:
    """Accept or reject a signature under review, or revoke an accepted one."""
    agreement = signature.version.agreement
    person = lock_as(actor, agreement.challenge)
    policy.can_decide(person, signature).require()
    signature.refresh_from_db()
    expected_status = Status.ACCEPTED if status == Status.REVOKED else Status.PENDING
    if signature.status != expected_status:
        raise Conflict("already_decided", f"This signature is {signature.status}, so it cannot be {status}.")
    if status != Status.ACCEPTED:
        reason = required_reason(reason)
    affected = Signature.objects.filter(pk=signature.pk)
    if status == Status.REVOKED:  # A signature of another version must not keep the door open.
        live = [Status.ACCEPTED, Status.PENDING]
        affected = Signature.objects.filter(user=signature.user, version__agreement=agreement, status__in=live)
    for decided in affected:
        record(agreement.challenge, actor, AuditEntry.Key(f"signature_{status}"), decided, now, reason)
    affected.update(status=status, decided_by=actor, decided_at=now, reason=reason)
    signature.refresh_from_db()
    key = f"signature:{signature.pk}:{status}"
    queue_mail(agreement.challenge, key, [signature.user.email], "signature_decision", now, signature=signature)
