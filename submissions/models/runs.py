"""Runs: the system output that teams and organizers upload."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from challenge.models import Job
from submissions.scores import RunScores


class RunQuerySet(models.QuerySet["Run"]):
    def with_related(self) -> "RunQuerySet":
        """Load what pages show with each run, except the evaluation's counts, which are large."""
        related = self.select_related("task", "team", "file", "uploaded_by", "evaluation")
        return related.defer("evaluation__counts").prefetch_related("resources")

    def with_receipt(self) -> "RunQuerySet":
        """The uploads that got a receipt."""
        return self.exclude(status__in=[Run.Status.RECEIVED, Run.Status.INVALID, Run.Status.OVER_LIMIT])

    def scorable(self) -> "RunQuerySet":
        """The runs that get a score."""
        return self.filter(status__in=SCORABLE_STATUSES)


class Run(Job):
    """An upload for a task. `status` says whether it counts; the job's `work` is the state of its scoring.

    A team's upload starts as received. The check and the clock then make it invalid, over the limit, counted, late,
    or unofficial (sent after the results, and scored for its team alone). Later its team may withdraw it, or an
    organizer disqualify it. A baseline is the organizers' own run, and has no team.
    """

    class Status(models.TextChoices):
        RECEIVED = "received", "Being checked"
        INVALID = "invalid", "Failed the check"
        OVER_LIMIT = "over_limit", "Over the limit"
        COUNTED = "counted"
        LATE = "late"
        WITHDRAWN = "withdrawn"
        DISQUALIFIED = "disqualified"
        UNOFFICIAL = "unofficial"
        BASELINE = "baseline"

    class Track(models.TextChoices):
        PUBLIC = "public", "Public resources"
        PRIVATE = "private", "Private resources"
        ALL = "all", "All systems"

    task = models.ForeignKey("challenge.Task", models.PROTECT, related_name="runs")
    team = models.ForeignKey("challenge.Team", models.PROTECT, null=True, blank=True, related_name="runs")
    uploaded_by = models.ForeignKey("challenge.User", models.PROTECT, related_name="+")
    file = models.ForeignKey("challenge.StoredFile", models.PROTECT, related_name="+")
    received_at = models.DateTimeField(help_text="When its last byte arrived.")
    after_answers = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Its team had seen the answers or results by then, though the clock said that it was in time.",
    )
    status = models.CharField(max_length=15, choices=Status, default=Status.RECEIVED, db_index=True)
    status_reason = models.TextField(blank=True)
    slot = models.PositiveSmallIntegerField(null=True, blank=True)
    chosen = models.BooleanField(default=False, db_default=False, help_text="Its team marked it as the one that ranks.")
    problems = models.JSONField(default=list, blank=True, help_text="They may quote notes.")
    name = models.CharField(max_length=80, blank=True)
    description = models.TextField(blank=True)
    answers = models.JSONField(default=dict, blank=True, help_text="By question name: a list of choices, or text.")
    resources = models.ManyToManyField("challenge.Resource", blank=True, related_name="runs")
    private_resources = models.TextField(blank=True)
    track_override = models.CharField(max_length=10, choices=Track, blank=True)
    evaluation = models.OneToOneField("Evaluation", models.PROTECT, null=True, blank=True, related_name="+")

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["received_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["team", "task", "slot"], name="one_run_per_slot"),
            models.CheckConstraint(
                condition=~Q(status="counted") | Q(slot__isnull=False, team__isnull=False),
                name="counted_runs_have_a_slot",
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} ({self.team or 'baseline'} on {self.task.name})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.task.challenge.slug, self.task.name, self.pk])

    @property
    def label(self) -> str:
        """What pages call the run: the name that its sender gave it, or else its file's."""
        return self.name or self.file.name

    @property
    def scores(self) -> RunScores | None:
        """Its current scores, or None until it has been scored."""
        if self.evaluation is None:
            return None
        return self.evaluation.scores_for(self.task)


SCORABLE_STATUSES = (Run.Status.COUNTED, Run.Status.UNOFFICIAL, Run.Status.BASELINE)
