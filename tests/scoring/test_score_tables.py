"""Tables of outside scores, and tests of runs that were judged on different documents."""

import pytest

import scoring
from scoring.inputs.score_tables import read_score_table

FLUENCY = scoring.Measure("fluency", "Fluency (1 to 5)", scale=(None, None))
RUNS = {7: ["7", "large", "twin"], 8: ["8", "twin"]}


def read(text):
    return read_score_table("ratings.csv", text.encode(), [FLUENCY], RUNS, ["a", "b"])


@pytest.mark.parametrize(
    "text",
    [
        "run,id,fluency\nlarge,a,4.5\n7,b,2\n",
        "\ufeffRatings\r\n\r\nID;Fluency (1 to 5);Run\r\nA;4,5; Large \r\nb;2;7\r\n;;\r\n",
        "run,id,fluency\n7.0,a,4.5\n7.0,b,2.0\n",
        '[{"run": 7, "id": "a", "fluency": 4.5}, {"run": "large", "id": "b", "fluency": 2}]',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    table = read(text)
    assert (table.values, table.problems) == ({7: {"fluency": {"a": 4.5, "b": 2}}}, [])


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("run,id,adequacy\n7,a,1\n", "missing-column", 1),
        ("run,id,fluency,fluency\n7,a,1,2\n", "ambiguous-column", 1),
        ("run,id,fluency\ntwin,a,1\n", "ambiguous-run", 2),
        ("run,id,fluency\n7,a,NaN\n", "not-a-number", 2),
        ("run,id,fluency\n7,,1\n", "missing-id", 2),
        ("run,id,fluency\n7,a,1\nlarge,a,2\n", "conflicting-id", 3),
        ("run,id,fluency\n9,a,1\n", "no-scores", None),
    ],
)
def test_a_fault_is_refused_with_its_line(text, kind, line):
    with pytest.raises(scoring.InputError) as raised:
        read(text)
    assert (raised.value.problems[0].kind, raised.value.problems[0].line) == (kind, line)


def judged(**values):
    evidence = scoring.Evidence("invented", [], {}, documents=list("abcdef"), datasets=[""] * 6)
    return evidence.with_values(FLUENCY, values).ranked_by("fluency")


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_two_runs_are_tested_on_the_documents_that_both_have(test):
    runs = {"lucky": judged(a=1, b=3, c=5, d=5), "same": judged(a=1, b=3, e=1), "apart": judged(f=0)}
    comparison = scoring.compare_evidence(runs, test, repetitions=200)
    assert [run.score for run in comparison.runs] == pytest.approx([3.5, 5 / 3, 0])
    pair = comparison.pair("lucky", "same")
    assert (pair.difference, pair.interval, pair.p) == (0, (0, 0), 1)
    assert comparison.pair("lucky", "apart").p == 1
