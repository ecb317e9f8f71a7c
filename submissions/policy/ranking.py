"""Which runs are in a task's results, and how their teams rank."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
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
    """A team's rank in a track, with the run that earned it."""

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
    runs = eligible_runs(task).select_related("team", "evaluation")
    if task.challenge.has_tracks:
        runs = runs.prefetch_related("resources")
    scored = []
    for run in runs.defer("problems", "description", "answers", "evaluation__counts"):
        evaluation = replacements.get(run.pk) or run.evaluation
        if evaluation:
            track = str(track_of(run, task.challenge))
            scored.append(ScoredRun(run, evaluation, track, evaluation.scores_for(task)))
    return scored


def rank_teams(scored: Iterable[ScoredRun], track: str) -> list[TeamRank]:
    """Rank the teams of one track, each by one run. Tied teams are in the order of their public names."""
    ranked_runs = _ranked_runs(scored, track)
    scores = {team: ranked.scores.main for team, ranked in ranked_runs.items()}
    values = [score.value for score in scores.values()]
    ranking = []
    for team in sorted(scores, key=lambda team: (-scores[team].merit, team.public_name.casefold())):
        ranked = ranked_runs[team]
        score = scores[team]
        assert score.value is not None
        rank = rank_of(score.value, values, score.measure.higher_is_better)
        ranking.append(TeamRank(rank, ranked.run, ranked.evaluation, score))
    return ranking


def _ranked_runs(scored: Iterable[ScoredRun], track: str) -> dict[Team, ScoredRun]:
    """Return the run that each team ranks by in the track. A team is left out if that run's score is undefined."""
    runs_by_team = defaultdict(list)
    for candidate in scored:
        if candidate.run.team is not None and candidate.track == track:
            runs_by_team[candidate.run.team].append(candidate)
    ranked_runs = {}
    for team, candidates in runs_by_team.items():
        ranked = _ranked_run(candidates)
        if ranked.scores.main.value is not None:
            ranked_runs[team] = ranked
    return ranked_runs


def _ranked_run(candidates: list[ScoredRun]) -> ScoredRun:
    """Apply the task's `ranked_run` to a team's runs, which come oldest first. Of equal runs the first is the best."""
    if candidates[0].run.task.ranked_run == Task.RankedRun.BEST:
        return max(candidates, key=lambda candidate: candidate.scores.main.merit)
    by_run = {candidate.run: candidate for candidate in candidates}
    return by_run[chosen_or_last(list(by_run))]


def chosen_or_last(runs: Sequence[Run]) -> Run:
    """Return the run that its team chose, or else the last. They are its counted runs in a track, oldest first.

    No score has a say, so a team that chooses none gains nothing from scores that it could not see. A track has two
    chosen runs only if one has moved there, and then the later ranks.
    """
    chosen = [run for run in runs if run.chosen]
    return (chosen or runs)[-1]


def rank_task(task: Task, evaluations: Mapping[int, Evaluation] | None = None) -> dict[str, list[TeamRank]]:
    """Return each track's ranking as it is now, or as it would be if these runs (by id) had these evaluations."""
    scored = scored_runs(task, evaluations)
    return {track: rank_teams(scored, track) for track in tracks_of(task.challenge)}
