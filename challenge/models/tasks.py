"""Tasks, teams' extensions of their deadlines, and the questions that are asked about each run."""

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

import scoring
from challenge.models.datasets import Dataset, prefetched_datasets
from challenge.models.setup_items import SetupItem


class TaskQuerySet(models.QuerySet["Task"]):
    def with_related(self) -> "TaskQuerySet":
        """Load each task's milestones, datasets and extensions too, so that policy needs no further queries."""
        return self.select_related("opens", "due", "results").prefetch_related(*prefetched_datasets(), "extensions")


class Task(SetupItem):
    """Something that teams submit runs to: a format, the datasets that it is scored on, and a window of time."""

    class Feedback(models.TextChoices):
        BLIND = "blind", "Blind: scores are hidden until the results"
        LIVE = "live", "Live: scores and the leaderboard show at once"

    description = models.TextField(blank=True, help_text="Markdown.")
    format = models.CharField(max_length=80)
    options = models.JSONField(default=dict, blank=True)
    datasets = models.ManyToManyField(Dataset, related_name="tasks", help_text="What runs are scored on.")
    opens = models.ForeignKey("Milestone", models.RESTRICT, related_name="+")
    due = models.ForeignKey("Milestone", models.RESTRICT, related_name="+")
    results = models.ForeignKey(
        "Milestone", models.RESTRICT, null=True, blank=True, related_name="+", help_text="Empty: published by hand."
    )
    max_runs = models.PositiveSmallIntegerField("runs per team", default=3, validators=[MinValueValidator(1)])
    feedback = models.CharField(max_length=5, choices=Feedback, default=Feedback.BLIND)
    practice = models.BooleanField(default=False, help_text="A rehearsal, whose gold may be public.")
    unofficial_runs = models.BooleanField(
        default=False, help_text="Once the results are out, score further runs at once, outside the ranking."
    )
    above_mean_only = models.BooleanField(
        "list only teams above the mean",
        default=False,
        help_text="The others count in the mean, median and spread. Older editions follow with the next correction.",
    )
    # Set by the app that holds runs and results, so that the timeline's rules need not look into it.
    first_run_at = models.DateTimeField(null=True, editable=False)
    scores_shown_at = models.DateTimeField(null=True, editable=False)

    objects = TaskQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.challenge.slug, self.name])

    @property
    def scoring_format(self) -> "scoring.Format":
        """The engine's format for this task, with the task's options applied."""
        return scoring.get_format(self.format, self.options)

    @property
    def has_usable_format(self) -> bool:
        """Whether the format is installed and takes the task's options. A plug-in may have been removed."""
        try:
            scoring.get_format(self.format, self.options)
        except scoring.UsageError:
            return False
        return True

    @property
    def has_background(self) -> bool:
        """Whether some of its documents are not scored."""
        return any(dataset.version.background_count for dataset in self.datasets.all())

    @property
    def is_live(self) -> bool:
        return self.feedback == self.Feedback.LIVE


class Extension(models.Model):
    """A later deadline for one team on one task."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="extensions")
    team = models.ForeignKey("Team", models.PROTECT, related_name="extensions")
    until = models.DateTimeField()
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "team"], name="one_extension_per_team")]

    def __str__(self) -> str:
        return f"{self.team} on {self.task}"


class Question(SetupItem):
    """A question about each run's system, for the systems table. Without choices the answer is free text."""

    choices = models.JSONField(default=list, blank=True)
    multiple = models.BooleanField("several answers allowed", default=False)
