"""What the BRAT formats compare beside types and offsets, and how they read an annotation.conf."""

import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

NOTE = "Acme hired Ann. Bob visited Zenith.\n"
SPANS = "T1\tHire 5 10\thired\nT2\tOrg 0 4\tAcme\nT3\tPerson 11 14\tAnn\n"
HIRE = SPANS + "E1\tHire:T1 Employer:T2 Employee:T3\n"
OTHER_PERSON = HIRE.replace("11 14\tAnn", "16 19\tBob")
TYPES = "[entities]\nPerson\nOrg\n"
EVENTS = TYPES + "[events]\nHire\tEmployer:Org, Employee:Person\n"


def dataset(gold, conf=None):
    return {"n.txt": NOTE, "n.ann": gold} | ({"annotation.conf": conf} if conf else {})


def scored(format, gold, run, conf=None, **options):
    return scoring.load_gold(format, zipped(dataset(gold, conf)), options).score(zipped({"n.ann": run}))


def gold_warnings(format, gold, conf=None, **options):
    return kinds(scoring.load_gold(format, zipped(dataset(gold, conf)), options).problems)


DETAILS = [
    ("A1\tAction E1 Start\n", "A1\tAction E1 Stop\n", {"attributes": "action"}, "unscored-attribute"),
    ("A1\tNegated T3\n", "", {"attributes": "Negated"}, "unscored-attribute"),
    ("M1\tNegated E1\n", "", {"attributes": "Negated"}, "unscored-attribute"),
    ("N1\tReference T2 Db:1\tAcme\n", "N1\tReference T2 Db:2\tAcme\n", {"codes": True}, "unscored-codes"),
    ("#1\tAnnotatorNotes T2\t8000/1\n", "#1\tAnnotatorNotes T2\t9999/9\n", {"codes": True}, "unscored-codes"),
]


@pytest.mark.parametrize("format", ["brat-entities", "brat-events"])
@pytest.mark.parametrize(("right", "wrong", "options", "warning"), DETAILS)
def test_attributes_and_codes_count_when_asked_for(format, right, wrong, options, warning):
    assert scored(format, HIRE + right, HIRE + wrong).overall.f1 == 1
    assert scored(format, HIRE + right, right + HIRE, **options).overall.f1 == 1
    result = scored(format, HIRE + right, HIRE + wrong, **options)
    assert result.overall.f1 < 1
    assert result.secondary["untyped"].f1 == 1
    assert gold_warnings(format, HIRE + right) == [warning]
    assert gold_warnings(format, HIRE + right, **options) == []


@pytest.mark.parametrize("format", ["brat-entities", "brat-events", "brat-relations"])
def test_fragments_count_when_asked_for(format):
    whole = HIRE.replace("11 14\tAnn", "11 27") + "R1\tAt Arg1:T3 Arg2:T2\n"
    gold = whole.replace("11 27", "11 14;20 27")
    assert scored(format, gold, whole).overall.f1 == 1
    assert scored(format, gold, whole, fragments="exact").overall.f1 < 1
    assert scored(format, gold, whole.replace("11 27", "20 27;11 14"), fragments="exact").overall.f1 == 1
    assert scored(format, whole, whole.replace("11 27", "11 19;20 27"), fragments="exact").overall.f1 == 1
    assert gold_warnings(format, gold) == ["unscored-fragments"]


@pytest.mark.parametrize(
    ("format", "repeat", "as_given", "once"),
    [
        ("brat-entities", "T4\tOrg 0 4\tAcme\n", (3, 4, 3), (3, 3, 3)),
        ("brat-events", "E2\tHire:T1 Employee:T3 Employer:T2\n", (3, 6, 3), (3, 3, 3)),
        ("brat-relations", "R2\tAt Arg2:T2 Arg1:T3\n", (1, 2, 1), (1, 1, 1)),
    ],
)
def test_repeats_are_reported_and_can_be_ignored(format, repeat, as_given, once):
    gold = HIRE + "R1\tAt Arg1:T3 Arg2:T2\n"
    result = scored(format, gold, gold + repeat)
    assert (totals(result.overall), kinds(result.problems)) == (as_given, ["repeated-annotation"])
    assert totals(scored(format, gold + repeat, gold + repeat, ignore_repeats=True).overall) == once
    assert gold_warnings(format, gold + repeat) == ["repeated-annotation"]


