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


class Announcement(models.Model):
    class Audience(models.TextChoices):
        PUBLIC = "public", "Everyone"
        PARTICIPANTS = "participants", "Participants only"

    challenge = models.ForeignKey("Challenge", models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=200)
    body = models.TextField(help_text="Markdown. It is also mailed, so quote no notes.")
    audience = models.CharField(max_length=15, choices=Audience, default=Audience.PARTICIPANTS)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title
