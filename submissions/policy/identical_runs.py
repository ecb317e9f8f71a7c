"""Finds runs that several teams have in common, which may mean one group entered under two names."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from django.db.models import TextField
from django.db.models.functions import MD5, Cast

from challenge.models import Task, Team
from submissions.models import Run

COMPARED_STATUSES = [Run.Status.COUNTED, Run.Status.LATE, Run.Status.WITHDRAWN, Run.Status.DISQUALIFIED]


@dataclass(frozen=True)
class IdenticalRuns:
    """A group of runs from two or more teams that are the same."""

    #: In what way they are the same, in words.
    likeness: str
    #: Each run's team, by the run's id.
    team_by_run: dict[int, Team]

    @property
    def runs(self) -> list[tuple[int, Team]]:
        """Each run's id with its team, as a list that a template can slice."""
        return list(self.team_by_run.items())


def find_identical_runs(task: Task) -> list[IdenticalRuns]:
    """Return the groups of runs with the same bytes, then those with the same counts on every document.

    Comparing counts also finds a copy that was zipped anew.
    """
    runs = task.runs.filter(status__in=COMPARED_STATUSES).exclude(team=None)
    evaluation_columns = ["evaluation__precision", "evaluation__recall", "evaluation__scores"]
    rows = runs.values_list("pk", "team", "file__sha256", *evaluation_columns)
    team_ids = {}
    file_hashes = {}
    scores = {}
    for run_id, team_id, sha256, precision, recall, stored_scores in rows:
        team_ids[run_id] = team_id
        file_hashes[run_id] = sha256
        figures = (precision, recall)
        if precision is None and stored_scores:
            figures = tuple(entry["score"] for entry in stored_scores)
        if any(figures):  # Runs with nothing right are alike without being copies.
            scores[run_id] = figures

    same_file = _groups_across_teams(file_hashes, team_ids)

    # Counts are large, so only those of runs with equal scores are compared.
    suspects = []
    for group in _groups_across_teams(scores, team_ids):
        suspects.extend(group)
    counts_hash = MD5(Cast("evaluation__counts", TextField()))
    count_hashes = dict(runs.filter(pk__in=suspects).values_list("pk", counts_hash))
    same_counts = [group for group in _groups_across_teams(count_hashes, team_ids) if group not in same_file]

    if not same_file and not same_counts:
        return []
    teams = task.challenge.teams.in_bulk()
    found = []
    evidence = "counts" if runs.exclude(evaluation__f1=None).exists() else "scores"
    for likeness, groups in [("The same file", same_file), (f"The same {evidence} on every document", same_counts)]:
        for group in groups:
            team_by_run = {run_id: teams[team_ids[run_id]] for run_id in group}
            found.append(IdenticalRuns(likeness, team_by_run))
    return found


def _groups_across_teams(values: Mapping[int, Hashable], team_ids: Mapping[int, int]) -> list[list[int]]:
    """Group the ids of runs that have equal values, and return the groups that span several teams.

    Both mappings are by run id.
    """
    runs_by_value = defaultdict(list)
    for run_id, value in values.items():
        runs_by_value[value].append(run_id)
    groups = []
    for group in runs_by_value.values():
        teams = {team_ids[run_id] for run_id in group}
        if len(teams) > 1:
            groups.append(group)
    return groups
