"""Protected files that organizers fetch, and the account of access that a data owner asks for."""

import csv
import hashlib
import io
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from challenge.models import Agreement, Challenge, DatasetVersion, Download, Signature, StoredFile, User
from challenge.policy.agreements import can_review
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import record

DATASET_FETCHED = "dataset downloaded"
RUN_FETCHED = "run downloaded"
ERRORS_VIEWED = "errors viewed"
COLUMNS = [
    "time_utc", "event", "account", "name", "team", "agreement", "agreement_version", "status", "decided_by",
    "reason", "release", "contents", "kinds", "sha256", "ip_address",
]  # fmt: skip
Event = dict[str, Any]


def fetch_dataset(actor: User, version: DatasetVersion, now: datetime) -> StoredFile:
    challenge = version.dataset.challenge
    can_organize(Person.of(actor, challenge)).require()
    if not version.file.purged_at:
        record(challenge, actor, DATASET_FETCHED, version, now)
    return version.file


def fetch_evidence(actor: User, signature: Signature, now: datetime) -> StoredFile:
    challenge = signature.version.agreement.challenge
    can_review(Person.of(actor, challenge)).require()
    assert signature.evidence is not None
    if not signature.evidence.purged_at:
        record(challenge, actor, "evidence downloaded", signature, now)
    return signature.evidence


def access_report(actor: User, challenge: Challenge, agreement: Agreement | None, now: datetime) -> str:
    """CSV, in order of time. With an agreement, only its signatures and what concerns the datasets that need it."""
    can_organize(Person.of(actor, challenge)).require()
    events = [*_signatures(challenge, agreement), *_downloads(challenge, agreement), *_fetches(challenge, agreement)]
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for event in sorted(events, key=lambda event: event["time_utc"]):
        writer.writerow({column: _cell(value) for column, value in event.items()})
    record(challenge, actor, "access exported", agreement.name if agreement else "all agreements", now)
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    text = "" if value is None else str(value)
    # A spreadsheet would run a name that looks like a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def _signatures(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    teams = dict(challenge.memberships.values_list("user_id", "team__name"))
    signatures = Signature.objects.filter(
        version__agreement__in=[agreement] if agreement else challenge.agreements.all()
    )
    for signature in signatures.select_related("user", "decided_by").prefetch_related("version__agreement"):
        version = signature.version
        shared = {
            "account": signature.user,
            "name": signature.name,
            "team": teams.get(signature.user_id),
            "agreement": version.agreement.name,
            "agreement_version": version.number,
            "status": signature.status,
            "sha256": hashlib.sha256(version.text.encode()).hexdigest(),
        }
        yield {"time_utc": signature.signed_at, "event": "signed", **shared}
        if signature.decided_at:
            decision = {"decided_by": signature.decided_by, "reason": signature.reason}
            yield {"time_utc": signature.decided_at, "event": f"signature {signature.status}", **shared, **decision}


def _downloads(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    downloads = Download.objects.filter(team__challenge=challenge).order_by("pk")
    if agreement:
        downloads = downloads.filter(package__versions__dataset__agreements=agreement).distinct()
    related = ["package__release", "package__file", "package__versions__dataset"]
    for download in downloads.select_related("user", "team").prefetch_related(*related):
        package = download.package
        yield {
            "time_utc": download.at,
            "event": "release downloaded",
            "account": download.user,
            "name": download.user.name,
            "team": download.team,
            "release": package.release.name,
            "contents": ", ".join(map(str, package.versions.all())),
            "kinds": " ".join(package.kinds),
            "sha256": package.file.sha256,
            "ip_address": download.address,
        }


def _fetches(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """From the audit log, whose entries name a dataset version as “test v1” and a run as “Run 1 (team on task)”."""
    datasets = list(agreement.datasets.all()) if agreement else []
    prefixes = tuple(f"{dataset.name} v" for dataset in datasets)
    suffixes = tuple(f" on {task.name})" for task in challenge.tasks.filter(datasets__in=datasets))
    entries = challenge.audit.filter(action__in=[DATASET_FETCHED, RUN_FETCHED, ERRORS_VIEWED])
    for entry in entries.select_related("actor").reverse():
        of_a_dataset = entry.action == DATASET_FETCHED
        concerned = entry.subject.startswith(prefixes) if of_a_dataset else entry.subject.endswith(suffixes)
        if agreement is None or concerned:
            yield {"time_utc": entry.at, "event": entry.action, "account": entry.actor, "contents": entry.subject}
