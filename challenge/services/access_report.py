"""The report that a data owner asks for: who signed what, who has had which data, and who has destroyed it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from challenge.models import Agreement, Attestation, AuditEntry, Challenge, Download, Signature, User
from challenge.policy.attestations import agreement_test, yet_to_attest
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import record
from challenge.services.csv_reports import csv_text

COLUMNS = [
    "time_utc", "event", "account", "name", "team", "agreement", "agreement_version", "status", "decided_by",
    "reason", "release", "contents", "kinds", "sha256", "ip_address",
]  # fmt: skip

Key = AuditEntry.Key
DECISIONS: dict[str, str] = {Key.ACCEPTED: "accepted", Key.REJECTED: "rejected", Key.REVOKED: "revoked"}
SIGNATURE_KEYS = [Key.SIGNED, *DECISIONS]
FETCHES: dict[str, str] = {
    Key.DATASET_FETCHED: "dataset downloaded",
    Key.RELEASE_FETCHED: "release downloaded by an organizer",
    Key.DATA_PREVIEWED: "first lines viewed",
    Key.RUN_FETCHED: "run downloaded",
    Key.ERRORS_VIEWED: "errors viewed",
}
# Among events of one instant, what gives access comes before its use, and what ends it comes after.
ORDER_IN_AN_INSTANT = {"signed": -2, "signature accepted": -1, "signature rejected": 1, "signature revoked": 1}

# One row of the report, by column. Columns that do not apply are left out.
Event = dict[str, Any]


def access_report(actor: User, challenge: Challenge, agreement: Agreement | None, now: datetime) -> str:
    """Return a CSV of every signature, download, organizer's fetch and attestation, by time, and log the export.

    With an agreement, it has only that agreement's signatures and what concerns the datasets that need or needed it.
    """
    can_organize(Person.of(actor, challenge)).require()
    events = [
        *_signature_events(challenge, agreement),
        *_download_events(challenge, agreement),
        *_fetch_events(challenge, agreement),
    ]
    for each in [agreement] if agreement else challenge.agreements.all():
        events += _attestation_events(each, now)
    record(challenge, actor, "access exported", agreement.name if agreement else "all agreements", now)
    return csv_text(COLUMNS, sorted(events, key=_place_in_time))


def _place_in_time(event: Event) -> tuple[datetime, int]:
    return event["time_utc"], ORDER_IN_AN_INSTANT.get(event["event"], 0)


def _person(row: Attestation | AuditEntry | Download) -> Event:
    """Return the columns that say who a row is about, as they were at its time."""
    return {"account": row.account, "name": row.person_name, "team": row.team_name}


def _signature_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each signing, and for every decision on a signature."""
    histories = defaultdict(list)
    for entry in challenge.audit.filter(key__in=SIGNATURE_KEYS).select_related("actor").order_by("pk"):
        histories[entry.subject_id].append(entry)

    agreements = [agreement] if agreement else challenge.agreements.all()
    signatures = Signature.objects.filter(version__agreement__in=agreements)
    for signature in signatures.select_related("user", "decided_by").prefetch_related("version__agreement"):
        version = signature.version
        signed = {
            "name": signature.name,
            "agreement": version.agreement.name,
            "agreement_version": version.number,
            "sha256": hashlib.sha256(version.text.encode()).hexdigest(),
        }
        for step in _steps(signature, histories[signature.pk]):
            yield step | signed


def _steps(signature: Signature, history: list[AuditEntry]) -> Iterator[Event]:
    """Yield the signing and each decision, with the status that it left the signature in."""
    signing = {"time_utc": signature.signed_at, "event": "signed", "account": signature.user}
    logged_statuses = []
    for entry in history:
        if entry.key == Key.SIGNED:
            signing |= _person(entry) | {"status": entry.details["status"]}
            continue
        status = DECISIONS[entry.key]
        logged_statuses.append(status)
        yield _decision(entry.at, status, entry.actor, entry.reason) | _person(entry)
    yield signing

    # Release 0.1 logged one revocation for all of a person's signatures of an agreement.
    if signature.decided_at and signature.status not in logged_statuses:
        memberships = signature.user.memberships.filter(challenge=signature.version.agreement.challenge_id)
        at = signature.decided_at
        membership = memberships.filter(joined_at__lte=at).exclude(left_at__lte=at).last()
        person = {"account": signature.user, "team": membership and membership.team}
        yield _decision(at, signature.status, signature.decided_by, signature.reason) | person


def _decision(at: datetime, status: str, decided_by: User | None, reason: str) -> Event:
    event = f"signature {status}"
    return {"time_utc": at, "event": event, "status": status, "decided_by": decided_by, "reason": reason}


def _download_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each download of a release by a participant."""
    concerns_agreement = agreement_test(agreement)
    downloads = Download.objects.filter(package__release__challenge=challenge).order_by("pk")
    for download in downloads.prefetch_related("package__release", "package__file", "package__versions__dataset"):
        package = download.package
        versions = package.versions.all()
        if not concerns_agreement([version.dataset_id for version in versions], download.agreement_ids):
            continue
        yield _person(download) | {
            "time_utc": download.at,
            "event": "release downloaded",
            "release": package.release.name,
            "contents": ", ".join(map(str, versions)),
            "kinds": " ".join(package.kinds),
            "sha256": package.file.sha256,
            "ip_address": download.address,
        }


def _fetch_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each fetch of a dataset or a run, and for each first look at data or a run's errors."""
    concerns_agreement = agreement_test(agreement)
    for entry in challenge.audit.filter(key__in=FETCHES).order_by("pk"):
        # An entry of release 0.1 has no details if its dataset could not be traced. Every owner is told of it.
        if not entry.details or concerns_agreement(entry.details["datasets"], entry.details["agreements"]):
            yield _person(entry) | {"time_utc": entry.at, "event": FETCHES[entry.key], "contents": entry.subject}


def _attestation_events(agreement: Agreement, now: datetime) -> Iterator[Event]:
    """Yield an event for each attestation and, once the agreement has ended, one as of now for each that is missing."""
    for attestation in agreement.attestations.all():
        attested = {"time_utc": attestation.at, "event": "destruction attested", "agreement": agreement.name}
        yield attested | _person(attestation)
    if agreement.destroy_by is None or now < agreement.destroy_by.at:
        return
    missing = {"time_utc": now, "event": "destruction not attested", "agreement": agreement.name}
    latest_teams = dict(agreement.challenge.memberships.order_by("pk").values_list("user", "team__name"))
    for user in yet_to_attest(agreement):
        yield missing | {"account": user.email, "name": user.name, "team": latest_teams.get(user.pk)}
