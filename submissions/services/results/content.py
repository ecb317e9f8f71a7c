"""The heavy work of an edition, done once: ranks, resampling and the standard breakdowns.

`Edition` describes the JSON that this makes.
"""

import statistics
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import scoring
from challenge.models import DatasetVersion
from scoring.analysis.significance import REPETITIONS, SEED
from submissions.policy import disclosure
from submissions.policy.editions import EditionInputs
from submissions.policy.ranking import rank_teams, tracks_of
from submissions.services.results.analysis import TOP_TEAMS, analyse
from submissions.services.results.bundle import pack_counts
from submissions.services.results.corpus import describe_corpus
from submissions.services.results.counts import public_counts
from submissions.services.results.rows import ALPHA, BoardRow

# Pairs grow with the square of the runs. Beyond these numbers only best runs and baselines are resampled.
MOST_RUNS_FINAL = 300
MOST_RUNS_LIVE = 60
# A live leaderboard must keep up with the scoring. In a track with more teams, only so many are resampled, and the
# tests of every two teams wait for the final results.
MOST_TEAMS_LIVE = 100


def build_content(inputs: EditionInputs) -> dict[str, Any]:
    """Return the values of an edition's `board`, `tests`, `differences`, `analysis` and `counts`."""
    task = inputs.task
    rows = _ranked_rows(inputs)
    resampled = _rows_to_resample(rows, inputs.final)
    loaded = public_counts(task, [row.evaluation_id for row in resampled])
    counts = {row.key: run_counts for row, run_counts in zip(resampled, loaded, strict=True)}

    # What an edition without any run says.
    signature = task.scoring_format.signature
    secondary_criteria = []
    documents = 0
    differences = {}
    corpus = None
    if loaded:
        all_runs = scoring.compare_counts(counts)
        rows = _with_intervals_and_secondary_scores(rows, counts, all_runs)
        signature = all_runs.signature
        differences = {f"{pair.a}:{pair.b}": [*pair.interval, pair.p] for pair in all_runs.pairs}
        # All runs were scored on the same gold, so any one of them describes it.
        any_run = loaded[0]
        secondary_criteria = any_run.criteria[1:]
        documents = len(any_run.documents)
        corpus = describe_corpus(task, any_run, with_training=inputs.final)

    summaries = []
    tests = {}
    top_analyses = {}
    for track in tracks_of(task.challenge):
        teams = [row for row in rows if row.rank and row.track == track]
        summary: dict[str, Any] = {"name": track, "teams": len(teams)}
        if teams:
            summary |= _track_statistics(teams)
            top_analyses[track] = analyse([counts[row.key] for row in teams[:TOP_TEAMS] if row.listed])
        if teams and all(row.key in counts for row in teams):
            comparison = scoring.compare_counts({row.key: counts[row.key] for row in teams})
            summary["close_to_winner"] = _close_to_winner(teams, comparison)
            tests[track] = _track_tests(comparison)
        summaries.append(summary)

    board = {
        "final": inputs.final,
        "metric": task.scoring_format.metric_name,
        "signature": signature,
        "secondary": secondary_criteria,
        "documents": documents,
        "gold": _gold_versions(resampled),
        "method": "bootstrap",
        "repetitions": REPETITIONS,
        "seed": SEED,
        "tracks": summaries,
        "entries": [asdict(row) for row in rows],
    }
    return {
        "board": board,
        "tests": tests,
        "differences": differences,
        "analysis": {"top": top_analyses, "corpus": corpus},
        "counts": pack_counts(task, rows, counts) if inputs.final else b"",
    }


