"""Tasks, teams' extensions of their deadlines, and the questions that are asked about each run."""

from typing import Any

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

import scoring
from challenge.models.datasets import Dataset, prefetched_datasets
from challenge.models.measures import OutsideMeasure
from challenge.models.setup_items import SetupItem
from scoring.formats import task_formats
from scoring.measures.choice import parse_rank_by, ranking_measure, resolve_weights


class TaskQuerySet(models.QuerySet["Task"]):
    def with_related(self) -> "TaskQuerySet":
        """Load each task's milestones, datasets and extensions too, so that policy needs no further queries."""
        return self.select_related("opens", "due", "results").prefetch_related(*prefetched_datasets(), "extensions")


class Task(SetupItem):
    """Something that teams submit runs to: a format, the datasets that it is scored on, and a window of time."""

    class Feedback(models.TextChoices):
        BLIND = "blind", "Blind: scores are hidden until the results"
        LIVE = "live", "Live: scores and the leaderboard show at once"

    class RankedRun(models.TextChoices):
        BEST = "best", "Its best run"
        LAST = "last", "Its last run"
        CHOSEN = "chosen", "The run that it chooses, or else its last"

    class Test(models.TextChoices):
        AUTO = "auto", "Automatic: bootstrap, or randomization with few documents"
        BOOTSTRAP = "bootstrap", "Bootstrap"
        RANDOMIZATION = "randomization", "Randomization"

    class MeanOver(models.TextChoices):
        NOTHING = "", "Nothing: score all documents together"
        DOCUMENTS = "documents", "Documents"
        DATASETS = "datasets", "Datasets"

    description = models.TextField(blank=True, help_text="Markdown.")
    format = models.CharField(max_length=80)
    options = models.JSONField(default=dict, blank=True)
    rank_by = models.JSONField(
        default=str, blank=True, help_text="A measure's name, or weights by name. Empty: the format's first measure."
    )
    mean_over = models.CharField(
        max_length=10,
        choices=MeanOver,
        default="",
        blank=True,
        help_text="Score each document or each dataset alone, and rank by the mean.",
    )
    outside_measures = models.JSONField(
        default=list, blank=True, help_text="The fields of each `OutsideMeasure`, in the order in which they are shown."
    )
    scorer_versions = models.JSONField(
        default=dict, editable=False, help_text="For each outside measure that has results, the version that is in use."
    )
    secret_labels = models.BooleanField(
        "keep the gold's labels secret",
        default=False,
        help_text="Otherwise the check refuses a run with a class or type that neither the gold nor the training "
        "data has, and lists those that they have.",
    )
    known_labels = models.JSONField(
        default=dict, editable=False, help_text="What the check knows. See services/known_labels.py."
    )
    datasets = models.ManyToManyField(Dataset, related_name="tasks", help_text="What runs are scored on.")
    opens = models.ForeignKey("Milestone", models.RESTRICT, related_name="+")
    due = models.ForeignKey("Milestone", models.RESTRICT, related_name="+")
    results = models.ForeignKey(
        "Milestone", models.RESTRICT, null=True, blank=True, related_name="+", help_text="Empty: published by hand."
    )
    max_runs = models.PositiveSmallIntegerField("runs per team", default=3, validators=[MinValueValidator(1)])
    max_runs_per_day = models.PositiveSmallIntegerField(
        "runs per team and day",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Within the total above. A day ends at midnight in the challenge's time zone. Empty: no daily limit.",
    )
    ranked_run = models.CharField("a team ranks by", max_length=10, choices=RankedRun, default=RankedRun.BEST)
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
    test = models.CharField(
        "significance test",
        max_length=15,
        choices=Test,
        default=Test.AUTO,
        blank=True,
        help_text="Where the results’ p-values come from. Intervals always come from the bootstrap.",
    )
    majority_vote = models.PositiveSmallIntegerField(
        default=0,
        blank=True,
        help_text="How many top teams vote in an unranked row of the final results: 3 to 25, or 0 for no such row.",
    )
    # Set by the app that holds runs and results, so that the timeline's rules need not look into it.
    first_run_at = models.DateTimeField(null=True, editable=False)
    scores_shown_at = models.DateTimeField(null=True, editable=False)

    objects = TaskQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.challenge.slug, self.name])

    @property
    def scoring_options(self) -> dict[str, Any]:
        """The format's own options, with what ranks and what it is averaged over. It knows no outside measure."""
        options = dict(self.options)
        if self.rank_by and not self.outside_ranking:
            options["rank-by"] = self.rank_by
        if self.mean_over:
            options["mean-over"] = self.mean_over
        return options

    @property
    def scoring_format(self) -> "scoring.Format":
        """The engine's format for this task, with the task's options applied."""
        return scoring.get_format(self.format, self.scoring_options)

    @property
    def has_usable_format(self) -> bool:
        """Whether the format is installed and takes the task's options. A plug-in may have been removed."""
        try:
            scoring.get_format(self.format, self.scoring_options)
        except scoring.UsageError:
            return False
        return True

    @property
    def ranking_weights(self) -> dict[str, float]:
        """The weight of each measure that `rank_by` names. With none, the first measure ranks."""
        if self.outside_ranking and self.has_usable_format:
            return resolve_weights(self.measures, parse_rank_by(self.rank_by))
        if self.rank_by and self.has_usable_format:
            return self.scoring_format.ranking_weights
        return parse_rank_by(self.rank_by)

    @property
    def resolved_weights(self) -> dict[str, float]:
        """The weight of each measure that ranks, also where `rank_by` names none."""
        return self.ranking_weights or self.scoring_format.ranking_weights

    @property
    def outside(self) -> dict[str, OutsideMeasure]:
        """Its outside measures, by name."""
        return {entry["name"]: OutsideMeasure(**entry) for entry in self.outside_measures}

    @property
    def has_only_outside_measures(self) -> bool:
        """Whether its format reads nothing, and so has neither documents nor measures."""
        task_format = task_formats().get(self.format)
        return task_format is not None and not task_format().measures

    @property
    def outside_ranking(self) -> list[str]:
        """The names of the outside measures that rank, alone or in a weighted mean. In `files`, the first does."""
        if not self.outside_measures:
            return []
        if not self.rank_by and self.has_only_outside_measures:
            return list(self.outside)[:1]
        named = {name.lower() for name in parse_rank_by(self.rank_by)}
        return [name for name in self.outside if name.lower() in named]

    @property
    def shown_outside_measures(self) -> list[scoring.Measure]:
        """The outside measures that pages have a column for: those that rank, and those that have results."""
        shown = {*self.outside_ranking, *self.scorer_versions}
        return [outside.measure for name, outside in self.outside.items() if name in shown]

    @property
    def measures(self) -> list[scoring.Measure]:
        """The format's measures, and then the outside ones."""
        return [*self.scoring_format.measures, *(outside.measure for outside in self.outside.values())]

    @property
    def measure(self) -> scoring.Measure:
        """The measure that ranks."""
        if self.outside_ranking:
            return ranking_measure(self.measures, self.ranking_weights)
        return self.scoring_format.measure

    @property
    def document_noun(self) -> "scoring.Noun":
        """What pages call the task's documents."""
        if self.has_usable_format:
            return self.scoring_format.document_noun
        return scoring.Format.document_noun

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
