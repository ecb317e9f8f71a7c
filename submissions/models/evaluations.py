"""The scores of runs."""

from typing import Any

from django.db import models

import scoring
from challenge.models import Task
from submissions.models.outside import OutsideResult
from submissions.scores import RunScores, stored_measure, stored_scores


class Evaluation(models.Model):
    """A run's scores against particular gold. Never edited: a rescoring adds another.

    It does not say which score ranks. That is the task's `rank_by`, which is applied whenever it is read.

    When outside results arrive, another is added that has them too. Its `base` is the one that the site computed.
    """

    run = models.ForeignKey("Run", models.PROTECT, related_name="evaluations")
    gold = models.ManyToManyField("challenge.DatasetVersion", related_name="evaluations")
    signature = models.TextField()
    counts = models.JSONField(help_text="The evidence for each document, as `scoring.Evidence` writes it.")
    scores = models.JSONField(default=list, help_text="As `stored_scores` writes them. Release 0.1 stored none.")
    # These three are empty unless the format matches items.
    precision = models.FloatField(null=True)
    recall = models.FloatField(null=True)
    f1 = models.FloatField(null=True, help_text="The format's primary F1, unrounded.")
    base = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    outside_results = models.ManyToManyField(OutsideResult, related_name="evaluations")
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk} of run {self.run_id}"

    def scores_for(self, task: Task) -> RunScores:
        """Return the scores, with the one that ranks this task marked out."""
        stored = self.scores
        if not stored and self.f1 is not None:
            stored = self._scores_of_release_0_1(task)
        by_name = {entry["name"]: entry for entry in stored}
        for measure in task.shown_outside_measures:
            score = by_name.pop(measure.name, {}).get("score")
            by_name[measure.name] = stored_measure(measure) | {"score": score, "outside": True}
        weights = task.ranking_weights
        if not weights.keys() <= by_name.keys() and task.has_usable_format:
            # It is from before a correction of the scorer, which brought the measure that now ranks.
            for measure in task.scoring_format.measures:
                by_name.setdefault(measure.name, stored_measure(measure) | {"score": None})
        return RunScores(list(by_name.values()), weights)

    def _scores_of_release_0_1(self, task: Task) -> list[dict[str, Any]]:
        """Return the scores that the columns hold. The counts are large, and are read only if another one ranks."""
        if task.rank_by:
            return stored_scores(scoring.Evidence.from_json(self.counts))
        f1 = scoring.Measure("f1", "F1")
        if task.has_usable_format:
            f1 = task.scoring_format.measure
        return [
            stored_measure(f1) | {"score": self.f1},
            stored_measure(scoring.Measure("precision", "precision")) | {"score": self.precision},
            stored_measure(scoring.Measure("recall", "recall")) | {"score": self.recall},
        ]
