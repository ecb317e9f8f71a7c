"""Corrections of the gold or of a task's scorer, and the scores that they would give."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.db import models
from django.db.models import Q

from challenge.models import Challenge, Job, Task


def with_fields(task: Task, fields: Mapping[str, Any]) -> Task:
    """Return an unsaved copy of the task with these values. `scorer_versions` changes only the measures it names."""
    changed = copy(task)
    for name, value in fields.items():
        setattr(changed, name, value)
    changed.scorer_versions = task.scorer_versions | fields.get("scorer_versions", {})
    return changed


class RescoreQuerySet(models.QuerySet["Rescore"]):
    def of(self, challenge: Challenge) -> "RescoreQuerySet":
        return self.filter(Q(dataset__challenge=challenge) | Q(task__challenge=challenge))

    def open(self) -> "RescoreQuerySet":
        return self.filter(status=Rescore.Status.OPEN)


class Rescore(models.Model):
    """A correction: every run is scored with it first, and nothing changes until it is applied.

    One of the gold has a `dataset` and its new `version`. One of the scorer has a `task`, and the task's fields that
    say how it is scored, before and after. Those are equal if only its format's version has changed.
    """

    class Status(models.TextChoices):
        OPEN = "open"
        APPLIED = "applied"
        DROPPED = "dropped"

    dataset = models.ForeignKey("challenge.Dataset", models.PROTECT, null=True, related_name="rescores")
    version = models.ForeignKey("challenge.DatasetVersion", models.PROTECT, null=True, related_name="+")
    task = models.ForeignKey("challenge.Task", models.CASCADE, null=True, related_name="rescores")
    fields_before = models.JSONField(default=dict)
    fields_after = models.JSONField(default=dict)
    signature = models.TextField(default="", help_text="That of the corrected scorer, apart from what ranks.")
    reason = models.TextField(default="", help_text="A correction of the gold has its version's note instead.")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)

    objects = RescoreQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name = "correction"
        constraints = [
            models.UniqueConstraint(fields=["dataset"], condition=Q(status="open"), name="one_open_correction"),
            models.UniqueConstraint(fields=["task"], condition=Q(status="open"), name="one_open_scorer_correction"),
            models.CheckConstraint(
                condition=Q(task=None, dataset__isnull=False, version__isnull=False)
                | Q(task__isnull=False, dataset=None, version=None),
                name="corrects_gold_or_scorer",
            ),
        ]

    def __str__(self) -> str:
        if self.task:
            return f"Correction to the scorer of {self.task.name}"
        return f"Correction to {self.version}"

    @property
    def tasks(self) -> models.QuerySet[Task]:
        """The tasks whose scores it changes."""
        if self.dataset:
            return self.dataset.tasks.all()
        return Task.objects.filter(rescores=self)

    @property
    def challenge(self) -> Challenge:
        subject = self.task or self.dataset
        assert subject is not None
        return subject.challenge

    @property
    def note(self) -> str:
        """Why it was started."""
        return self.version.note if self.version else self.reason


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
