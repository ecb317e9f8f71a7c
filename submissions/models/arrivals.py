"""What the database knows of uploads that wait on a web machine's disk, and of those that were turned away."""

from django.db import models


class Inbox(models.Model):
    """One home's folder of uploads that have arrived and are not settled yet, as it last reported.

    It lets other machines know that something may still wait there. A clean stop with nothing waiting removes the row.
    """

    key = models.CharField(max_length=32, unique=True)
    host = models.CharField(max_length=255)
    settled_until = models.DateTimeField(help_text="Every upload that arrived there before this is settled.")
    reported_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host


class Outcome(models.Model):
    """What came of an upload that was acknowledged before it was settled: a run, or else a refusal."""

    key = models.CharField(max_length=80, unique=True, help_text="The upload's key in its inbox.")
    user = models.ForeignKey("challenge.User", models.CASCADE, related_name="+")
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="+")
    repeated = models.BooleanField(default=False)
    declaration_ignored = models.BooleanField(default=False)
    status = models.PositiveSmallIntegerField(help_text="The HTTP status that a sender who waited would have got.")
    code = models.CharField(max_length=80, blank=True)
    detail = models.TextField(blank=True)
    typed = models.JSONField(default=dict, help_text="A refused form's values by field, to fill it in again.")

    def __str__(self) -> str:
        return self.key


class TurnedAway(models.Model):
    """A time in which the site did not take a team's uploads for a task."""

    class Cause(models.TextChoices):
        DISK_FULL = "disk_full", "The disk was full"
        CONNECTIONS = "connections", "The site had too many connections"
        TEAM_LIMIT = "team_limit", "The team was sending too much at once"
        FAULT = "fault", "The site failed on the upload"

    task = models.ForeignKey("challenge.Task", models.CASCADE, related_name="turned_away")
    team = models.ForeignKey("challenge.Team", models.CASCADE, related_name="+")
    cause = models.CharField(max_length=15, choices=Cause)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()
    uploads = models.PositiveIntegerField()

    class Meta:
        ordering = ["first_at", "pk"]

    def __str__(self) -> str:
        return f"{self.team} on {self.task}"
