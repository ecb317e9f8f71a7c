"""Protected files that organizers and reviewers fetch. Each fetch goes into the audit log."""

from datetime import datetime

from challenge.models import DatasetVersion, Signature, StoredFile, User
from challenge.policy.agreements import can_review
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import record

# Actions in the audit log that the access report lists.
DATASET_FETCHED = "dataset downloaded"
RUN_FETCHED = "run downloaded"
ERRORS_VIEWED = "errors viewed"


def fetch_dataset(actor: User, version: DatasetVersion, now: datetime) -> StoredFile:
    """Return a dataset version's file for an organizer, and log that unless the file has been erased."""
    challenge = version.dataset.challenge
    can_organize(Person.of(actor, challenge)).require()
    if not version.file.purged_at:
        record(challenge, actor, DATASET_FETCHED, version, now)
    return version.file


def fetch_evidence(actor: User, signature: Signature, now: datetime) -> StoredFile:
    """Return a signature's PDF for an organizer or reviewer, and log that unless the file has been erased."""
    challenge = signature.version.agreement.challenge
    can_review(Person.of(actor, challenge)).require()
    assert signature.evidence is not None
    if not signature.evidence.purged_at:
        record(challenge, actor, "evidence downloaded", signature, now)
    return signature.evidence
