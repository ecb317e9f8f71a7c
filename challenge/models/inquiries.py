"""What participants ask the organizers."""

from django.db import models


class Inquiry(models.Model):
    """A question to the organizers, with their private answer, a published one, or both.

    `text` and `answer` may quote protected notes, so only the asker and the organizers read them. All teams read
    `published_question` and `published_answer`, which an organizer has edited, while `published_at` is set.
    """

    class Status(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered", "Answered in private"
        PUBLISHED = "published"
        CLOSED = "closed", "Closed without an answer"

    challenge = models.ForeignKey("Challenge", models.PROTECT, related_name="inquiries")
    team = models.ForeignKey("Team", models.PROTECT, related_name="inquiries")
    asked_by = models.ForeignKey("User", models.PROTECT, related_name="+")
    asked_at = models.DateTimeField()
    text = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    answer = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)
    published_question = models.TextField(blank=True)
    published_answer = models.TextField(blank=True)
    published_at = models.DateTimeField(null=True)
    corrected_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "inquiries"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(status="published", published_at__isnull=False)
                | (~models.Q(status="published") & models.Q(published_at__isnull=True)),
                name="inquiry_is_published_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"Inquiry {self.pk}"  # It goes into mail and the audit log, so it has none of the text.

    @property
    def as_published(self) -> "Inquiry | None":
        """The inquiry itself while its answer is published. At other times its `published_` fields are not shown."""
        return self if self.status == self.Status.PUBLISHED else None
