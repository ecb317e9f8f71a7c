"""What ranks, how evidence is stored and published, and bundles of it."""

import json
import statistics
from dataclasses import asdict

import pytest

import scoring
from scoring import Evidence, Measure, UsageError
from scoring.analysis.bundles import MANIFEST, bundle_version, counts_file
from scoring.cli.recompute import main as recompute
from scoring.contract import FormatContract, zipped
from scoring.formats import BUILT_IN
from tests.scoring.helpers import BRAT
from tests.scoring.test_docs import blocks
from tests.scoring.test_measures import evidence, table

GOLD = [1, 2, 3, 4, 5, 6]
RUNS = {"far": [9, 2, 7, 4, 9, 9], "constant": [3] * 6, "near": [1, 2, 4, 4, 5, 7]}


def compare(**options):
    runs = {name: table(run) for name, run in RUNS.items()}
    return scoring.compare("numbers", table(GOLD), runs, repetitions=200, **options)


def test_the_lowest_error_ranks_first():
    comparison = compare(rank_by="mae")
    assert [(run.name, run.rank) for run in comparison.runs] == [("near", 1), ("constant", 2), ("far", 3)]
    assert comparison.runs[0].rank_distribution[0] > 0.9
    assert comparison.pair("near", "far").difference == pytest.approx(2 / 6 - 19 / 6)


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_a_constant_run_is_not_ranked_and_json_has_neither_nan_nor_f1(test):
    comparison = compare(test=test)
    assert ([run.name for run in comparison.runs], comparison.unranked) == (["near", "far"], ["constant"])
    text = json.dumps(comparison.as_dict(), allow_nan=False)
    assert '"f1"' not in text
    assert scoring.Comparison.from_dict(json.loads(text)) == comparison


def test_a_criterion_ranks_and_f1_keeps_its_meaning():
    result = scoring.score("brat-entities", BRAT / "gold", BRAT / "weak", rank_by="lenient")
    assert result.score == result.secondary["lenient"].f1 > result.overall.f1 == result.scores["f1"]
    assert result.signature.endswith("|rank-by:lenient")


def test_naming_the_default_changes_no_signature():
    plain = scoring.get_format("brat-entities")
    for name in ("f1", plain.criteria[0].name):
        assert scoring.get_format("brat-entities", {"rank_by": name}).signature == plain.signature


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank_by": "f1"}, "Choose from: pearson, spearman"),
        ({"rank_by": {"mae": 1, "pearson": 1}}, "one direction"),
        ({"rank_by": {"mae": 1, "rmse": 0}}, "above 0"),
        ({"rank_by": ["mae"]}, "a measure's name"),
        ({"mean_over": "documents"}, "no score for a single document"),
        ({"mean_over": "teams"}, "documents, datasets"),
    ],
)
def test_a_ranking_that_cannot_be_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        scoring.get_format("numbers", options)


def test_totals_rank_without_tests():
    cost = Measure("cost", "Cost", higher_is_better=False)
    base = evidence("labels", "ab", "ab")
    totals = {"a": 2, "b": 0, "c": None}
    runs = {name: base.with_total(cost, total).ranked_by("cost") for name, total in totals.items()}
    comparison = scoring.compare_evidence(runs)
    assert [(run.name, run.interval) for run in comparison.runs] == [("b", None), ("a", None)]
    assert (comparison.pairs, comparison.unranked, runs["a"].supports_tests) == ([], ["c"], False)
    with pytest.raises(UsageError, match="finite"):
        base.with_total(cost, float("nan"))


def test_plain_counts_are_stored_as_they_always_were():
    for result in (
        scoring.score("brat-entities", BRAT / "gold", BRAT / "weak"),
        scoring.score("labels", table("ab"), table("aa"), average="macro"),
    ):
        assert result.evidence.to_json() == result.counts.to_json()
        assert (bundle_version([result.evidence]), result.evidence.reveals_gold) == (1, False)
    assert bundle_version([evidence("labels", "ab", "aa", rank_by="mcc")]) == 2


def test_statistics_without_names_are_shuffled_and_keep_every_p():
    runs = {name: evidence("numbers", GOLD, run, rank_by="mae") for name, run in RUNS.items()}
    nameless = {name: run.without_names() for name, run in runs.items()}
    assert "d001" not in json.dumps(nameless["far"].to_json())
    assert nameless["far"].statistics["gold"] != GOLD
    assert nameless["far"].reveals_gold
    assert scoring.compare_evidence(nameless, repetitions=99) == scoring.compare_evidence(runs, repetitions=99)


def test_the_worst_documents_have_the_largest_errors():
    assert evidence("numbers", GOLD, RUNS["far"]).worst_documents()[0] == ("d000", 8)


@pytest.mark.parametrize(("change", "status"), [(0, 0), (0.01, 1)])
def test_a_bundle_of_statistics_is_recomputed(tmp_path, capsys, change, status):
    runs = {name: evidence("numbers", GOLD, run, rank_by="mae").without_names() for name, run in RUNS.items()}
    comparison = scoring.compare_evidence(runs, repetitions=50)
    scores = [run.score for run in comparison.runs]
    track = {
        "mean": statistics.fmean(scores),
        "median": statistics.median(scores),
        "deviation": statistics.stdev(scores),
        "pairs": [asdict(pair) for pair in comparison.pairs],
        "ranks": {run.name: run.rank_distribution for run in comparison.runs},
    }
    manifest = comparison.as_dict() | {"challenge": "c", "task": "t", "edition": 1, "tracks": {"main": track}}
    manifest["version"] = bundle_version(runs.values())
    manifest["differences"] = {f"{pair.a}:{pair.b}": [*pair.interval, pair.p] for pair in comparison.pairs}
    for run in manifest["runs"]:
        run |= {"key": run["name"], "team": "T", "run": run["name"], "track": "main", "ranked": True}
    manifest["runs"][0]["score"] += change
    files = {counts_file(name): json.dumps(run.to_json()) for name, run in runs.items()}
    (tmp_path / "bundle.zip").write_bytes(zipped({**files, MANIFEST: json.dumps(manifest)}).file.getvalue())
    assert recompute(["recompute", str(tmp_path / "bundle.zip")]) == status
    assert "MAE (lower is better)" in capsys.readouterr().out


def test_a_measure_of_a_plug_in_that_is_gone_is_named():
    stored = evidence("numbers", GOLD, GOLD).to_json()
    stored["evidence"]["measures"][0]["formula"] = "gone"
    with pytest.raises(UsageError, match="plug-in that is not installed"):
        Evidence.from_json(stored)


class TestTheManualsOwnMeasure(FormatContract):
    format_name = "doses"

    @pytest.fixture(autouse=True)
    def installed(self, monkeypatch):
        names = {}
        exec(blocks("measures.md", "python")[0], names)
        monkeypatch.setitem(BUILT_IN, "doses", names["Doses"])