def test_only_options_that_are_set_are_in_the_signature():
    assert scored("brat-entities", HIRE, HIRE).signature == "brat-entities|v1"
    result = scored("brat-entities", HIRE, HIRE, codes=True, fragments="exact")
    assert result.signature == "brat-entities|v1|fragments:exact|codes:yes"


def test_a_dataset_apart_from_a_task_gets_no_warning_about_options():
    assert scoring.describe_dataset(zipped(dataset(HIRE + "A1\tAction E1 Start\n"))).problems == []


def test_two_values_of_a_scored_attribute_are_an_error():
    run = {"n.ann": HIRE + "A1\tAction E1 Start\nA2\tAction E1 Stop\n"}
    assert kinds(errors("brat-events", dataset(HIRE), run, attributes="Action")) == ["conflicting-value"]


def test_untyped_events_match_by_their_spans():
    result = scored("brat-events", HIRE, OTHER_PERSON.replace("Hire", "Fire").replace("Org", "Person"))
    assert (result.overall.correct, totals(result.secondary["untyped"])) == (0, (3, 3, 2))


@pytest.mark.parametrize("more_gold", ["", "T4\tPerson 28 34\tZenith\nE2\tHire:T2 Who:T4\nA1\tMention T4 Name\n"])
def test_an_optional_attribute_leaves_spans_compared(more_gold):
    conf = EVENTS + "[attributes]\nMention\tArg:<ENTITY>, Value:Name|Other\n"
    result = scored("brat-events", HIRE + more_gold, OTHER_PERSON, conf)
    assert (result.overall.correct, result.problems) == (2, [])


def test_all_attributes_of_a_span_count_in_any_order():
    mention, gender = "A1\tMention T3 Name\n", "A2\tGender T3 Female\n"
    gold = HIRE + mention + gender
    assert scored("brat-events", gold, HIRE + gender + mention).overall.correct == 3
    assert scored("brat-events", gold, gold.replace("Female", "Male")).overall.correct == 2


@pytest.mark.parametrize(
    ("conf", "gold"),
    [
        (EVENTS.replace("Hire", "Hire|ACE:Start-Position"), HIRE),
        (EVENTS.replace("Org", "Société"), HIRE.replace("Org", "Soci_t_")),
        (EVENTS.replace("Org", "Société"), HIRE.replace("Org", "Société")),
        (EVENTS.replace("Hire\t", "<ROLES>=") + "Hire\t<ROLES>\n", HIRE),
        (EVENTS.replace("Hire", "!Job") + "\t!Change\t<INHERIT>\n\t\tHire\t<INHERIT>, Place?:Org\n", HIRE),
        (EVENTS.replace("[entities]", "[spans]").replace(":Org", ":Person | Org"), HIRE),
    ],
)
def test_a_scheme_is_read_as_brat_reads_it(conf, gold):
    result = scored("brat-events", gold, gold, conf)
    assert (totals(result.overall), result.problems, gold_warnings("brat-events", gold, conf)) == ((3, 3, 3), [], [])
    without_employee = scored("brat-events", gold, gold.replace(" Employee:T3", ""), conf)
    assert kinds(without_employee.problems) == ["missing-argument"]


def test_a_macro_keeps_a_relation_symmetric():
    conf = EVENTS + "[relations]\n<MUTUAL>=Arg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric\nKnows\t<MUTUAL>\n"
    result = scored("brat-relations", SPANS + "R1\tKnows Arg1:T2 Arg2:T3", SPANS + "R1\tKnows Arg1:T3 Arg2:T2", conf)
    assert totals(result.overall) == (1, 1, 1)


def test_an_equivalence_given_as_a_relation_is_explained():
    conf = EVENTS + "[relations]\nSame\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive\n"
    gold = SPANS + "*\tSame T2 T3\n"
    result = score("brat-relations", dataset(gold, conf), {"n.ann": SPANS + "R1\tSame Arg1:T2 Arg2:T3\n"})
    assert "equivalence-as-relation" in kinds(result.problems)
    assert "unscored-equivalence" in gold_warnings("brat-relations", gold, conf)
