"""Every measure equals its reference library, as a score and under resampling."""

import json
import math
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import scoring
from scoring import Declaration, Declared, Evidence, Measure
from scoring.analysis.significance import SEED
from scoring.contract import zipped

MISSING = "(missing)"
OF_NUMBERS = {
    "pearson": lambda gold, run: stats.pearsonr(gold, run).statistic,
    "spearman": lambda gold, run: stats.spearmanr(gold, run).statistic,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "auroc": metrics.roc_auc_score,
}


def averaged(function, average):
    def reference(gold, run, labels=None):
        labels = labels or sorted({*gold, *run} - {MISSING})
        return function(gold, run, labels=labels, average=average, zero_division=0)

    return reference


AVERAGES = {
    "micro-f1": averaged(metrics.f1_score, "micro"),
    "macro-f1": averaged(metrics.f1_score, "macro"),
    "weighted-f1": averaged(metrics.f1_score, "weighted"),
    "macro-recall": averaged(metrics.recall_score, "macro"),
}
OF_LABELS = {
    **AVERAGES,
    "accuracy": metrics.accuracy_score,
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}


def table(answers):
    rows = [f"d{at:03},{answer}\n" for at, answer in enumerate(answers) if answer != MISSING]
    return zipped({"test.csv": "id,label\n" + "".join(rows)})


def evidence(format, gold, run, **options):
    return scoring.score(format, table(gold), table(run), **options).evidence


def expected(reference, *arguments):
    with warnings.catch_warnings(action="ignore"):
        score = reference(*arguments)
    return None if math.isnan(score) else pytest.approx(score, abs=1e-9)


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([*"abcd", MISSING]))), st.booleans())
def test_labels_equal_scikit_learn(pairs, only_a):
    gold, run = zip(("a", "a"), *pairs, strict=True)
    scores = evidence("labels", gold, run, only="a" if only_a else None).scores
    for name, reference in OF_LABELS.items():
        labels = [["a"]] if only_a and name in AVERAGES else []
        assert scores[name] == expected(reference, gold, run, *labels), name


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sets(st.sampled_from("abc")), st.sets(st.sampled_from("abcd")))))
def test_several_labels_equal_scikit_learn(pairs):
    sides = list(zip(({"a", "b"}, {"a"}), *pairs, strict=True))
    scores = evidence("labels", *([";".join(labels) for labels in side] for side in sides), multi=True).scores
    classes = sorted(set().union(*sides[0], *sides[1]))
    gold, run = ([[label in labels for label in classes] for labels in side] for side in sides)
    assert list(scores) == [*AVERAGES, "accuracy"]
    assert scores["accuracy"] == expected(metrics.accuracy_score, gold, run)
    for name, reference in AVERAGES.items():
        assert scores[name] == expected(reference, gold, run, list(range(len(classes)))), name


TIED_OR_NOT = st.integers(-2, 2) | st.integers(-(10**6), 10**6).map(lambda number: number / 1000)


@settings(max_examples=25)
@given(st.sampled_from([TIED_OR_NOT, st.integers(0, 1)]), st.sampled_from([TIED_OR_NOT, st.just(0.1)]), st.data())
def test_numbers_equal_scipy_and_scikit_learn(gold_values, run_values, data):
    gold, run = zip(*data.draw(st.lists(st.tuples(gold_values, run_values), min_size=2)), strict=True)
    scores = evidence("numbers", gold, run, rank_by="mae").scores
    assert ("auroc" in scores) == (set(gold) == {0, 1})
    for name, score in scores.items():
        assert score == expected(OF_NUMBERS[name], gold, run), name


def test_pearson_loses_no_digits_far_from_zero():
    gold, run = [1e9 + step for step in (1, 2, 3, 5)], [1e9 + step for step in (2, 1, 4, 4)]
    assert evidence("numbers", gold, run).score == expected(OF_NUMBERS["pearson"], gold, run)


