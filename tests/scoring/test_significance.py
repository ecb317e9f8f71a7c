import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

import scoring
from scoring.analysis.significance import holm
from tests.scoring.helpers import score

TESTS = ["bootstrap", "randomization"]


def counts_of(rows):
    """Counts with one label, from each document's gold, predicted and correct."""
    names = [str(at) for at in range(len(rows))]
    cells = {"exact": [[0, *map(int, row)] for row in rows]}
    return scoring.Counts("x|v1", "micro", names, [""] * len(rows), ["a"], [{"label": "a"}], ["label"], cells, None, [])


def system(chance, gold, recall=0.8):
    correct = chance.binomial(gold, recall)
    return counts_of(np.column_stack([gold, correct + chance.poisson(1, len(gold)), correct]))


@pytest.fixture
def runs():
    chance = np.random.default_rng(1)
    gold = chance.poisson(8, 80)
    return {name: system(chance, gold, recall) for name, recall in (("poor", 0.5), ("good", 0.8), ("fair", 0.74))}


@pytest.mark.parametrize("test", TESTS)
def test_equally_good_systems_differ_significantly_one_time_in_twenty(test):
    chance = np.random.default_rng(0)
    p_values = []
    for seed in range(600):
        gold = chance.poisson(8, 100)
        pair = {"a": system(chance, gold), "b": system(chance, gold)}
        p_values.append(scoring.compare_counts(pair, test, 399, seed).pairs[0].p)
    assert 0.03 < np.mean(np.array(p_values) <= 0.05) < 0.075


@pytest.mark.parametrize("test", TESTS)
def test_identical_runs_have_p_1_and_share_a_rank(test, runs):
    result = scoring.compare_counts(runs | {"twin": runs["good"]}, test, 500)
    assert [(run.name, run.rank) for run in result.runs] == [("good", 1), ("twin", 1), ("fair", 3), ("poor", 4)]
    twins = result.pair("good", "twin")
    assert (twins.p, twins.p_holm, twins.interval) == (1, 1, (0, 0))
    assert result.pair("good", "poor").p == 1 / 501


@pytest.mark.parametrize("test", TESTS)
def test_results_depend_on_the_seed_but_not_on_the_other_runs(test, runs):
    everyone = scoring.compare_counts(runs, test, 500).pair("fair", "good")
    two = {name: runs[name] for name in ("fair", "good")}
    assert replace(scoring.compare_counts(two, test, 500).pair("fair", "good"), p_holm=everyone.p_holm) == everyone
    assert scoring.compare_counts(two, test, 500, seed=1).pair("fair", "good").interval != everyone.interval
    assert everyone.interval[0] < everyone.difference < 0


def test_ranks_and_intervals(runs):
    result = scoring.compare_counts(runs, repetitions=1000)
    assert [sum(run.rank_distribution) for run in result.runs] == pytest.approx([1, 1, 1])
    assert result.runs[0].rank_distribution[0] > 0.5
    assert result.runs[2].rank_distribution == [0, 0, 1]
    assert all(run.interval[0] < run.f1 < run.interval[1] for run in result.runs)
    assert scoring.Comparison.from_dict(json.loads(json.dumps(result.as_dict()))) == result
    assert list(result.table()["name"]) == ["good", "fair", "poor"]
    assert len(result.pair_table()) == 3


@pytest.mark.parametrize("test", TESTS)
def test_one_run_with_nothing_in_it(test):
    result = scoring.compare_counts({"a": counts_of([(0, 0, 0)])}, test, 10)
    assert (result.runs[0].interval, result.pairs) == ((0, 0), [])


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5, 0.6]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_p_values_equal_those_of_every_possible_resample(average):
    gold, a, b = (np.array(list(labels)) for labels in ("xxyz", "xxyy", "wxzy"))

    def table(labels):
        return {"t.csv": "id,label\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels))}

    def difference(gold, a, b):
        return f1_score(gold, a, average=average) - f1_score(gold, b, average=average)

    observed = difference(gold, a, b)
    draws = [tuple(sorted(draw)) for draw in itertools.product(range(4), repeat=4)]
    drawn = {draw: difference(*(side[list(draw)] for side in (gold, a, b))) for draw in set(draws)}
    swaps = itertools.product([False, True], repeat=4)
    statistics = {
        "bootstrap": [drawn[draw] - observed for draw in draws],
        "randomization": [difference(gold, np.where(swap, b, a), np.where(swap, a, b)) for swap in swaps],
    }
    runs = {
        name: score("labels", table(gold), table(run), average=average).counts for name, run in (("a", a), ("b", b))
    }
    for test, values in statistics.items():
        pair = scoring.compare_counts(runs, test, 40_000).pair("a", "b")
        assert pair.difference == pytest.approx(observed)
        assert pair.p == pytest.approx(np.mean(np.abs(values) >= abs(observed) - 1e-9), abs=0.01)


@pytest.mark.parametrize("settings", [{"test": "t"}, {"repetitions": 0}, {"seed": -1}])
def test_bad_settings(runs, settings):
    with pytest.raises(scoring.UsageError, match=f"(?i){next(iter(settings))} must be"):
        scoring.compare_counts(runs, **settings)


def test_runs_must_be_scored_alike(runs):
    with pytest.raises(scoring.UsageError, match="different documents"):
        scoring.compare_counts(runs | {"short": counts_of([(1, 1, 1)])})
    with pytest.raises(scoring.UsageError, match="scored differently"):
        scoring.compare_counts(runs | {"other": replace(runs["good"], signature="x|v2")})
