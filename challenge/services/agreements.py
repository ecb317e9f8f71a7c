from datetime import datetime
from typing import IO

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from challenge.models import Agreement, AgreementVersion, Role, Signature, StoredFile, User
from challenge.policy import agreements as policy
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.files import write_file
from challenge.services.locks import lock_as
from challenge.services.mail import queue_mail, staff_emails

Status = Signature.Status


def set_text(agreement: Agreement, text: str, now: datetime, *, sign_again: bool = True) -> AgreementVersion:
    """Add a version if the wording or the need for evidence changed. Call inside `editing`."""
    text = "\n".join(text.splitlines()).strip()
    if not text or "\0" in text:
        raise Invalid(f"Agreement “{agreement.name}” has no readable text. Write, as plain text, what people agree to.")
    latest = agreement.versions.last()
    if latest and (latest.text, latest.evidence) == (text, agreement.evidence):
        return latest
    number = latest.number + 1 if latest else 1
    version = agreement.versions.create(number=number, text=text, evidence=agreement.evidence, created_at=now)
    # Those who signed by name alone have shown no evidence.
    if latest and ((sign_again and latest.text != text) or (agreement.evidence and not latest.evidence)):
        agreement.oldest_valid_version = version.number
        agreement.save(update_fields=["oldest_valid_version"])
    return version


def sign(
    user: User,
    agreement: Agreement,
    name: str,
    now: datetime,
    evidence: IO[bytes] | None = None,
    version_read: int | None = None,
) -> Signature:
    policy.can_sign(Person.of(user, agreement.challenge), agreement).require()
    if not name.strip():
        raise Invalid("Type your full name to sign.")
    stored = _store_evidence(agreement, evidence) if agreement.evidence else None
    with transaction.atomic():
        person = lock_as(user, agreement.challenge)
        agreement.refresh_from_db()
        policy.can_sign(person, agreement).require()
        version = agreement.current
        if version_read not in (None, version.number):
            raise Conflict("new_version", "The text changed while you were reading. Read the new version and sign it.")
        if stored:
            stored.save()
        # Otherwise typing one's name again would undo a revocation.
        statuses = [each.status for each in policy.history(person.signatures, agreement, user.pk)]
        reviewed = agreement.evidence or (bool(statuses) and statuses[-1] != Status.ACCEPTED)
        signature = version.signatures.create(
            user=user,
            name=" ".join(name.split()),
            evidence=stored,
            signed_at=now,
            status=Status.PENDING if reviewed else Status.ACCEPTED,
        )
        record(agreement.challenge, user, "agreement signed", version, now)
        if reviewed:
            challenge, key = agreement.challenge, f"signature:{signature.pk}:pending"
            reviewers = staff_emails(challenge, Role.Kind.REVIEWER) or staff_emails(challenge, Role.Kind.ORGANIZER)
            queue_mail(challenge, key, reviewers, "signature_pending", now, signature=signature)
    return signature


def _store_evidence(agreement: Agreement, evidence: IO[bytes] | None) -> StoredFile:
    if evidence is None:
        raise Invalid("This agreement needs evidence. Attach it as a PDF.", code="evidence_required")
    if evidence.seek(0, 2) > settings.MAX_EVIDENCE_BYTES:
        raise Invalid(f"The PDF is larger than {filesizeformat(settings.MAX_EVIDENCE_BYTES)}. Send a smaller scan.")
    evidence.seek(0)
    if b"%PDF-" not in evidence.read(1024):
        raise Invalid("The evidence is not a PDF. Save or print it as a PDF and attach that.")
    name = str(getattr(evidence, "name", "evidence.pdf"))
    return write_file(agreement.challenge, StoredFile.Purpose.EVIDENCE, name, evidence)


@transaction.atomic
def decide(actor: User, signature: Signature, status: str, now: datetime, reason: str = "") -> None:
    """Accept or reject a signature under review, or revoke an accepted one."""
    agreement = signature.version.agreement
    policy.can_decide(lock_as(actor, agreement.challenge), signature).require()
    signature.refresh_from_db()
    if signature.status != (Status.ACCEPTED if status == Status.REVOKED else Status.PENDING):
        raise Conflict("already_decided", f"This signature is {signature.status}, so it cannot be {status}.")
    if status != Status.ACCEPTED:
        reason = required_reason(reason)
    affected = Signature.objects.filter(pk=signature.pk)
    if status == Status.REVOKED:  # A signature of another version must not keep the door open.
        live = [Status.ACCEPTED, Status.PENDING]
        affected = Signature.objects.filter(user=signature.user, version__agreement=agreement, status__in=live)
    affected.update(status=status, decided_by=actor, decided_at=now, reason=reason)
    signature.refresh_from_db()
    record(agreement.challenge, actor, f"signature {status}", signature, now, reason)
    key = f"signature:{signature.pk}:{status}"
    queue_mail(agreement.challenge, key, [signature.user.email], "signature_decision", now, signature=signature)
