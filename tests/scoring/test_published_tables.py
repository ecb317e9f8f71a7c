"""Real runs of real tasks in translation, summaries, retrieval and extraction get their published figures."""

import pytest

import scoring

WMT22 = {
    "TAL-SJTU": (30.406700, 53.153526),
    "TartuNLP": (29.894011, 53.536141),
    "HuaweiTSC": (23.425061, 48.419873),
    "Liv4ever": (23.341430, 46.728285),
    "NiuTrans": (13.032085, 35.615655),
}
MTS_DIALOG = {
    "system-1": (0.294777, 0.115488, 0.259871),
    "system-2": (0.383812, 0.171545, 0.312378),
    "system-3": (0.402143, 0.168900, 0.337091),
    "system-4": (0.408819, 0.165930, 0.338645),
}


def test_wmt22(cases):
    declaration = scoring.Declaration(lines=True, inputs=["source.txt"], answers=["reference.txt"])
    gold = scoring.load_gold("texts", scoring.Declared(cases / "texts-wmt22/gold", declaration))
    for team, published in WMT22.items():
        result = gold.score(cases / f"texts-wmt22/runs/{team}.txt")
        assert (result.score, result.scores["chrf"]) == pytest.approx(published, abs=1e-6)


def test_mts_dialog(cases):
    answers = ["section_text", "section_header"]
    declaration = scoring.Declaration(id_column="ID", input_columns=["dialogue"], answer_columns=answers)
    dataset = scoring.Declared(cases / "texts-mts-dialog/gold.csv", declaration)
    gold = scoring.load_gold("texts", dataset, {"column": "section_text", "rank_by": "rouge1"})
    evidence = {name: gold.score(cases / f"texts-mts-dialog/runs/{name}.csv").evidence for name in MTS_DIALOG}
    for name, published in MTS_DIALOG.items():
        scores = evidence[name].scores
        assert (scores["rouge1"], scores["rouge2"], scores["rougeL"]) == pytest.approx(published, abs=1e-6)
    comparison = scoring.compare_evidence(evidence)
    assert comparison.runs[0].interval == pytest.approx((0.357, 0.461), abs=0.003)
    (pair,) = [pair for pair in comparison.pairs if (pair.a, pair.b) == ("system-4", "system-2")]
    assert pair.p == pytest.approx(0.34, abs=0.02)


def test_trec_eval(cases):
    files = (cases / "rankings-trec/qrels.txt", cases / "rankings-trec/run.txt")
    result = scoring.score("rankings", *files)
    published = {"map": 0.1785, "mrr": 0.4064, "p@10": 0.3, "ndcg@10": 0.3016}
    assert {name: round(result.scores[name], 4) for name in published} == published
    assert result.problems == []
    assert scoring.score("rankings", *files, rank_by="recall@100").score == pytest.approx(0.4980, abs=5e-5)


def test_multicardioner(cases):
    dataset = scoring.Declared(cases / "tuples-multicardioner/gold.tsv", scoring.Declaration(id_column="filename"))
    gold = scoring.load_gold("tuples", dataset, {"key_columns": "label,start_span,end_span"})
    scores = {run.stem: round(gold.score(run).score, 4) for run in (cases / "tuples-multicardioner/runs").iterdir()}
    assert scores == {
        **dict.fromkeys(["all-correct", "all-correct-repeated", "all-correct-files-not-in-gs"], 1),
        **dict.fromkeys(["some-correct", "some-correct-incorrect-text"], 0.716),
        "some-correct-incorrect-span": 0.6591,
        "all-incorrect": 0,
    }
