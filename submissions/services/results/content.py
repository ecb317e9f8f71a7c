"""The heavy work of an edition, done once: ranks, resampling and the standard breakdowns.

`Edition` describes the JSON that this makes.
"""

import statistics
from collections import Counter
from dataclasses import replace
from typing import Any

from challenge.models import DatasetVersion, Task
from scoring.analysis.bundles import VERSION_OF_ANY_TEST, bundle_version
from scoring.analysis.choice_of_test import NO_TEST
from scoring.analysis.significance import REPETITIONS, SEED
from submissions.policy import disclosure
from submissions.policy.editions import EditionInputs, runs_awaiting_score
from submissions.policy.ranking import rank_teams, tracks_of
from submissions.scores import stored_measure
from submissions.services.results.analysis import TOP_TEAMS, analyse
from submissions.services.results.corpus import describe_corpus
from submissions.services.results.coverage import describe_coverage
from submissions.services.results.edition_runs import EditionRuns
from submissions.services.results.evidence import public_evidence
from submissions.services.results.ranking_measure import ranking_first, ranks_by_f1
from submissions.services.results.rows import BoardRow
from submissions.services.results.significance import Significance, work_out_significance
from submissions.services.results.subsets import describe_subsets, score_subsets
from submissions.services.results.votes import score_vote, voters_among

# Pairs grow with the square of the runs. Beyond these numbers only ranked runs and baselines are resampled.
MOST_RUNS_FINAL = 300
MOST_RUNS_LIVE = 60
# A live leaderboard must keep up with the scoring. A track with more teams is crowded: only its leaders are
# resampled, and the tests of every two teams wait for the final results.
MOST_TEAMS_LIVE = 100
LEADERS_WHEN_CROWDED = 20
# While more runs than this await their scores, the next build is already needed, so every track counts as crowded.
MOST_RUNS_WAITING = 10


def build_content(inputs: EditionInputs) -> dict[str, Any]:
    """Return the values of the columns that a build gives an edition."""
    task = inputs.task
    rows = _ranked_rows(inputs)
    teams_by_track = {}
    for track in tracks_of(task.challenge):
        teams_by_track[track] = [row for row in rows if row.rank and row.track == track]

    # Even if no run has a score to resample, one must describe the gold.
    resampled = _rows_to_resample(task, rows, inputs.final) or rows[:1]
    runs = EditionRuns(task, packs_counts=inputs.final)
    runs.read(resampled)
    # A vote reads its runs' files again, which a live leaderboard has no time for.
    votes = _score_votes(task, teams_by_track, runs) if inputs.final else {}
    significance = work_out_significance(task, runs.condensed, teams_by_track, inputs.final)

    summaries = []
    top_analyses = {}
    for track, teams in teams_by_track.items():
        summary = {"name": track, "teams": len(teams), **significance.summaries.get(track, {})}
        if track in votes and votes[track] is None:
            summary["vote_failed"] = True
        if teams:
            summary |= _track_statistics(teams)
        if teams and inputs.final:  # A live leaderboard's is worked out when someone asks for it.
            top_ids = [row.evaluation_id for row in teams[:TOP_TEAMS] if row.listed]
            top_analyses[track] = analyse(public_evidence(task, top_ids))
        summaries.append(summary)

    def stored(row: BoardRow) -> dict[str, Any]:
        return vars(runs.completed(row, significance.intervals.get(row.key)))

    example = runs.example
    documents = len(example.documents) if example else 0
    corpus = describe_corpus(task, example.counts, with_training=inputs.final) if example else None
    subsets = describe_subsets(task, rows)
    subset_scores = score_subsets(task, rows, subsets) if inputs.final else []
    board = {
        "final": inputs.final,
        **_measures_and_traits(task, runs, significance),
        "signature": example.signature if example else task.scoring_format.signature,
        "secondary": runs.secondary_criteria,
        "documents": documents,
        "gold": _gold_versions(resampled),
        "coverage": describe_coverage(task, rows, documents),
        "method": significance.method,
        "units": significance.units,
        "repetitions": REPETITIONS,
        "seed": SEED,
        "tracks": summaries,
        "subsets": subsets,
        "entries": [stored(row) for row in rows],
        "votes": [stored(row) for row in votes.values() if row],
    }
    return {
        "board": board,
        "tests": significance.tests,
        "differences": {},
        "pair_tests": significance.pair_tests,
        "analysis": {"top": top_analyses, "corpus": corpus, "subset_scores": subset_scores},
        "counts": runs.packed_counts(rows),
    }


