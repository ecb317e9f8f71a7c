"""The audit log."""

from django.db import models


class AuditEntry(models.Model):
    """A record of who did what to which subject, when and why. Without a challenge, it concerns the whole site."""

    challenge = models.ForeignKey("Challenge", models.PROTECT, null=True, blank=True, related_name="audit")
    actor = models.ForeignKey(
        "User", models.PROTECT, null=True, blank=True, related_name="+", help_text="Empty: a command or the worker."
    )
    at = models.DateTimeField()
    action = models.CharField(max_length=60)
    subject = models.TextField()
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"
