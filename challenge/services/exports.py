"""Protected files that organizers and reviewers fetch. Each fetch goes into the audit log."""

from collections.abc import Callable
from datetime import datetime

from challenge.models import AuditEntry, DatasetVersion, Signature, StoredFile, User
from challenge.policy.agreements import can_review
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import data_details, record

# Tells whether the answer to a request will hold any of a file. Only then is the request logged as a download.
WillSend = Callable[[StoredFile], bool]


def unless_erased(stored: StoredFile) -> bool:
    """The `WillSend` of a plain request for a whole file."""
    return not stored.purged_at


def fetch_dataset(
    actor: User, version: DatasetVersion, now: datetime, will_send: WillSend = unless_erased
) -> StoredFile:
    """Return a dataset version's file for an organizer, and log that if it will be sent."""
    challenge = version.dataset.challenge
    can_organize(Person.of(actor, challenge)).require()
    if will_send(version.file):
        details = data_details([version.dataset])
        record(challenge, actor, AuditEntry.Key.DATASET_FETCHED, version, now, details=details)
    return version.file


def fetch_evidence(actor: User, signature: Signature, now: datetime, will_send: WillSend = unless_erased) -> StoredFile:
    """Return a signature's PDF for an organizer or reviewer, and log that if it will be sent."""
    challenge = signature.version.agreement.challenge
    can_review(Person.of(actor, challenge)).require()
    assert signature.evidence is not None
    if will_send(signature.evidence):
        record(challenge, actor, "evidence downloaded", signature, now)
    return signature.evidence
