"""The heavy work of an edition, done once: ranks, resampling and the standard breakdowns.

`Edition` describes the JSON that this makes.
"""

import statistics
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import scoring
from challenge.models import DatasetVersion, Task
from scoring.analysis.bundles import bundle_version
from scoring.analysis.significance import REPETITIONS, SEED
from submissions.policy import disclosure
from submissions.policy.editions import EditionInputs
from submissions.policy.ranking import rank_teams, tracks_of
from submissions.scores import stored_measure
from submissions.services.results.analysis import TOP_TEAMS, analyse
from submissions.services.results.bundle import pack_counts
from submissions.services.results.corpus import describe_corpus
from submissions.services.results.coverage import describe_coverage
from submissions.services.results.evidence import public_evidence
from submissions.services.results.ranking_measure import ranking_first, ranks_by_f1
from submissions.services.results.rows import ALPHA, BoardRow
from submissions.services.results.subsets import describe_subsets, score_subsets

# Pairs grow with the square of the runs. Beyond these numbers only best runs and baselines are resampled.
MOST_RUNS_FINAL = 300
MOST_RUNS_LIVE = 60
# A live leaderboard must keep up with the scoring. A track with more teams is crowded: only its leaders are
# resampled, and the tests of every two teams wait for the final results.
MOST_TEAMS_LIVE = 100
LEADERS_WHEN_CROWDED = 20


def build_content(inputs: EditionInputs) -> dict[str, Any]:
    """Return the values of an edition's `board`, `tests`, `differences`, `analysis` and `counts`."""
    task = inputs.task
    rows = _ranked_rows(inputs)
    # Even if no run has a score to resample, one must describe the gold.
    resampled = _rows_to_resample(rows, inputs.final) or rows[:1]
    loaded = public_evidence(task, [row.evaluation_id for row in resampled])
    evidence = {row.key: run_evidence for row, run_evidence in zip(resampled, loaded, strict=True)}

    # What an edition without any run says.
    signature = task.scoring_format.signature
    secondary_criteria = []
    documents = 0
    differences = {}
    corpus = None
    if loaded:
        all_runs = scoring.compare_evidence(evidence)
        rows = _with_intervals_and_secondary_scores(rows, evidence, all_runs)
        signature = all_runs.signature
        differences = {f"{pair.a}:{pair.b}": [*pair.interval, pair.p] for pair in all_runs.pairs}
        # All runs were scored on the same gold, so any one of them describes it.
        any_run = loaded[0]
        if any_run.counts is not None:
            secondary_criteria = any_run.counts.criteria[1:]
        documents = len(any_run.documents)
        corpus = describe_corpus(task, any_run.counts, with_training=inputs.final)

    summaries = []
    tests = {}
    top_analyses = {}
    for track in tracks_of(task.challenge):
        teams = [row for row in rows if row.rank and row.track == track]
        summary: dict[str, Any] = {"name": track, "teams": len(teams)}
        if teams:
            summary |= _track_statistics(teams)
            top_analyses[track] = analyse([evidence[row.key] for row in teams[:TOP_TEAMS] if row.listed])
        if teams and all(row.key in evidence and evidence[row.key].supports_tests for row in teams):
            comparison = scoring.compare_evidence({row.key: evidence[row.key] for row in teams})
            summary["close_to_winner"] = _close_to_winner(teams, comparison)
            tests[track] = _track_tests(comparison)
        summaries.append(summary)

    subsets = describe_subsets(task, rows)
    subset_scores = score_subsets(task, rows, subsets) if inputs.final else []
    board = {
        "final": inputs.final,
        **_measures_and_traits(task, loaded),
        "signature": signature,
        "secondary": secondary_criteria,
        "documents": documents,
        "gold": _gold_versions(resampled),
        "coverage": describe_coverage(task, rows, documents),
        "method": "bootstrap",
        "repetitions": REPETITIONS,
        "seed": SEED,
        "tracks": summaries,
        "subsets": subsets,
        "entries": [asdict(row) for row in rows],
    }
    return {
        "board": board,
        "tests": tests,
        "differences": differences,
        "analysis": {"top": top_analyses, "corpus": corpus, "subset_scores": subset_scores},
        "counts": pack_counts(task, rows, evidence) if inputs.final else b"",
    }


