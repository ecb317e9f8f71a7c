"""Corrections of the gold, and the scores that they would give."""

from django.db import models
from django.db.models import Q

from challenge.models import Job


class Rescore(models.Model):
    """A correction of the gold: every run is scored against it first, and nothing changes until it is applied."""

    class Status(models.TextChoices):
        OPEN = "open"
        APPLIED = "applied"
        DROPPED = "dropped"

    dataset = models.ForeignKey("challenge.Dataset", models.PROTECT, related_name="rescores")
    version = models.ForeignKey("challenge.DatasetVersion", models.PROTECT, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "gold correction"
        constraints = [
            models.UniqueConstraint(fields=["dataset"], condition=Q(status="open"), name="one_open_correction")
        ]

    def __str__(self) -> str:
        return f"Correction to {self.version}"


class RescoreItem(Job):
    """The job of scoring one run against a correction, with the run's evaluation before and after."""

    rescore = models.ForeignKey(Rescore, models.CASCADE, related_name="items")
    run = models.ForeignKey("Run", models.PROTECT, related_name="+")
    before = models.ForeignKey("Evaluation", models.PROTECT, null=True, related_name="+")
    after = models.ForeignKey("Evaluation", models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["rescore", "run"], name="one_item_per_run")]

    def __str__(self) -> str:
        return f"{self.rescore}: run {self.run_id}"
