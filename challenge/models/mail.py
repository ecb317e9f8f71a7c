"""The outbox."""

from django.db import models

from challenge.models.jobs import Job


class Mail(Job):
    """One message to one person, in the outbox. `key` names the occasion, which is mailed once only."""

    challenge = models.ForeignKey("Challenge", models.CASCADE, null=True, blank=True, related_name="mails")
    key = models.CharField(max_length=200)
    to = models.EmailField()
    subject = models.CharField(max_length=255)
    body = models.TextField()
    secret = models.BooleanField(default=False, help_text="Holds a personal link: never shown, and erased once sent.")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "outbox"
        constraints = [models.UniqueConstraint(fields=["key", "to"], name="one_mail_per_occasion")]

    def __str__(self) -> str:
        return f"{self.to}: {self.subject}"
