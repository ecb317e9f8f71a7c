from django.db import models

from challenge.models import Job


class Edition(Job):
    """One state of a task's results, with the evaluations that it rests on."""

    task = models.ForeignKey("challenge.Task", models.PROTECT, related_name="editions")
    number = models.PositiveIntegerField(null=True, blank=True, help_text="Given when it is published.")
    note = models.TextField(blank=True, help_text="Public: what was corrected.")
    evaluations = models.ManyToManyField("Evaluation", related_name="editions")
    created_at = models.DateTimeField()
    published_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_edition_per_number")]

    def __str__(self) -> str:
        return f"{self.task}, edition {self.number or 'in preparation'}"
