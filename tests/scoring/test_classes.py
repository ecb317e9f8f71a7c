"""Which spellings are one class, what a check knows of the classes, and the options that choose among them."""

import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import BRAT, kinds, totals
from tests.scoring.test_measures import MISSING, table


def labels(gold, run, **options):
    return scoring.score("labels", table(gold), table(run), **options)


@pytest.mark.parametrize(
    ("gold", "run", "correct"),
    [
        (["250.0", "250.00", "250", "008.0"], ["250", "250", "250.0", "8"], 0),
        (["250.0", "250.00", "250", "008.0"], ["250.0", "250.00", "250", "008"], 4),
        (["Co", "CO"], ["CO", "Co"], 0),
        (["Co", "CO", "Fe"], ["Co", "co", "FE"], 2),
        (["1.0", "0.0"], ["1", "0"], 2),
    ],
)
def test_spellings_are_merged_only_where_the_gold_does_not_tell_them_apart(gold, run, correct):
    assert totals(labels(gold, run).overall) == (len(gold), len(gold), correct)
    assert totals(labels(gold[::-1], run[::-1]).overall) == (len(gold), len(gold), correct)


def test_the_organizer_hears_of_similar_classes_and_can_merge_them():
    assert kinds(labels(["Yes", "yes", "no"], ["yes", "yes", "no"]).problems) == ["similar-labels"]
    assert labels(["Yes", "yes", "no"], ["yes", "yes", "no"], classes="yes,no").score == 1


def test_two_datasets_may_spell_a_class_differently():
    gold = scoring.load_gold("labels", {"dev": table(["Yes", "1"]), "test": table(["YES", "1.0"])})
    assert gold.labels == {"label": ["1", "Yes"]}


@pytest.mark.parametrize("run", [["LABEL_1", "LABEL_0"], ["0.93", "0.12"]])
def test_a_check_that_knows_the_classes_lists_them(run):
    known = scoring.load_gold("labels", table("10")).labels
    texts = scoring.load_texts("labels", table("10"), known_labels=known)
    problems = texts.check(table(run)).problems
    assert [(problem.severity, problem.line) for problem in problems] == [("error", 2), ("error", 3)]
    assert problems[0].message.endswith("Use one of: 0, 1.")
    assert texts.check(table(["1.0", "0.0"])).ok
    assert scoring.load_texts("labels", table("10")).check(table(run)).ok


def test_the_option_classes_outranks_what_the_gold_uses():
    texts = scoring.load_texts("labels", table("aa"), {"classes": "a,b"}, known_labels={"label": ["a"]})
    assert texts.check(table("ab")).ok


def test_a_check_can_know_the_types_of_entities():
    known = scoring.load_gold("brat-entities", BRAT / "gold").labels
    texts = scoring.load_texts("brat-entities", BRAT / "gold", known_labels=known)
    run = (BRAT / "gold/0000.ann").read_text().replace("\t", "\tLABEL_", 1)
    assert texts.check(BRAT / "gold").ok
    assert "unknown-label" in kinds(texts.check(zipped({"0000.ann": run})).problems)


def test_only_the_rare_class_ranks_and_the_confusions_keep_every_class():
    gold = "1" * 4 + "0" * 36
    assert labels(gold, "0" * 40, only="1").score == 0
    useful = labels(gold, "1110" + "1" * 4 + "0" * 32, only="1.0")
    assert useful.score == useful.overall.f1 == pytest.approx(6 / 11)
    assert scoring.confusion(useful.counts).cells == [[32, 4], [1, 3]]


def test_only_a_class_of_the_gold_can_be_chosen():
    with pytest.raises(scoring.InputError, match="no, yes"):
        labels(["yes", "no"], ["yes", "no"], only="1")


def test_several_labels_in_a_cell_or_on_several_rows():
    for rows in ("d000,a;b\n", 'd000,"b, a"\n', "d000,a|b|a\n", "d000,\"['a', 'b']\"\n", "d000,a\nd000,b\n"):
        run = zipped({"run.csv": f"id,label\n{rows}d001,[]\n"})
        assert scoring.score("labels", table(["a;b", ""]), run, multi=True).scores["accuracy"] == 1


def test_a_missing_row_is_not_a_right_empty_answer():
    assert labels(["a", ""], ["a", MISSING], multi=True).scores["accuracy"] == 0.5
