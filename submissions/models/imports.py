"""Tables of scores that organizers import, and the codes under which raters know the runs."""

from django.db import models
from django.db.models import Q


class ScoreImport(models.Model):
    """A table of scores for outside measures. It is previewed first, and changes nothing until it is applied.

    `values` goes by a run's id, then by measure, then by document: `{"7": {"fluency": {"note-1": 4.5}}}`. In a table
    without ids the one document is "", and its value is the run's total.
    """

    class Status(models.TextChoices):
        OPEN = "open"
        APPLIED = "applied"
        DROPPED = "dropped"

    task = models.ForeignKey("challenge.Task", models.CASCADE, related_name="score_imports")
    file_name = models.CharField(max_length=255)
    values = models.JSONField()
    problems = models.JSONField(default=list, help_text="Warnings. They may quote the table's cells.")
    gold_key = models.CharField(max_length=400, help_text="The ids of the dataset versions that it was read against.")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["task"], condition=Q(status="open"), name="one_open_import")]

    def __str__(self) -> str:
        return f"Scores for {self.task.name} from {self.file_name}"

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def measure_names(self) -> list[str]:
        names = set()
        for by_measure in self.values.values():
            names.update(by_measure)
        return sorted(names)


class BlindCode(models.Model):
    """What raters call a run. It is drawn at random, so it tells nothing of the team or of the run's time."""

    run = models.OneToOneField("Run", models.CASCADE, related_name="blind_code")
    code = models.CharField(max_length=20, unique=True)

    def __str__(self) -> str:
        return self.code