def _measures_and_traits(task: Task, runs: list[scoring.Evidence]) -> dict[str, Any]:
    """Return the board's measures, the one that ranks first, and what its evidence supports. See `Board`."""
    if not runs:
        measure = task.measure
        return {"metric": measure.title, "measures": [stored_measure(measure)]}
    any_run = runs[0]
    return {
        "metric": any_run.measure.title,
        "measures": [stored_measure(measure) for measure in ranking_first(any_run)],
        "has_counts": any_run.counts is not None,
        "ranks_by_f1": ranks_by_f1(any_run),
        "supports_tests": any_run.supports_tests and all(run.supports_tests for run in runs if run.score is not None),
        "reveals_gold": any(run.reveals_gold for run in runs),
        "has_groups": any_run.groups is not None,
        "bundle_version": bundle_version(runs),
    }


def _ranked_rows(inputs: EditionInputs) -> list[BoardRow]:
    """Return a row for each scored run, best first, with its place in that order as its key.

    Equal runs are in the order of their teams' public names, so not even its place betrays a team with a pseudonym.
    Runs whose score is undefined come last.
    """
    rank_by_run = {}
    listed_by_track = {}
    for track in tracks_of(inputs.task.challenge):
        ranking = rank_teams(inputs.scored, track)
        for ranked in ranking:
            rank_by_run[ranked.run.pk] = ranked.rank
        listed_by_track[track] = disclosure.listed_teams(inputs.task, ranking)

    rows = []
    merit_by_run = {}
    for run, evaluation, track, scores in inputs.scored:
        merit_by_run[run.pk] = scores.main.merit
        listed_teams = listed_by_track.get(track)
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
            listed=run.team_id is None or listed_teams is None or run.team_id in listed_teams,
            precision=evaluation.precision,
            recall=evaluation.recall,
            f1=evaluation.f1,
            score=scores.main.value,
            scores=scores.by_name,
        )
        rows.append(row)
    rows.sort(key=lambda row: (-merit_by_run[row.run_id], row.team.casefold()))
    return [replace(row, key=str(place)) for place, row in enumerate(rows, 1)]


def _rows_to_resample(rows: list[BoardRow], final: bool) -> list[BoardRow]:
    """Return the best runs and the baselines, and the other listed runs too unless there are too many."""
    most_runs = MOST_RUNS_FINAL if final else MOST_RUNS_LIVE
    if len(rows) <= most_runs:
        return [row for row in rows if row.rank or row.is_baseline or row.listed]
    chosen = []
    teams_by_track = Counter(row.track for row in rows if row.rank)
    chosen_by_track: Counter[str] = Counter()
    for row in rows:
        is_crowded = not final and teams_by_track[row.track] > MOST_TEAMS_LIVE
        has_room = not is_crowded or chosen_by_track[row.track] < LEADERS_WHEN_CROWDED
        if row.is_baseline:
            chosen.append(row)
        elif row.rank and has_room:
            chosen.append(row)
            chosen_by_track[row.track] += 1
    return chosen


def _with_intervals_and_secondary_scores(
    rows: list[BoardRow], evidence: dict[str, scoring.Evidence], comparison: scoring.Comparison
) -> list[BoardRow]:
    """Return all the rows, with these figures added to those that were resampled."""
    intervals = {run.name: list(run.interval) for run in comparison.runs if run.interval}
    completed = []
    for row in rows:
        if run := evidence.get(row.key):
            secondary = _secondary_scores(run.counts)
            row = replace(row, scores=run.scores, interval=intervals.get(row.key), secondary=secondary)
        completed.append(row)
    return completed


def _secondary_scores(counts: scoring.Counts | None) -> list[dict[str, Any]]:
    """Return a run's overall scores under each criterion but the first."""
    if counts is None:
        return []
    return [{"criterion": name, **counts.overall(name).as_dict()} for name in counts.criteria[1:]]


def _track_statistics(teams: list[BoardRow]) -> dict[str, Any]:
    """Return the spread of the teams' scores."""
    scores = [row.score for row in teams if row.score is not None]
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
