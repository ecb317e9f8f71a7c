"""The results of outside measures, and the judges that work them out on organizers' machines."""

from collections.abc import Iterable

from django.db import models
from django.db.models import Q

from challenge.models import DatasetVersion


def gold_key(versions: Iterable[DatasetVersion]) -> str:
    """Return one text for a set of dataset versions, such as `3,7`."""
    ids = sorted(version.pk for version in versions)
    return ",".join(str(pk) for pk in ids)


class OutsideResult(models.Model):
    """A run's score under one outside measure, against particular gold and from one version of its scorer.

    It is in use if it is not replaced, and both versions are the task's. Pages read it through the run's evaluation.
    """

    class Source(models.TextChoices):
        JUDGE = "judge"
        IMPORT = "import"

    run = models.ForeignKey("Run", models.PROTECT, related_name="outside_results")
    measure = models.CharField(max_length=50)
    total = models.FloatField()
    values = models.JSONField(default=dict, help_text="By document, for all, some or none. Their mean is the total.")
    gold_key = models.CharField(max_length=400, help_text="The ids of the dataset versions.")
    scorer_version = models.CharField(max_length=80, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    created_by = models.ForeignKey("challenge.User", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField()
    replaced_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "measure", "gold_key", "scorer_version"],
                condition=Q(replaced_at=None),
                name="one_outside_result_per_run",
            )
        ]

    def __str__(self) -> str:
        return f"{self.measure} of run {self.run_id}"


class Judge(models.Model):
    """When a machine last asked for a task's runs to judge, and with which scorer."""

    task = models.ForeignKey("challenge.Task", models.CASCADE, related_name="judges")
    host = models.CharField(max_length=255)
    scorer_version = models.CharField(max_length=80, blank=True)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "host"], name="one_judge_per_host")]

    def __str__(self) -> str:
        return self.host


class Judging(models.Model):
    """A judge's claim on one run, and what came of it. After `held_until`, another judge may claim the run."""

    class State(models.TextChoices):
        HELD = "held"
        DONE = "done"
        FAILED = "failed"
        TAKEN_OUT = "taken_out", "Failed, and the run lost its slot"
        VOID = "void", "Given up"

    run = models.ForeignKey("Run", models.PROTECT, related_name="judgings")
    user = models.ForeignKey("challenge.User", models.PROTECT, related_name="+")
    host = models.CharField(max_length=255)
    measures = models.JSONField(help_text="The names of those that the judge is to give.")
    gold_key = models.CharField(max_length=400)
    scorer_version = models.CharField(max_length=80, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    claimed_at = models.DateTimeField()
    held_until = models.DateTimeField()
    cause = models.TextField(blank=True, help_text="Why it failed. For organizers only.")
    output = models.TextField(blank=True, help_text="What the script printed. It may quote the gold.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run"], condition=Q(state="held"), name="one_claim_per_run")]

    def __str__(self) -> str:
        return f"Judging {self.pk} of run {self.run_id}"
