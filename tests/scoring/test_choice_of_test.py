"""Few documents, many runs, and runs that are condensed for resampling."""

import numpy as np
import pytest

import scoring
from scoring.analysis.choice_of_test import repetitions_for_holm
from scoring.analysis.condensed import Condenser
from scoring.analysis.pair_tests import Resampled
from scoring.analysis.resampling import percentile_intervals
from tests.scoring.helpers import score
from tests.scoring.test_significance import counts_of, system


def test_auto_takes_randomization_for_few_documents():
    runs = {"a": counts_of([(9, 9, 9), (9, 9, 8), (9, 9, 7)]), "b": counts_of([(9, 9, 5), (9, 9, 5), (9, 9, 7)])}
    assert scoring.compare_counts(runs).pairs[0].p < 0.05
    result = scoring.compare_counts(runs, "auto")
    assert (result.method, result.units) == ("randomization", 3)
    assert result.pairs[0].p == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("documents", "method"), [(1, "none"), (19, "randomization"), (20, "bootstrap")])
def test_auto_goes_by_the_number_of_documents(documents, method):
    runs = {"a": counts_of([(2, 2, 2)] * documents), "b": counts_of([(2, 2, 1)] * documents)}
    result = scoring.compare_counts(runs, "auto", 50)
    assert result.method == method
    assert bool(result.pairs) == bool(result.runs[0].interval) == (documents > 1)


def many_runs(count, recall_of):
    chance = np.random.default_rng(3)
    gold = chance.poisson(8, 40)
    return {str(at): scoring.Evidence.of_counts(system(chance, gold, recall_of(at))) for at in range(count)}


def test_a_hundred_runs_can_differ_after_holms_adjustment():
    runs = many_runs(100, lambda at: 0.9 if at else 0.2)
    repetitions = repetitions_for_holm(list(runs.values()), 10_000)
    assert repetitions == 130_000
    result = scoring.compare_evidence(runs, repetitions=20, p_repetitions=repetitions)
    assert {pair.b for pair in result.pairs if pair.p_holm < 0.05} == {"0"}


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_more_repetitions_for_p_give_the_p_of_that_many_and_leave_the_intervals(test):
    runs = many_runs(4, lambda at: 0.8)
    [few, mixed, many] = [
        scoring.compare_evidence(runs, test, repetitions, p_repetitions=p_repetitions)
        for repetitions, p_repetitions in [(100, None), (100, 900), (900, None)]
    ]
    assert [pair.p_holm for pair in mixed.pairs] == [pair.p_holm for pair in many.pairs]
    assert [pair.p for pair in mixed.pairs] == [pair.p for pair in many.pairs] != [pair.p for pair in few.pairs]
    assert mixed.runs == few.runs


@pytest.mark.parametrize("draws", [1, 2, 41, 1000])
def test_intervals_are_numpys_quantiles(draws):
    rows = np.random.default_rng(draws).random((5, draws))
    assert (percentile_intervals(rows) == np.quantile(rows, (0.025, 0.975), axis=1).T).all()


@pytest.mark.parametrize(
    "options", [{}, {"average": "macro"}, {"rank_by": "mcc"}, {"mean_over": "documents", "multi": True}], ids=str
)
def test_condensed_runs_resample_to_the_same_figures(options):
    def table(labels):
        return {"t.csv": "id,label\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels))}

    scored = [score("labels", table("xyzxyzxxy"), table(run), **options) for run in ("xyzxyzxxz", "wyzzyzyxy")]
    runs = [each.evidence.without_names() for each in scored]
    condenser = Condenser()
    condensed = Resampled([condenser.condense(run) for run in runs], "bootstrap", 200, 1, are_nameless=True)
    whole = Resampled(runs, "bootstrap", 200, 1)
    assert condensed.intervals == whole.intervals
    assert (condensed.difference[0, 1], condensed.p[0, 1]) == (whole.difference[0, 1], whole.p[0, 1])
