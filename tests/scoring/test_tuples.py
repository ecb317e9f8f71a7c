import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

KEYS = ["label", "start", "end"]
GOLD = {"test.csv": "id,label,start,end,text\na,drug,6,13,aspirin\na,dose,14,19,81 mg\nb,drug,8,16,warfarin\n"}
rows = st.lists(st.tuples(*map(st.sampled_from, (["a", "b"], ["drug", "dose"], "12", "34"))), min_size=1)


def table(rows):
    return {"test.csv": "id,label,start,end\n" + "".join(",".join(row) + "\n" for row in rows)}


@given(rows, rows, st.sampled_from([KEYS, KEYS[:2], KEYS[1:], KEYS[2:]]))
def test_counts_are_those_of_sets(gold, run, keys):
    gold = [*gold, ("a", "drug", "1", "3"), ("b", "drug", "1", "3")]
    in_gold, in_run = ({(row[0], *(row[1 + KEYS.index(key)] for key in keys)) for row in side} for side in (gold, run))
    result = score("tuples", table(gold), table(run), key_columns=keys)
    assert totals(result.overall) == (len(in_gold), len(in_run), len(in_gold & in_run))
    assert ("repeated-line" in kinds(result.problems)) == (len(in_gold) + len(in_run) < len(gold + run))


def test_offsets_are_numbers_but_codes_are_text():
    gold = {"test.csv": "id,label,start,code\na,x,6,250\na,x,7,250.0\n"}
    run = {"run.csv": "Code;Start;ID;Label\r\n250;6,0;a;X\r\n250;7.0;a;x\r\n"}
    assert totals(score("tuples", gold, run, key_columns="label,start,code").overall) == (2, 2, 1)


@pytest.mark.parametrize(
    ("start", "f1", "warnings"), [("1e3", 1, []), ("１０００", 1, []), ("1.000", 0, ["unclear-number"])]
)
def test_offsets_as_spreadsheets_write_them(start, f1, warnings):
    result = score("tuples", table([("a", "x", "1000", "4")]), table([("a", "x", start, "4")]), key_columns=KEYS)
    assert (result.score, kinds(result.problems)) == (f1, warnings)


@pytest.mark.parametrize(
    ("run", "kind", "line"),
    [("id,label,start\na,drug,6\n", "missing-column", 1), ("id,label,start,end\na,,6,13\n", "missing-label", 2)],
)
def test_faults_are_located(run, kind, line):
    (problem,) = errors("tuples", GOLD, {"run.csv": run}, key_columns=KEYS)
    assert (problem.kind, problem.line) == (kind, line)


def test_a_note_without_rows_is_scored_unless_it_is_background():
    files = zipped({**GOLD, **{f"notes/{name}.txt": f"Note {name}." for name in "abc"}, "extra/d.txt": "Note d."})
    declaration = scoring.Declaration(
        inputs=["notes/*"], answers=["*.csv"], background=["extra/*"], id_column="id", answer_columns=[*KEYS, "text"]
    )
    dataset = scoring.Declared(files, declaration)
    run = zipped(table([("a", "drug", "6", "13"), ("b", "", "", ""), ("c", "drug", "0", "4"), ("d", "drug", "0", "4")]))
    result = scoring.score("tuples", dataset, run, key_columns=KEYS)
    assert (totals(result.overall), result.problems) == ((3, 2, 1), [])
    release = dict(scoring.release_files(dataset, ["txt"]))
    assert release["test.csv"].split() == [b"id", b"a", b"b", b"c", b"d"]


def test_mentions_under_the_heading_text_are_not_released_as_inputs():
    assert kinds(scoring.list_release(zipped(GOLD), ["txt"]).problems) == ["conflicting-id"]


def test_a_gold_row_that_a_line_break_cuts_in_two_is_refused():
    gold = {"test.csv": "id,text,label,start,end\n001,Takes\naspirin.,drug,6,13\n"}
    (problem,) = errors("tuples", gold, {"run.csv": "id,label,start,end\n001,drug,6,13\n"})
    assert (problem.kind, problem.line) == ("unreadable-line", 2)
