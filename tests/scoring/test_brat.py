import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

NOTE = "Quit smoking in 2019.\nDrinks wine and\nbeer daily.\n"
SPANS = "T1\tTobacco 5 12\tsmoking\nT2\tStatusTime 0 4\tQuit\n"
EVENT = SPANS + "E1\tTobacco:T1 Status:T2\nA1\tStatusTimeVal T2 past\n"
GOLD = {"a.txt": NOTE, "a.ann": EVENT}


def events(run, gold=EVENT, **options):
    return score("brat-events", {"a.txt": NOTE, "a.ann": gold}, {"a.ann": run}, **options)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Here are the annotations:", "unreadable-line"),
        ("T3\tAmount\t5", "unreadable-line"),
        ("T3\tAmount 5.0 12.0\t1 2 packs", "unreadable-line"),
        ("T3\tAmount -1 -1\t1 2 packs", "unreadable-line"),
        ("T3\tAmount 0 4 5 12\tQuit smoking", "unreadable-line"),
        ("E2\tTobacco:T1 T2 Status:T2", "unreadable-line"),
        ("E2\tTobacco:T1 Status:", "unreadable-line"),
        ("A2\tStatusTimeVal past", "unreadable-line"),
        ("R1\tNear Arg1:T1", "unreadable-line"),
        ("T3\tAmount 12 5\tsmoking", "reversed-span"),
        ("T3\tAmount 5 5\t", "reversed-span"),
        ("T3\tAmount 44 51\tdaily.", "span-outside-note"),
        ("E2\tTobacco:T1 Amount:T9", "dangling-id"),
        ("E2\tTobacco:E1", "dangling-id"),
        ("A2\tStatusTimeVal T9 past", "dangling-id"),
        ("R1\tNear Arg1:T1 Arg2:T9", "dangling-id"),
        ("T1\tTobacco 0 4\tQuit", "conflicting-id"),
        ("A2\tStatusTimeVal T2 current", "conflicting-value"),
    ],
)
def test_a_faulty_line_is_an_error_there(line, kind):
    (problem,) = errors("brat-events", GOLD, {"out/a.ann": EVENT + "\n" + line})
    assert (problem.kind, problem.file, problem.line) == (kind, "out/a.ann", 6)


def test_gold_is_checked_by_the_same_code():
    (problem,) = errors("brat-events", {"a.txt": NOTE, "a.ann": SPANS + "E1\tTobacco:T7"}, {"a.ann": EVENT})
    assert (problem.kind, problem.file, problem.line) == ("dangling-id", "gold/a.ann", 3)


def test_lines_that_are_not_scored_are_read():
    extras = "M1\tNegation E1\nN1\tReference T1 Db:1\tx\n*\tAlias T1 T2\n#1\tAnnotatorNotes T1\thm\nA2\tDoubt T2\n"
    result = events(EVENT + extras + "A3\tConfidence E1 High\nT3\tTobacco 29 33\twine\n")
    assert (totals(result.overall), result.problems) == ((2, 2, 2), [])


def test_an_event_as_an_argument_stands_for_its_trigger():
    spans = "T1\tTobacco 5 12\tsmoking\nT2\tReport 0 4\tQuit\nE1\tTobacco:T1\n"
    result = events(spans + "E2\tReport:T2 What:E1", spans + "E2\tReport:T2 Other:T1")
    assert totals(result.counts.by_label()["Report/Tobacco/N/A"]) == (1, 1, 1)


def test_fragments_count_by_their_outer_bounds_in_any_order():
    gold = "T1\tAlcohol 22 28\tDrinks\nT2\tType 29 42\twine and beer\nE1\tAlcohol:T1 Type:T2"
    result = events(gold.replace("29 42\twine and beer", "38 42;29 33\tbeer wine"), gold)
    assert (totals(result.overall), result.problems) == ((2, 2, 2), [])


def test_a_quotation_may_keep_the_notes_line_break():
    run = "T1\tAlcohol 22 28\tDrinks\nT2\tType 29 42\twine and\nbeer\nE1\tAlcohol:T1 Type:T2"
    result = events(run, run.replace("and\n", "and "))
    assert (totals(result.overall), result.problems) == ((2, 2, 2), [])


