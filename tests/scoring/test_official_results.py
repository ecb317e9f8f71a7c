import csv

import pytest

import scoring
from scoring.cli import main
from tests.scoring.helpers import BRAT, I2B2, totals


def assert_same_table(ours, official):
    ours, official = (list(csv.reader(path.read_text().splitlines())) for path in (ours, official))
    assert ours[0] == official[0]
    assert [row[:-3] for row in ours] == [row[:-3] for row in official]
    ratios = [[float(cell) for row in rows[1:] for cell in row[-3:]] for rows in (ours, official)]
    assert ratios[0] == pytest.approx(ratios[1], abs=1e-12)


@pytest.mark.parametrize("expected", sorted((BRAT / "expected").iterdir()), ids=lambda path: path.stem)
def test_events_equal_the_n2c2_scorer(expected, tmp_path):
    run, criteria = expected.stem.removesuffix("_detailed").split(".")
    trigger, span, labeled = criteria.split("-")
    output = "--per-document" if expected.stem.endswith("_detailed") else "--csv"
    flags = ["--score_trig", trigger, "--score_span", span, "--score_labeled", labeled, output, str(tmp_path / "out")]
    assert main(["score", "brat-events", str(BRAT / "gold"), str(BRAT / run), "--json", *flags]) == 0
    assert_same_table(tmp_path / "out", expected)


def test_the_sdoh_scheme_changes_no_count():
    plain, schemed = (scoring.score("brat-events", BRAT / "gold", BRAT / "weak", scheme=s) for s in (None, "sdoh"))
    assert schemed.counts == plain.counts


@pytest.mark.parametrize("format", ["i2b2-concepts", "i2b2-assertions", "i2b2-relations"])
def test_i2b2_counts_equal_the_reference(format):
    rows = [row[1:] for row in csv.reader((I2B2 / "expected.csv").read_text().splitlines()) if row[0] == format]
    result = scoring.score(format, I2B2 / "gold", I2B2 / "run")
    counts = result.counts
    ours = {
        (criterion, label): totals(metrics)
        for criterion in counts.criteria
        for label, metrics in {"OVERALL": counts.overall(criterion), **counts.by_label(criterion)}.items()
    }
    assert ours == {(criterion, label): tuple(map(int, numbers)) for criterion, label, *numbers in rows}
    assert result.problems == []


@pytest.mark.parametrize("run", ["run-1", "run-2", "run-3"])
def test_events_in_real_notes_equal_the_n2c2_scorer(cases, run, tmp_path):
    folder = cases / "brat-mtsamples"
    assert main(["score", "brat-events", str(folder / "gold"), str(folder / run), "--csv", str(tmp_path / "out")]) == 0
    assert_same_table(tmp_path / "out", folder / "expected" / f"{run}.csv")


@pytest.mark.parametrize(
    ("format", "folder"),
    [
        ("brat-events", "brat-mtsamples/training"),
        ("brat-events", "brat-phee"),
        ("brat-events", "brat-tutorials"),
        ("brat-entities", "brat-phee"),
        ("brat-relations", "brat-phee"),
        ("brat-relations", "brat-tutorials"),
        ("i2b2-concepts", "i2b2-cliner"),
    ],
)
def test_real_corpora_are_perfect_against_themselves(cases, format, folder):
    result = scoring.score(format, cases / folder, cases / folder)
    assert {metrics.f1 for metrics in (result.overall, *result.secondary.values())} == {1}
    assert scoring.describe_dataset(cases / folder).ok


@pytest.mark.parametrize(("test", "p"), [("bootstrap", 0.0027), ("randomization", 0.0034)])
def test_significance_in_real_notes_equals_the_reference(cases, test, p):
    folder = cases / "brat-mtsamples"
    result = scoring.compare("brat-events", folder / "gold", sorted(folder.glob("run-*")), test=test)
    reference = [(0.9180, 0.9067, 0.9288), (0.8933, 0.8814, 0.9049), (0.6592, 0.6386, 0.6792)]
    assert [(run.f1, *run.interval) for run in result.runs] == [pytest.approx(row, abs=0.001) for row in reference]
    assert result.pair("run-1", "run-2").p == pytest.approx(p, abs=0.0015)
    assert result.pair("run-1", "run-3").p < 0.0001