def _ranked_rows(inputs: EditionInputs) -> list[BoardRow]:
    """Return a row for each scored run, best first, with its place in that order as its key.

    Equal runs are in the order of their teams' public names, so not even its place betrays a team with a pseudonym.
    """
    rank_by_run = {}
    unlisted_by_track = {}
    for track in tracks_of(inputs.task.challenge):
        ranking = rank_teams(inputs.scored, track)
        for ranked in ranking:
            rank_by_run[ranked.run.pk] = ranked.rank
        unlisted_by_track[track] = disclosure.unlisted_teams(inputs.task, ranking)

    rows = []
    for run, evaluation, track in inputs.scored:
        row = BoardRow(
            key="",
            run_id=run.pk,
            evaluation_id=evaluation.pk,
            team_id=run.team_id,
            team=disclosure.public_team_name(run),
            pseudonymous=disclosure.has_pseudonym(run),
            name=disclosure.public_run_name(run),
            slot=run.slot,
            track=track,
            rank=rank_by_run.get(run.pk),
            listed=run.team_id not in unlisted_by_track.get(track, ()),
            precision=evaluation.precision,
            recall=evaluation.recall,
            f1=evaluation.f1,
        )
        rows.append(row)
    rows.sort(key=lambda row: (-row.f1, row.team.casefold()))
    return [replace(row, key=str(place)) for place, row in enumerate(rows, 1)]


def _rows_to_resample(rows: list[BoardRow], final: bool) -> list[BoardRow]:
    """Return the best runs and the baselines, and the other listed runs too unless there are too many."""
    most_runs = MOST_RUNS_FINAL if final else MOST_RUNS_LIVE
    if len(rows) <= most_runs:
        return [row for row in rows if row.rank or row.is_baseline or row.listed]
    chosen = []
    teams_by_track: Counter[str] = Counter()
    for row in rows:
        if row.is_baseline:
            chosen.append(row)
        elif row.rank and (final or teams_by_track[row.track] < MOST_TEAMS_LIVE):
            chosen.append(row)
            teams_by_track[row.track] += 1
    return chosen


def _with_intervals_and_secondary_scores(
    rows: list[BoardRow], counts: dict[str, scoring.Counts], comparison: scoring.Comparison
) -> list[BoardRow]:
    """Return all the rows, with these figures added to those that were resampled."""
    intervals = {run.name: list(run.interval) for run in comparison.runs}
    completed = []
    for row in rows:
        if row.key in counts:
            row = replace(row, interval=intervals[row.key], secondary=_secondary_scores(counts[row.key]))
        completed.append(row)
    return completed


def _secondary_scores(counts: scoring.Counts) -> list[dict[str, Any]]:
    """Return a run's overall scores under each criterion but the first, which is the one that ranks."""
    return [{"criterion": name, **counts.overall(name).as_dict()} for name in counts.criteria[1:]]


def _track_statistics(teams: list[BoardRow]) -> dict[str, Any]:
    """Return the spread of the teams' scores."""
    scores = [row.f1 for row in teams]
    return {
        "mean": statistics.fmean(scores),
        "median": statistics.median(scores),
        "deviation": statistics.stdev(scores) if len(scores) > 1 else None,
    }


def _close_to_winner(teams: list[BoardRow], comparison: scoring.Comparison) -> list[str]:
    """Return the keys of the teams that cannot be told apart from a winner."""
    winners = {row.key for row in teams if row.rank == 1}
    close = set()
    for pair in comparison.pairs:
        if pair.a in winners and pair.b not in winners and pair.p >= ALPHA:
            close.add(pair.b)
    return [row.key for row in teams if row.key in close]


def _track_tests(comparison: scoring.Comparison) -> dict[str, Any]:
    pairs = [[pair.a, pair.b, pair.difference, pair.interval, pair.p, pair.p_holm] for pair in comparison.pairs]
    rank_shares = {run.name: run.rank_distribution for run in comparison.runs}
    return {"pairs": pairs, "ranks": rank_shares}


def _gold_versions(rows: list[BoardRow]) -> list[str]:
    """Return the names of the dataset versions that these runs were scored on."""
    evaluation_ids = [row.evaluation_id for row in rows]
    versions = DatasetVersion.objects.filter(evaluations__in=evaluation_ids).distinct().select_related("dataset")
    return sorted(str(version) for version in versions)
