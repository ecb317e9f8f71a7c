"""News from a challenge's organizers."""

from django.db import models


class Announcement(models.Model):
    """A notice on a challenge's pages, for everyone or for participants only."""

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
