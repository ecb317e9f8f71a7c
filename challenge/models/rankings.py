"""Rankings that combine the results of several tasks."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from challenge.models.setup_items import SetupItem
from challenge.models.tasks import Task


class Ranking(SetupItem):
    """Ranks the teams over several tasks. Nothing of its outcome is stored: it follows from the tasks' editions."""

    class By(models.TextChoices):
        MEAN = "mean", "The mean of each team's scores"
        MEAN_RANK = "mean-rank", "The mean of each team's ranks"

    by = models.CharField(
        "rank by",
        max_length=10,
        choices=By,
        default=By.MEAN,
        help_text="Take ranks if the tasks' scores are on different scales.",
    )

    def get_absolute_url(self) -> str:
        return reverse("ranking", args=[self.challenge.slug, self.name])

    @property
    def weights(self) -> dict[Task, float]:
        """Its tasks in their order, each with its weight."""
        return {entry.task: entry.weight for entry in self.ranked_tasks.select_related("task")}

    @property
    def averages_ranks(self) -> bool:
        return self.by == self.By.MEAN_RANK


class RankedTask(models.Model):
    """One of the tasks that a ranking combines."""

    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="ranked_tasks")
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    weight = models.FloatField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["ranking", "task"], name="each_task_once_in_a_ranking"),
            models.CheckConstraint(condition=Q(weight__gt=0), name="weights_are_positive"),
        ]

    def __str__(self) -> str:
        return f"{self.task} in {self.ranking}"