def _score_votes(
    task: Task, teams_by_track: dict[str, list[BoardRow]], runs: EditionRuns
) -> dict[str, BoardRow | None]:
    """Add each track's vote to the runs, and return its row by track. It is None if the vote could not be scored."""
    votes: dict[str, BoardRow | None] = {}
    for track, teams in teams_by_track.items():
        voters = voters_among(task, teams)
        if not voters or runs.example is None:
            continue
        votes[track] = None
        if scored := score_vote(task, voters, runs.example.signature):
            row, evidence = scored
            runs.add(row, evidence)
            votes[track] = row
    return votes


def _measures_and_traits(task: Task, runs: EditionRuns, significance: Significance) -> dict[str, Any]:
    """Return the board's measures, the one that ranks first, and what its evidence supports. See `Board`."""
    example = runs.example
    if example is None:
        measure = task.measure
        return {"metric": measure.title, "measures": [stored_measure(measure)]}
    scored = [run for run in runs.condensed.values() if run.score is not None]
    can_resample = all(run.supports_tests for run in [example, *scored])
    has_one_unit = significance.method == NO_TEST
    has_long_tests = any("repetitions" in summary for summary in significance.summaries.values())
    return {
        "metric": example.measure.title,
        "measures": [stored_measure(measure) for measure in ranking_first(example)],
        "has_counts": example.counts is not None,
        "ranks_by_f1": ranks_by_f1(example),
        "supports_tests": can_resample and not has_one_unit,
        "reveals_gold": runs.reveals_gold,
        "has_groups": example.groups is not None,
        "bundle_version": VERSION_OF_ANY_TEST if has_one_unit or has_long_tests else bundle_version([example]),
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


def _rows_to_resample(task: Task, rows: list[BoardRow], final: bool) -> list[BoardRow]:
    """Return the ranked runs and the baselines, and the other listed runs too unless there are too many."""
    most_runs = MOST_RUNS_FINAL if final else MOST_RUNS_LIVE
    if len(rows) <= most_runs:
        return [row for row in rows if row.rank or row.is_baseline or row.listed]
    is_rush = not final and runs_awaiting_score(task).count() > MOST_RUNS_WAITING
    chosen = []
    teams_by_track = Counter(row.track for row in rows if row.rank)
    chosen_by_track: Counter[str] = Counter()
    for row in rows:
        is_crowded = is_rush or (not final and teams_by_track[row.track] > MOST_TEAMS_LIVE)
        has_room = not is_crowded or chosen_by_track[row.track] < LEADERS_WHEN_CROWDED
        if row.is_baseline:
            chosen.append(row)
        elif row.rank and has_room:
            chosen.append(row)
            chosen_by_track[row.track] += 1
    return chosen


def _track_statistics(teams: list[BoardRow]) -> dict[str, Any]:
    """Return the spread of the teams' scores."""
    scores = [row.score for row in teams if row.score is not None]
    return {
        "mean": statistics.fmean(scores),
        "median": statistics.median(scores),
        "deviation": statistics.stdev(scores) if len(scores) > 1 else None,
    }


def _gold_versions(rows: list[BoardRow]) -> list[str]:
    """Return the names of the dataset versions that these runs were scored on."""
    evaluation_ids = [row.evaluation_id for row in rows]
    versions = DatasetVersion.objects.filter(evaluations__in=evaluation_ids).distinct().select_related("dataset")
    return sorted(str(version) for version in versions)
