from django.db import models
from django.db.models import Q

from challenge.models import Job
from submissions.models.evaluations import Evaluation


class EditionQuerySet(models.QuerySet["Edition"]):
    def without_details(self) -> "EditionQuerySet":
        """Without the large parts, each of which only one page needs."""
        return self.defer("tests", "differences", "analysis", "counts")

    def without_content(self) -> "EditionQuerySet":
        return self.without_details().defer("board")


class Edition(Job):
    """One state of a task's results. A task's draft is rebuilt as its inputs change; a published edition never is."""

    task = models.ForeignKey("challenge.Task", models.PROTECT, related_name="editions")
    number = models.PositiveIntegerField(null=True, blank=True, help_text="Given when it is published.")
    note = models.TextField(blank=True, help_text="Public: what was corrected.")
    evaluations = models.ManyToManyField(Evaluation, related_name="editions")
    created_at = models.DateTimeField()
    built_at = models.DateTimeField(null=True, blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    announced = models.BooleanField(default=False)

    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the inputs that it was built from.")
    wanted = models.CharField(max_length=64, blank=True, help_text="Of the inputs when it was last queued.")
    checked = models.CharField(max_length=64, blank=True, help_text="What the worker's round last saw.")
    build = models.CharField(max_length=32, blank=True, help_text="Random, and new with every build.")

    board = models.JSONField(default=dict, help_text="The runs with their names, scores and ranks.")
    tests = models.JSONField(default=dict, help_text="By track: the pairs of teams, and the distribution of ranks.")
    differences = models.JSONField(default=dict, help_text="For every two runs, their interval and p.")
    analysis = models.JSONField(default=dict, help_text="The top teams' breakdowns, and the corpus tables.")
    counts = models.BinaryField(default=bytes, help_text="A zip of per-document counts without names.")
    pseudonyms = models.JSONField(default=dict, help_text="By team: those that later editions brought.")

    objects = EditionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["task", "number"], name="one_edition_per_number"),
            models.UniqueConstraint(fields=["task"], condition=Q(number=None), name="one_draft_per_task"),
            models.CheckConstraint(
                condition=Q(number=None, published_at=None) | Q(number__isnull=False, published_at__isnull=False),
                name="published_editions_have_a_number",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.task}, edition {self.number or 'in preparation'}"
