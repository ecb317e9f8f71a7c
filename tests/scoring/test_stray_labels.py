"""Labels that a run makes up: how long they may be, and what they do to runs that are pooled."""

import pytest

import scoring
from scoring.contract import zipped

GOLD = {"t.csv": "id,text,label\n" + "".join(f"{at},Note {at},{'abc'[at % 3]}\n" for at in range(12))}
RUNS_WITH_LABEL = {
    "labels": (GOLD, "t.csv", "id,label\n0,{}\n"),
    "brat-entities": ({"n.txt": "Ash\n", "n.ann": "T1\tTree 0 3\tAsh\n"}, "n.ann", "T1\t{} 0 3\tAsh\n"),
    "conll": ({"n.conll": "Ash B-Tree\n"}, "n.conll", "Ash B-{}\n"),
}


def macro_counts(first_label):
    rows = "".join(f"{at},{'abc'[at % 3]}\n" for at in range(1, 12))
    run = zipped({"t.csv": f"id,label\n0,{first_label}\n{rows}"})
    return scoring.score("labels", zipped(GOLD), run, average="macro").counts


def test_a_stray_label_lowers_only_its_own_runs_share_of_a_pooled_macro_average():
    runs = [macro_counts("a"), macro_counts("a"), macro_counts("a"), macro_counts("stray")]
    sum_of_classes = 30 / 31 + 1 + 1
    expected = (3 * sum_of_classes / 3 + sum_of_classes / 4) / 4
    assert scoring.overall(runs).f1 == pytest.approx(expected)
    assert runs[3].overall().f1 < expected < runs[0].overall().f1
    assert scoring.breakdowns(runs)[0].overall.metrics.f1 == pytest.approx(expected)


@pytest.mark.parametrize("format", RUNS_WITH_LABEL)
def test_the_check_refuses_a_label_past_the_limit(format):
    gold, name, template = RUNS_WITH_LABEL[format]
    texts = scoring.load_texts(format, zipped(gold))
    assert texts.check(zipped({name: template.format("x" * 1000)})).ok
    [error] = [
        each for each in texts.check(zipped({name: template.format("x" * 1001)})).problems if each.severity == "error"
    ]
    assert error.kind == "long-label"
    assert "the limit is 1,000" in error.message and len(error.message) < 300
