"""Writes the audit log."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import models

from challenge.models import (
    Agreement,
    AuditEntry,
    Challenge,
    Dataset,
    DatasetVersion,
    Membership,
    Release,
    Role,
    Signature,
    User,
)


def record(
    challenge: Challenge | None,
    actor: User | None,
    action: AuditEntry.Key | str,
    subject: object,
    now: datetime,
    reason: str = "",
    *,
    about: models.Model | None = None,
    details: dict[str, Any] | None = None,
) -> None:
    """Add an entry to the audit log. Call inside the transaction that makes the change.

    An `action` in plain words gets those words as its key: "run withdrawn" is `run_withdrawn`. To reword it, or to
    look for it in code, first give it a member of `AuditEntry.Key` with that value.

    `subject` is stored as its text, and as a reference if it is a row. `about` is the row of a subject that is only
    text. No challenge means the whole site, and no actor means a command or the worker.
    """
    entry = AuditEntry(challenge=challenge, actor=actor, subject=str(subject), at=now, reason=reason)
    entry.details = details or {}
    if isinstance(action, AuditEntry.Key):
        entry.key = action.value
        entry.action = action.label
    else:
        entry.key = action.replace(" ", "_")
        entry.action = action

    row = about or subject
    if isinstance(row, models.Model):
        entry.subject_type = row._meta.label_lower
        entry.subject_id = row.pk

    person = _person_concerned(row, actor)
    if person:
        entry.account = person.email
        entry.person_name = person.name
        entry.team_name = _team_name(challenge, person, row)
    entry.save()


def _person_concerned(row: object, actor: User | None) -> User | None:
    """Return the person whom an entry is about: its subject's own, or else the actor."""
    if isinstance(row, User):
        return row
    if isinstance(row, Signature | Membership | Role):
        return row.user
    return actor


def _team_name(challenge: Challenge | None, person: User, row: object) -> str:
    """Return the name of the person's team, or of the team that they are just leaving."""
    if isinstance(row, Membership):
        return row.team.name
    if challenge is None:
        return ""
    memberships = challenge.memberships.filter(user=person, left_at=None)
    return memberships.values_list("team__name", flat=True).first() or ""


def record_preview(actor: User, version: DatasetVersion, now: datetime) -> None:
    """Log that an organizer was shown the first rows or lines of a dataset version, unless they have been before."""
    challenge = version.dataset.challenge
    previewed = AuditEntry.Key.DATA_PREVIEWED
    if not challenge.audit.filter(actor=actor, key=previewed, subject_id=version.pk).exists():
        record(challenge, actor, previewed, version, now, details=data_details([version.dataset]))


def data_details(datasets: Iterable[Dataset]) -> dict[str, list[int]]:
    """Return the `details` of a look at these datasets: their ids, and those of the agreements that they now need."""
    dataset_ids = sorted(dataset.pk for dataset in datasets)
    agreement_ids = Agreement.objects.filter(datasets__in=dataset_ids).values_list("pk", flat=True)
    return {"datasets": dataset_ids, "agreements": sorted(set(agreement_ids))}


def release_details(release: Release) -> dict[str, list[int]]:
    """Return the `details` of a download of the release: those of its datasets, with its own agreements too."""
    details = data_details(release.datasets.all())
    own_ids = [agreement.pk for agreement in release.agreements.all()]
    details["agreements"] = sorted({*details["agreements"], *own_ids})
    return details