def test_a_run_that_passes_is_scored_even_if_the_gold_counts_line_ends_differently():
    gold = zipped({"a.txt": NOTE.replace("\n", "\r\n"), "a.ann": "T1\tType 38 42\tbeer\n"})
    run = zipped({"a.ann": "T1\tType 30 44\twine and\r\nbeer\r\nT2\tOther 51 53\n"})
    assert scoring.load_texts("brat-entities", gold).check(run).ok
    assert totals(scoring.load_gold("brat-entities", gold).score(run).overall) == (1, 2, 0)


def test_a_repeated_event_is_a_false_positive_but_a_repeated_line_is_not():
    assert totals(events(EVENT + "E2\tTobacco:T1 Status:T2\n").overall) == (2, 4, 2)
    result = events(EVENT + EVENT)
    assert (totals(result.overall), set(kinds(result.problems))) == ((2, 2, 2), {"repeated-line"})


def test_overlapping_triggers_are_taken_in_file_order():
    gold = "T1\tDrug 0 12\nT2\tDrug 0 4\nE1\tDrug:T1\nE2\tDrug:T2\n"
    spans = "T1\tDrug 0 2\nT2\tDrug 8 12\n"
    assert events(spans + "E1\tDrug:T1\nE2\tDrug:T2\n", gold).overall.correct == 1
    assert events(spans + "E2\tDrug:T2\nE1\tDrug:T1\n", gold).overall.correct == 2


def test_naming_the_labelled_arguments():
    gold = EVENT + "T3\tHistory 13 20\tin 2019\nE2\tTobacco:T1 History:T3\n"
    run = gold.replace("13 20\tin 2019", "16 20\t2019")
    assert events(run, gold).overall.correct == 3
    result = events(run, gold, labeled_arguments="history,StatusTime,TypeLiving")
    assert result.overall.correct == 4
    assert result.signature.endswith("|labeled-arguments:StatusTime,TypeLiving,history")
    with pytest.raises(scoring.UsageError, match="Choose from: History, StatusTime"):
        events(run, gold, labeled_arguments=["Status"])


def test_a_slash_in_a_type_keeps_its_column():
    gold = "T1\tDrug/Alcohol 22 28\tDrinks\nE1\tDrug/Alcohol:T1\n"
    assert list(events(gold, gold).label_rows().rows)[1][:4] == ["Drug/Alcohol", "Trigger", "N/A", 1]


@pytest.mark.parametrize(("wrong", "right"), [("Tobaco", "Tobacco"), ("pasts", "past")])
def test_a_label_that_the_scheme_lacks(wrong, right):
    run = EVENT.replace(right, wrong)
    (problem,) = errors("brat-events", GOLD, {"a.ann": run}, scheme="sdoh")
    assert problem.kind == "unknown-label"
    assert f"Did you mean “{right}”?" in problem.message
    (warning,) = events(run).problems
    assert warning.kind == "unfamiliar-label"
    assert f"Did you mean “{right}”?" in warning.message


@pytest.mark.parametrize(
    ("run", "kind", "expected"),
    [
        (EVENT.replace(" Status:T2", ""), "missing-argument", (2, 1, 1)),
        (EVENT.replace("past", "future"), "misplaced-value", (2, 2, 1)),
        (EVENT.replace("past", "retired"), "misplaced-value", (2, 2, 1)),
        (EVENT.replace(" past", ""), "missing-value", (2, 2, 1)),
        (EVENT.replace(":T2", ":T2 Type:T3") + "T3\tTypeLiving 0 4\tQuit", "misplaced-argument", (2, 3, 2)),
    ],
)
def test_what_the_scheme_does_not_foresee_is_scored_with_a_warning(run, kind, expected):
    result = events(run, scheme="sdoh")
    assert (totals(result.overall), kinds(result.problems)) == (expected, [kind])


CONF = """
[entities]
!Details
\tStatusTime
[relations]
Near  Arg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric
Cause Agent:<ANY>, Result:<ANY>
[events]
<STATE>=StatusTime
Tobacco\tState{1}:<STATE>
[attributes]
Value Arg:<STATE>, Value:past|current
"""


