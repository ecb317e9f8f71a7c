"""The scores of runs."""

from django.db import models


class Evaluation(models.Model):
    """A run's score against particular gold. Never edited: a rescoring adds another."""

    run = models.ForeignKey("Run", models.PROTECT, related_name="evaluations")
    gold = models.ManyToManyField("challenge.DatasetVersion", related_name="evaluations")
    signature = models.TextField()
    counts = models.JSONField(help_text="Per document and label, as `scoring.Counts` writes them.")
    precision = models.FloatField()
    recall = models.FloatField()
    f1 = models.FloatField(help_text="The format's primary metric, unrounded.")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk} of run {self.run_id}"
