"""What an import of scores would do, as the admin and the API show it."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import scoring
from challenge.models import Task
from scoring.measures.outside import OutsideScore
from submissions.models import Evaluation, Run, ScoreImport
from submissions.policy.outside import results_in_use
from submissions.policy.ranking import eligible_runs, rank_task
from submissions.presenters.results.changes import RankChange, ranking_changes
from submissions.scores import Score, stored_measure
from submissions.services.score_imports import scores_of


class ImportedScore(NamedTuple):
    """One run's score under one measure. `documents` is 0 for a total, and `replaces` is the score that it has now."""

    run: Run
    score: Score
    documents: int
    replaces: Score | None


@dataclass(frozen=True)
class ImportPreview:
    """An import's scores. While it is open, also what they would replace, and the ranks before and after."""

    score_import: ScoreImport

    @property
    def task(self) -> Task:
        return self.score_import.task

    @cached_property
    def _scores(self) -> dict[int, dict[str, OutsideScore]]:
        return scores_of(self.score_import)

    @cached_property
    def _runs(self) -> list[Run]:
        runs = self.task.runs.filter(pk__in=self._scores).select_related("team", "evaluation")
        return list(runs.defer("problems", "evaluation__counts"))

    def _measure(self, name: str) -> scoring.Measure:
        if name in self.task.outside:
            return self.task.outside[name].measure
        return scoring.Measure(name, name)  # It has since been taken from the task.

    @property
    def problems(self) -> list[scoring.Problem]:
        return [scoring.Problem(**problem) for problem in self.score_import.problems]

    @property
    def scores(self) -> list[ImportedScore]:
        """Every score in the table, by measure and then best first."""
        present = {}
        if self.score_import.is_open:
            for run_id, name, total in results_in_use(self.task).values_list("run", "measure", "total"):
                present[run_id, name] = Score(self._measure(name), total)
        rows = []
        for run in self._runs:
            for name, imported in self._scores[run.pk].items():
                score = Score(self._measure(name), imported.total)
                rows.append(ImportedScore(run, score, len(imported.values), present.get((run.pk, name))))
        return sorted(rows, key=lambda row: (row.score.measure.name, -row.score.merit))

    @property
    def runs_left_out(self) -> list[Run]:
        """The counted runs and baselines for which the table has no score."""
        return list(eligible_runs(self.task).exclude(pk__in=self._scores).select_related("team").defer("problems"))

    @property
    def rank_changes(self) -> dict[str, list[RankChange]]:
        """What applying would do to each team, by track. It is empty unless a measure in the table ranks."""
        ranks = set(self.task.outside_ranking).intersection(self.score_import.measure_names)
        if not ranks or not self.score_import.is_open:
            return {}
        candidates = {}
        for run in self._runs:
            if run.evaluation:
                candidates[run.pk] = self._with_totals(run.evaluation, self._scores[run.pk])
        return ranking_changes(rank_task(self.task), rank_task(self.task, candidates))

    def _with_totals(self, evaluation: Evaluation, scores: Mapping[str, OutsideScore]) -> Evaluation:
        """Return a copy of the evaluation with these scores too. It is fit to rank, and is never saved."""
        by_name = {entry["name"]: entry for entry in evaluation.scores_for(self.task).stored}
        for name, score in scores.items():
            by_name[name] = stored_measure(self._measure(name)) | {"score": score.total}
        candidate = copy(evaluation)
        candidate.scores = list(by_name.values())
        return candidate