def invented(format, seed, documents=40):
    """A gold, and two equally good runs."""
    chance = np.random.default_rng(seed)
    gold = chance.integers(2 if format == "numbers" else 3, size=documents)
    if format == "numbers":
        return gold, *((gold + chance.normal(size=documents)).round(1) for _ in range(2))
    runs = [np.where(chance.random(documents) < 0.5, gold, chance.integers(4, size=documents)) for _ in range(2)]
    return [side.astype(str) for side in (gold, *runs)]


REPETITIONS = 15


def assert_bootstrap_agrees(runs, score, draws):
    """`score(run, documents)` is the reference, and `draws` lists the documents of each resample."""
    comparison = scoring.compare_evidence(runs, repetitions=REPETITIONS)
    resampled = {name: np.array([score(name, drawn) for drawn in draws]) for name in runs}
    for run in comparison.runs:
        assert run.interval == pytest.approx(np.quantile(resampled[run.name], (0.025, 0.975)))
    pair = comparison.pair("a", "b")
    differences = resampled["a"] - resampled["b"]
    extreme = abs(differences - pair.difference) >= abs(pair.difference) - 1e-12
    assert pair.interval == pytest.approx(np.quantile(differences, (0.025, 0.975)))
    assert pair.p == (1 + extreme.sum()) / (1 + REPETITIONS)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [*OF_NUMBERS, *OF_LABELS])
def test_intervals_and_p_equal_a_plain_resampling_with_the_same_draws(name):
    format, reference = ("numbers", OF_NUMBERS[name]) if name in OF_NUMBERS else ("labels", OF_LABELS[name])
    gold, a, b = invented(format, seed=1)
    answers = {"a": a, "b": b}
    runs = {run: evidence(format, gold, answers[run], rank_by=name) for run in answers}
    order = np.array(runs["a"].nameless_order())
    draws = order[np.random.default_rng([SEED, 0]).integers(40, size=(REPETITIONS, 40))]
    assert_bootstrap_agrees(runs, lambda run, drawn: reference(gold[drawn], answers[run][drawn]), draws)

    real = abs(reference(gold, a) - reference(gold, b))
    extreme = 0
    for swaps in np.random.default_rng([SEED, 1]).random((REPETITIONS, 40))[:, np.argsort(order)] < 0.5:
        difference = reference(gold, np.where(swaps, b, a)) - reference(gold, np.where(swaps, a, b))
        extreme += abs(difference) >= real - 1e-12
    randomized = scoring.compare_evidence(runs, "randomization", REPETITIONS)
    assert randomized.pairs[0].p == (1 + extreme) / (1 + REPETITIONS)


def test_a_mean_over_datasets_counts_each_alike_and_draws_within_each():
    gold, a, b = invented("numbers", seed=2)
    answers = {"a": a, "b": b}
    options = {"rank-by": "rmse", "mean-over": "datasets"}
    loaded = scoring.load_gold("numbers", {"x": table(gold[:10]), "y": table(gold[10:])}, options)
    runs = {}
    for name, run in answers.items():
        parts = {"x.csv": run[:10], "y.csv": run[10:]}
        files = {path: "".join(f"d{at:03},{value}\n" for at, value in enumerate(part)) for path, part in parts.items()}
        runs[name] = loaded.score(zipped(files)).evidence

    def score(run, drawn):
        return np.mean([OF_NUMBERS["rmse"](gold[part], answers[run][part]) for part in (drawn[:10], drawn[10:])])

    assert runs["a"].score == pytest.approx(score("a", np.arange(40)))
    chance = np.random.default_rng([SEED, 0])
    places = np.hstack([chance.integers(10, size=(REPETITIONS, 10)), 10 + chance.integers(30, size=(REPETITIONS, 30))])
    assert_bootstrap_agrees(runs, score, np.array(runs["a"].nameless_order())[places])


