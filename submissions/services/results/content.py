"""The heavy work of an edition: ranks, resampling and the standard breakdowns, done once."""

import statistics
from dataclasses import asdict, replace
from typing import Any

import scoring
from challenge.models import DatasetVersion
from scoring.significance import REPETITIONS, SEED
from submissions.policy.ranking import TOLERANCE, Inputs, rank, tracks_of
from submissions.services.results.analysis import TOP_TEAMS, analyse, corpus, public_counts
from submissions.services.results.board import ALPHA, Entry
from submissions.services.results.bundle import pack_counts

# Pairs grow with the square of the runs. Beyond these numbers only best runs and baselines are resampled.
MOST_RUNS_FINAL = 300
MOST_RUNS_LIVE = 60


def build_content(inputs: Inputs) -> dict[str, Any]:
    """The values of an edition's fields."""
    task, entries = inputs.task, _entries(inputs)
    few = len(entries) <= (MOST_RUNS_FINAL if inputs.final else MOST_RUNS_LIVE)
    measured = [entry for entry in entries if entry.rank or entry.is_baseline or (few and entry.listed)]
    loaded = public_counts(task, [entry.evaluation_id for entry in measured])
    counts = {entry.key: each for entry, each in zip(measured, loaded, strict=True)}
    everyone = scoring.compare_counts(counts) if counts else None
    intervals = {run.name: list(run.interval) for run in everyone.runs} if everyone else {}
    entries = [_measured(entry, counts, intervals) if entry.key in counts else entry for entry in entries]

    tests: dict[str, Any] = {}
    tops: dict[str, Any] = {}
    summaries = []
    for track in tracks_of(task.challenge):
        teams = [entry for entry in entries if entry.rank and entry.track == track]
        summaries.append({"name": track, "teams": len(teams)})
        if teams:
            comparison = scoring.compare_counts({entry.key: counts[entry.key] for entry in teams})
            summaries[-1] |= _summary(teams, comparison)
            tests[track] = {
                "pairs": [
                    [pair.a, pair.b, pair.difference, pair.interval, pair.p, pair.p_holm] for pair in comparison.pairs
                ],
                "ranks": {run.name: run.rank_distribution for run in comparison.runs},
            }
            tops[track] = analyse([counts[entry.key] for entry in teams[:TOP_TEAMS] if entry.listed])

    gold = DatasetVersion.objects.filter(evaluations__in=[entry.evaluation_id for entry in measured]).distinct()
    board = {
        "final": inputs.final,
        "metric": task.scoring_format.metric_name,
        "signature": everyone.signature if everyone else task.scoring_format.signature,
        "secondary": loaded[0].criteria[1:] if loaded else [],
        "documents": len(loaded[0].documents) if loaded else 0,
        "gold": sorted(str(version) for version in gold.select_related("dataset")),
        "method": "bootstrap",
        "repetitions": REPETITIONS,
        "seed": SEED,
        "tracks": summaries,
        "entries": [asdict(entry) for entry in entries],
    }
    return {
        "board": board,
        "tests": tests,
        "differences": {
            f"{pair.a}:{pair.b}": [*pair.interval, pair.p] for pair in (everyone.pairs if everyone else [])
        },
        "analysis": {"top": tops, "corpus": corpus(task, loaded[0], training=inputs.final) if loaded else None},
        "counts": pack_counts(task, entries, counts) if inputs.final else b"",
    }


def _entries(inputs: Inputs) -> list[Entry]:
    """Best first. Nothing about a team with a pseudonym, not even its place among equals, follows from its name."""
    ranks: dict[int, int] = {}
    unlisted: set[tuple[int | None, str]] = set()
    for track in tracks_of(inputs.task.challenge):
        standings = rank(inputs.scored, track)
        ranks |= {standing.run.pk: standing.rank for standing in standings}
        if standings and inputs.task.above_mean_only:
            mean = statistics.fmean(standing.evaluation.f1 for standing in standings)
            unlisted |= {(each.run.team_id, track) for each in standings if each.evaluation.f1 < mean - TOLERANCE}
    entries = [
        Entry(
            key="",
            run_id=run.pk,
            evaluation_id=evaluation.pk,
            team_id=run.team_id,
            team=run.team.public_name if run.team else run.name or "Baseline",
            pseudonymous=bool(run.team and run.team.pseudonym),
            name=run.name if run.team and not run.team.pseudonym else "",
            slot=run.slot,
            track=track,
            rank=ranks.get(run.pk),
            listed=(run.team_id, track) not in unlisted,
            precision=evaluation.precision,
            recall=evaluation.recall,
            f1=evaluation.f1,
        )
        for run, evaluation, track in inputs.scored
    ]
    entries.sort(key=lambda entry: (-entry.f1, entry.team.casefold()))
    return [replace(entry, key=str(place)) for place, entry in enumerate(entries, 1)]


def _measured(entry: Entry, counts: dict[str, scoring.Counts], intervals: dict[str, list[float]]) -> Entry:
    own = counts[entry.key]
    secondary = [{"criterion": name, **own.overall(name).as_dict()} for name in own.criteria[1:]]
    return replace(entry, interval=intervals[entry.key], secondary=secondary)


def _summary(teams: list[Entry], comparison: scoring.Comparison) -> dict[str, Any]:
    scores = [entry.f1 for entry in teams]
    winners = {entry.key for entry in teams if entry.rank == 1}
    close = {pair.b for pair in comparison.pairs if pair.a in winners and pair.p >= ALPHA} - winners
    return {
        "mean": statistics.fmean(scores),
        "median": statistics.median(scores),
        "deviation": statistics.stdev(scores) if len(scores) > 1 else None,
        "close_to_winner": [entry.key for entry in teams if entry.key in close],
    }
