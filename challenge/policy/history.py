"""What the audit log knows of a row's past, where its present state does not tell."""

from django.db.models import Model

from challenge.models import AuditEntry, Challenge


def has_happened(challenge: Challenge, key: AuditEntry.Key, row: Model) -> bool:
    """Whether the challenge's audit log has an entry with this key about the row."""
    return challenge.audit.filter(key=key, subject_type=row._meta.label_lower, subject_id=row.pk).exists()
