"""Resamples an edition's runs, once for all its tracks, and returns what the edition stores of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import scoring
from challenge.models import Task
from scoring.analysis.choice_of_test import (
    BOOTSTRAP,
    NO_TEST,
    count_units,
    repetitions_for_holm,
    suitable_test,
)
from scoring.analysis.significance import REPETITIONS, SEED, TESTS, holm, require_one_ranking
from submissions.services.results.rows import ALPHA, BoardRow
from submissions.services.results.stored_tests import pack_tests

if TYPE_CHECKING:
    from scoring.analysis.pair_tests import Resampled


@dataclass
class Significance:
    """The outcome of an edition's tests. It is empty if none is possible."""

    method: str = BOOTSTRAP
    #: How many documents, or groups of them, were drawn from.
    units: int = 0
    #: By the run's key.
    intervals: dict[str, list[float]] = field(default_factory=dict)
    #: For each track whose teams were all tested, what its summary gains.
    summaries: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The edition's columns of these names.
    tests: dict[str, Any] = field(default_factory=dict)
    pair_tests: bytes = b""


def work_out_significance(
    task: Task, evidence: Mapping[str, scoring.Evidence], teams_by_track: Mapping[str, Sequence[BoardRow]], final: bool
) -> Significance:
    """Test every two of the runs whose nameless evidence this is, by key. Only `final` results get long tests."""
    import numpy as np

    from scoring.analysis.pair_tests import Resampled

    keys = [key for key, run in evidence.items() if run.score is not None]
    keys.sort(key=lambda key: -scoring.merit(evidence[key].score, evidence[key].measure.higher_is_better))
    runs = [evidence[key] for key in keys]
    if evidence:
        require_one_ranking(list(evidence.values()))
    if not runs or not all(run.supports_tests for run in runs):
        return Significance()
    units = count_units(runs)
    outcome = Significance(_method_of(task, units), units)
    if outcome.method == NO_TEST:
        return outcome

    resampled = Resampled(runs, outcome.method, REPETITIONS, SEED, are_nameless=True)
    outcome.intervals = {key: ends for key, ends in zip(keys, resampled.intervals, strict=True) if ends}
    index_of = {key: index for index, key in enumerate(keys)}
    p_holm = np.full_like(resampled.p, np.nan)
    for track, teams in teams_by_track.items():
        if not teams or not all(row.key in index_of for row in teams):
            continue
        indices = sorted(index_of[row.key] for row in teams)
        summary: dict[str, Any] = {}
        repetitions = repetitions_for_holm([runs[index] for index in indices], REPETITIONS)
        if final and repetitions != REPETITIONS:
            resampled.repeat_tests(indices, repetitions)
            summary["repetitions"] = repetitions
        first, second = np.array(indices)[np.array(np.triu_indices(len(indices), 1))]
        p_holm[first, second] = holm(resampled.p[first, second].tolist())
        summary["close_to_winner"] = _close_to_winner(teams, index_of, resampled)
        outcome.summaries[track] = summary
        rank_shares = zip(indices, resampled.rank_shares(indices), strict=True)
        outcome.tests[track] = {"ranks": {keys[index]: shares for index, shares in rank_shares}}

    squares = {"difference": resampled.difference, "low": resampled.low, "high": resampled.high, "p": resampled.p}
    outcome.pair_tests = pack_tests(keys, squares | {"p_holm": p_holm})
    return outcome


def _method_of(task: Task, units: int) -> str:
    """Return the test that the task asks for, or else the one that suits. One document allows none in any case."""
    suitable = suitable_test(units)
    if task.test in TESTS and suitable != NO_TEST:
        return task.test
    return suitable


def _close_to_winner(teams: Sequence[BoardRow], index_of: Mapping[str, int], resampled: "Resampled") -> list[str]:
    """Return the keys of the teams that cannot be told apart from a winner, by raw p."""
    winners = [index_of[row.key] for row in teams if row.rank == 1]
    close = []
    for row in teams:
        if row.rank != 1 and (resampled.p[winners, index_of[row.key]] >= ALPHA).any():
            close.append(row.key)
    return close
