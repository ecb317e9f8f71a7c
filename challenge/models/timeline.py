"""The milestones that make up a challenge's timeline."""

from django.db import models

from challenge.models.setup_items import SetupItem


class Milestone(SetupItem):
    """A named instant. With a `base`, `at` is worked out from it whenever the timeline is edited."""

    at = models.DateTimeField("date and time")
    base = models.ForeignKey(
        "self", models.RESTRICT, null=True, blank=True, related_name="followers", verbose_name="follows"
    )
    offset = models.CharField(
        max_length=40, blank=True, help_text="Such as +24h or +30d. Hours are elapsed time; days keep the wall clock."
    )
    moves = models.PositiveIntegerField(default=0, editable=False, help_text="How often it moved, for calendars.")

    class Meta(SetupItem.Meta):
        ordering = ["at", "pk"]
