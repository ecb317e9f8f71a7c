"""The outside resources that systems use, which decide a run's track."""

from django.db import models


class Resource(models.Model):
    """Something that a system uses beyond the challenge's data."""

    challenge = models.ForeignKey("Challenge", models.PROTECT, related_name="resources")
    name = models.CharField(max_length=200)
    reference = models.CharField(max_length=500, help_text="Where anyone can get it: an address or a citation.")
    posted_by = models.ForeignKey("User", models.PROTECT, related_name="+")
    team = models.ForeignKey("Team", models.PROTECT, null=True, blank=True, related_name="resources")
    posted_at = models.DateTimeField()
    proprietary = models.BooleanField(default=False)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
