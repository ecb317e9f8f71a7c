"""The report that a data owner asks for: who signed what, and who has had which data."""

import csv
import hashlib
import io
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from challenge.models import Agreement, Challenge, Download, Signature, User
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.services.audit import record
from challenge.services.exports import DATASET_FETCHED, ERRORS_VIEWED, RUN_FETCHED
from scoring.spreadsheets import guard_cell

COLUMNS = [
    "time_utc", "event", "account", "name", "team", "agreement", "agreement_version", "status", "decided_by",
    "reason", "release", "contents", "kinds", "sha256", "ip_address",
]  # fmt: skip


# One row of the report, by column. Columns that do not apply are left out.
Event = dict[str, Any]


def access_report(actor: User, challenge: Challenge, agreement: Agreement | None, now: datetime) -> str:
    """Return a CSV of every signature, download and organizer's fetch, in order of time, and log the export.

    With an agreement, it has only that agreement's signatures and what concerns the datasets that need it.
    """
    can_organize(Person.of(actor, challenge)).require()
    events = [
        *_signature_events(challenge, agreement),
        *_download_events(challenge, agreement),
        *_fetch_events(challenge, agreement),
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for event in sorted(events, key=lambda event: event["time_utc"]):
        writer.writerow({column: _cell(value) for column, value in event.items()})
    record(challenge, actor, "access exported", agreement.name if agreement else "all agreements", now)
    return text.getvalue()


def _cell(value: object) -> str:
    """Write a value for the CSV: times in UTC, None as nothing, and text so that no spreadsheet runs it."""
    if value is None:
        return ""
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return guard_cell(str(value))


def _signature_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each signing, and another for the latest decision on it."""
    team_names = dict(challenge.memberships.values_list("user_id", "team__name"))
    agreements = [agreement] if agreement else challenge.agreements.all()
    signatures = Signature.objects.filter(version__agreement__in=agreements)
    for signature in signatures.select_related("user", "decided_by").prefetch_related("version__agreement"):
        version = signature.version
        details = {
            "account": signature.user,
            "name": signature.name,
            "team": team_names.get(signature.user_id),
            "agreement": version.agreement.name,
            "agreement_version": version.number,
            "status": signature.status,
            "sha256": hashlib.sha256(version.text.encode()).hexdigest(),
        }
        yield {"time_utc": signature.signed_at, "event": "signed", **details}
        if signature.decided_at:
            decision = {"decided_by": signature.decided_by, "reason": signature.reason}
            yield {"time_utc": signature.decided_at, "event": f"signature {signature.status}", **details, **decision}


def _download_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each download of a release by a participant."""
    downloads = Download.objects.filter(team__challenge=challenge).order_by("pk")
    if agreement:
        downloads = downloads.filter(package__versions__dataset__agreements=agreement).distinct()
    prefetches = ["package__release", "package__file", "package__versions__dataset"]
    for download in downloads.select_related("user", "team").prefetch_related(*prefetches):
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


def _fetch_events(challenge: Challenge, agreement: Agreement | None) -> Iterator[Event]:
    """Yield an event for each audit entry that records a fetch of a dataset or a run, or a look at a run's errors.

    Entries are matched to the agreement by their subject, which names a dataset version as “test v1” and a run as
    “Run 1 (team on task)”.
    """
    datasets = list(agreement.datasets.all()) if agreement else []
    dataset_prefixes = tuple(f"{dataset.name} v" for dataset in datasets)
    run_suffixes = tuple(f" on {task.name})" for task in challenge.tasks.filter(datasets__in=datasets))
    entries = challenge.audit.filter(action__in=[DATASET_FETCHED, RUN_FETCHED, ERRORS_VIEWED])
    for entry in entries.select_related("actor").reverse():
        if entry.action == DATASET_FETCHED:
            concerns_agreement = entry.subject.startswith(dataset_prefixes)
        else:
            concerns_agreement = entry.subject.endswith(run_suffixes)
        if agreement is None or concerns_agreement:
            yield {"time_utc": entry.at, "event": entry.action, "account": entry.actor, "contents": entry.subject}
