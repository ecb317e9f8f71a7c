"""Which runs are in a task's results, and how their teams rank."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet

from challenge.models import Challenge, Task, Team
from scoring.ranking import rank_of
from submissions.models import Evaluation, Run
from submissions.policy.tracks import track_of
from submissions.scores import RunScores, Score

#: Selects the runs that compete for a rank: the counted runs of approved teams.
COMPETING = Q(status=Run.Status.COUNTED, team__status=Team.Status.APPROVED)


class ScoredRun(NamedTuple):
    run: Run
    evaluation: Evaluation
    track: str
    scores: RunScores


class TeamRank(NamedTuple):
    """A team's rank in a track, with the best run that earned it."""

    rank: int
    run: Run
    evaluation: Evaluation
    score: Score


def tracks_of(challenge: Challenge) -> list[str]:
    """Return the names of the tracks in which each of the challenge's tasks is ranked."""
    if challenge.has_tracks:
        return [Run.Track.PUBLIC.value, Run.Track.PRIVATE.value]
    return [Run.Track.ALL.value]


def eligible_runs(task: Task) -> QuerySet[Run]:
    """Return the runs that belong in the results: the competing ones and the baselines."""
    return task.runs.filter(COMPETING | Q(status=Run.Status.BASELINE))


def scored_runs(task: Task, evaluations: Mapping[int, Evaluation] | None = None) -> list[ScoredRun]:
    """Return the eligible runs that have a score, in order of arrival.

    `evaluations`, by run id, take the place of those runs' own.
    """
    replacements = evaluations or {}
    runs = eligible_runs(task).select_related("team", "evaluation").prefetch_related("resources")
    scored = []
    for run in runs.defer("problems", "description", "answers", "evaluation__counts"):
        evaluation = replacements.get(run.pk) or run.evaluation
        if evaluation:
            track = str(track_of(run, task.challenge))
            scored.append(ScoredRun(run, evaluation, track, evaluation.scores_for(task)))
    return scored


def rank_teams(scored: Iterable[ScoredRun], track: str) -> list[TeamRank]:
    """Rank the teams of one track by their best runs. Tied teams are in the order of their public names."""
    best_runs = _best_runs(scored, track)
    scores = {team: best.scores.main for team, best in best_runs.items()}
    values = [score.value for score in scores.values()]
    ranking = []
    for team in sorted(scores, key=lambda team: (-scores[team].merit, team.public_name.casefold())):
        best = best_runs[team]
        score = scores[team]
        assert score.value is not None
        rank = rank_of(score.value, values, score.measure.higher_is_better)
        ranking.append(TeamRank(rank, best.run, best.evaluation, score))
    return ranking


def _best_runs(scored: Iterable[ScoredRun], track: str) -> dict[Team, ScoredRun]:
    """Return each team's best run in the track. Of equal runs it is the first. An undefined score does not count."""
    best_runs: dict[Team, ScoredRun] = {}
    for candidate in scored:
        team = candidate.run.team
        score = candidate.scores.main
        if team is None or candidate.track != track or score.value is None:
            continue
        if team not in best_runs or score.merit > best_runs[team].scores.main.merit:
            best_runs[team] = candidate
    return best_runs


def rank_task(task: Task, evaluations: Mapping[int, Evaluation] | None = None) -> dict[str, list[TeamRank]]:
    """Return each track's ranking as it is now, or as it would be if these runs (by id) had these evaluations."""
    scored = scored_runs(task, evaluations)
    return {track: rank_teams(scored, track) for track in tracks_of(task.challenge)}