def test_groups_are_drawn_whole_and_slices_are_scored_alone():
    gold, a, b = invented("numbers", seed=3)
    answers = {"a": a, "b": b}
    rows = [f"d{at:03},Text {at}.,p{at % 8},{'en' if at < 5 else 'de'},{value}\n" for at, value in enumerate(gold)]
    declaration = Declaration(
        id_column="id", input_columns=["text"], answer_columns=["y"], group_column="patient", slice_columns=["lang"]
    )
    source = Declared(zipped({"test.csv": "id,text,patient,lang,y\n" + "".join(rows)}), declaration)
    loaded = scoring.load_gold("numbers", source, {"rank-by": "mae"})
    runs = {name: loaded.score(table(run)).evidence for name, run in answers.items()}
    patients = np.array(list(dict.fromkeys(document % 8 for document in runs["a"].nameless_order())))
    drawn_patients = patients[np.random.default_rng([SEED, 0]).integers(8, size=(REPETITIONS, 8))]
    draws = [np.concatenate([np.arange(patient, 40, 8) for patient in drawn]) for drawn in drawn_patients]
    assert_bootstrap_agrees(runs, lambda run, drawn: abs(gold[drawn] - answers[run][drawn]).mean(), draws)
    assert runs["a"].split(loaded.slices["lang"])["en"].score == pytest.approx(abs(gold - a)[:5].mean())


def test_a_weighted_mean_of_counts_and_of_values_for_some_documents():
    gold, a, b = invented("labels", seed=4)
    answers = {"a": a, "b": b}
    judged = {name: np.random.default_rng(seed).random(40) for seed, name in enumerate(answers)}
    runs = {}
    for name, run in answers.items():
        values = {f"d{at:03}": judged[name][at].item() for at in range(20)}
        with_values = evidence("labels", gold, run).with_values(Measure("judged", "Judged"), values)
        runs[name] = with_values.ranked_by({"accuracy": 3, "judged": 1})

    def score(run, drawn):
        return 0.75 * (gold[drawn] == answers[run][drawn]).mean() + 0.25 * judged[run][drawn[drawn < 20]].mean()

    assert runs["a"].score == pytest.approx(score("a", np.arange(40)))
    assert Evidence.from_json(json.loads(json.dumps(runs["a"].to_json()))) == runs["a"]
    places = np.random.default_rng([SEED, 0]).integers(40, size=(REPETITIONS, 40))
    assert_bootstrap_agrees(runs, score, np.array(runs["a"].nameless_order())[places])


def test_a_mean_over_documents_leaves_out_those_with_nothing_on_either_side():
    gold, answers = ["a;b", "a", "", ""] * 5, {"a": ["a", "a", "", "b"] * 5, "b": ["b;a", "b", "", ""] * 5}
    f1 = {"a": np.array([2 / 3, 1, np.nan, 0] * 5), "b": np.array([1, 0, np.nan, np.nan] * 5)}
    runs = {name: evidence("labels", gold, run, multi=True, mean_over="documents") for name, run in answers.items()}
    assert runs["a"].score == pytest.approx(5 / 9)
    places = np.random.default_rng([SEED, 0]).integers(20, size=(REPETITIONS, 20))
    draws = np.array(runs["a"].nameless_order())[places]
    assert_bootstrap_agrees(runs, lambda run, drawn: np.nanmean(f1[run][drawn]), draws)


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
@pytest.mark.parametrize("name", ["mae", "spearman"])
def test_equally_good_systems_differ_about_one_time_in_twenty(name, test):
    gold, run, _ = invented("numbers", seed=5, documents=60)
    template = evidence("numbers", gold, run, rank_by=name)
    significant = 0
    for seed in range(150):
        gold, *answers = invented("numbers", seed, documents=60)
        runs = {}
        for at, run in enumerate(answers):
            statistics = {"gold": gold.tolist(), "predicted": run.tolist(), "error": abs(gold - run).tolist()}
            measures = [template.measure]
            runs[str(at)] = Evidence("", measures, {name: 1}, template.documents, template.datasets, None, statistics)
        significant += scoring.compare_evidence(runs, test, 99, seed).pairs[0].p <= 0.05
    assert 3 <= significant <= 14
