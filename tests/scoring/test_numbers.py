import json

import pytest

import scoring
from scoring.cli import main
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score

GOLD = {"test.csv": "id,text,lang,score\na,One.,en,1.5\nb,Two.,en,-2\nc,Three.,de,1000\n"}
RUN = "id,score\na,1.25\nb,-0.5\nc,990\n"


@pytest.mark.parametrize(
    "run",
    [
        RUN.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        RUN.replace(",", "\t").replace(".", ",").replace("\n", "\r\n").encode("utf-16"),
        'id,prediction\na,"1,25"\nb,"-,5"\nc,+9.9E2\n',
        "a;1,25\nb;−0,5\nc;９９０\n",
        "id,score,Remarks\na,1.25,sure\nb,-0.5,\nc,990,\n",
        "id,risk\nc,990.\nb,-.5\na,125e-2\n",
    ],
)
def test_numbers_as_people_write_them(run):
    result = score("numbers", GOLD, {"run.csv": run})
    assert (result.evidence, result.problems) == (score("numbers", GOLD, {"run.csv": RUN}).evidence, [])
    assert result.scores["mae"] == pytest.approx(11.75 / 3)


@pytest.mark.parametrize(
    ("row", "kind", "line"),
    [
        *((f"c,{word}", "not-a-number", 4) for word in ("NaN", "inf", "1e999", "9%", "1_000", '"1,000.5"', "high")),
        ('c,"1,000"', "unclear-comma", 4),
        ("c,990,5", "unreadable-line", 4),
        ("c,", "missing-label", 4),
        ("c,1\nc,2", "conflicting-id", 5),
        ("", "missing-documents", None),
    ],
)
def test_faults_are_errors_of_the_check_too(row, kind, line):
    run = {"run.csv": RUN.replace("c,990", row)}
    (problem,) = errors("numbers", GOLD, run)
    assert (problem.kind, problem.line) == (kind, line)
    assert scoring.validate("numbers", zipped(GOLD), zipped(run)).problems == [problem]


def test_a_constant_run_is_warned_of_and_has_only_errors():
    result = score("numbers", GOLD, {"run.csv": "id,score\na,0.1\nb,0.1\nc,0.1\n"})
    assert (result.score, result.scores["spearman"], kinds(result.problems)) == (None, None, ["constant-run"])
    assert result.scores["mae"] == pytest.approx(1003.4 / 3)


@pytest.mark.parametrize(("values", "measure"), [("123", "auroc"), ("111", "auroc"), ("222", "pearson")])
def test_a_gold_that_could_rank_no_run_is_refused(values, measure):
    gold = {"test.csv": "id,score\n" + "".join(f"{name},{value}\n" for name, value in zip("abc", values, strict=True))}
    assert kinds(errors("numbers", gold, {"run.csv": RUN}, rank_by=measure)) == ["unsuitable-gold"]


def test_the_command_writes_json_and_csv_without_f1(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.csv").write_text(GOLD["test.csv"])
    (tmp_path / "run.csv").write_text(RUN)
    words = ["score", "numbers", "gold.csv", "run.csv", "--rank-by", "rmse", "--json"]
    assert main([*words, "--csv", "all.csv", "--per-document", "each.csv"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result) == ["signature", "documents", "score", "measure", "higher_is_better", "scores", "problems"]
    assert (result["measure"], result["higher_is_better"], result["score"]) == ("rmse", False, result["scores"]["rmse"])
    assert (tmp_path / "all.csv").read_text().splitlines()[1] == f"rmse,{result['score']},False"
    assert (tmp_path / "each.csv").read_text().splitlines()[:2] == ["id,mae,rmse", "a,0.25,0.25"]


def test_an_undeclared_column_of_scores_is_proposed_as_the_answers():
    assert list(scoring.describe_dataset(zipped(GOLD)).proposal.answer_columns) == ["score"]