def test_a_scheme_beside_the_gold_or_given_by_path(tmp_path):
    (tmp_path / "my.conf").write_text(CONF)
    run = {"a.ann": EVENT.replace("past", "none")}
    assert kinds(errors("brat-events", GOLD | {"annotation.conf": CONF}, run)) == ["unknown-label"]
    assert kinds(errors("brat-events", GOLD, run, scheme=tmp_path / "my.conf")) == ["unknown-label"]
    assert score("brat-events", GOLD | {"annotation.conf": CONF}, run, scheme="sdoh").overall.correct == 1


def test_a_runs_own_scheme_is_ignored():
    assert score("brat-events", GOLD, {"a.ann": EVENT, "annotation.conf": "[entities]\nOther"}).overall.f1 == 1


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (lambda text: len(text.encode()), "count bytes"),
        (lambda text: len(text.encode("utf-16-le")) // 2, "UTF-16"),
        (lambda text: len(text.replace("\n", "\r\n")), "CRLF"),
        (lambda text: len(text) + 1, "off by one"),
    ],
)
def test_drifting_offsets_are_explained_and_scored_as_written(count, words):
    note = "Zoë 🙂🙂\n\n\nsmokes and drinks and has done so for many years."

    def spans(count):
        starts = [count(note[: note.index(word)]) for word in ("smokes", "drinks")]
        return "T1\tUse {} {}\tsmokes\nT2\tUse {} {}\tdrinks\n".format(*(s + d for s in starts for d in (0, 6)))

    result = score("brat-entities", {"a.txt": note, "a.ann": spans(len)}, {"a.ann": spans(count)})
    assert kinds(result.problems) == ["text-differs", "text-differs", "offset-drift"]
    assert words in result.problems[-1].message
    assert totals(result.overall) == (2, 2, 0)
    assert not any("smokes" in problem.message for problem in result.problems)


@pytest.mark.parametrize(
    ("gold", "run", "conf", "exact", "lenient"),
    [
        ("Cause Arg1:T1 Arg2:T2", "Cause Arg2:T2 Arg1:T1", False, 1, 1),
        ("Cause Arg1:T1 Arg2:T2", "Cause Arg1:T2 Arg2:T1", False, 0, 0),
        ("Cause Arg1:T1 Arg2:T2", "Cause Arg1:T3 Arg2:T2", False, 0, 1),
        ("Cause Arg1:T1 Arg2:T2", "Cause Arg1:T4 Arg2:T2", False, 0, 0),
        ("Cause Arg1:T1 Arg2:T2", "Near Arg1:T1 Arg2:T2", False, 0, 0),
        ("Cause Agent:T1 Result:T2", "Cause Result:T2 Agent:T1", False, 1, 1),
        ("Cause Result:T2 Agent:T1", "Cause Arg1:T1 Arg2:T2", True, 1, 1),
        ("Near Arg1:T1 Arg2:T2", "Near Arg1:T2 Arg2:T1", False, 0, 0),
        ("Near Arg1:T1 Arg2:T2", "Near Arg1:T2 Arg2:T1", True, 1, 1),
        ("Near Arg1:T1 Arg2:T2", "Near Arg1:T2 Arg2:T3", True, 0, 1),
    ],
)
def test_relations(gold, run, conf, exact, lenient):
    spans = SPANS + "T3\tTobacco 5 10\tsmoki\nT4\tStatusTime 5 12\tsmoking\nR1\t"
    files = {"a.txt": NOTE, "a.ann": spans + gold} | ({"annotation.conf": CONF} if conf else {})
    result = score("brat-relations", files, {"a.ann": spans + run})
    assert (result.overall.correct, result.secondary["lenient"].correct) == (exact, lenient)


def test_entities_are_lenient_only_within_a_type():
    result = score("brat-entities", GOLD, {"a.ann": "T1\tTobacco 0 6\nT2\tTobacco 0 4\n"})
    assert (totals(result.overall), totals(result.secondary["lenient"])) == ((2, 2, 0), (2, 2, 1))
