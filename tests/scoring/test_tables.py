import csv
import io
import json
import struct
import zipfile
import zlib

import openpyxl
import pytest

import scoring
from scoring import Declaration, Declared, NamedFile
from scoring.contract import zipped
from scoring.inputs import workbooks
from tests.scoring.helpers import errors, kinds, score, totals

GOLD = [["id", "text", "label"], ["01", 'Smokes, "a lot"\ndaily', "yes"], ["02", "Never.", "no"], ["3", "Quit.", "no"]]
RUN = [["id", "label"], ["01", "yes"], ["02", "no"], ["3", "yes"]]


def saved(rows, extension):
    """The bytes of a table, as the usual library for that kind of file writes them."""
    records = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    if extension == "json":
        return json.dumps(records, indent=2).encode()
    if extension == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    if extension == "xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        return workbook_bytes(workbook)
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if extension == "tsv" else ",").writerows(rows)
    return text.getvalue().encode()


def workbook_bytes(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


EXTENSIONS = ["csv", "tsv", "json", "jsonl", "xlsx"]
CSV_GOLD = {"t.csv": saved(GOLD, "csv")}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_gold_and_runs_may_be_in_any_table_format(extension):
    gold = NamedFile(f"t.{extension}", io.BytesIO(saved(GOLD, extension)))
    run = NamedFile(f"run.{extension}", io.BytesIO(saved(RUN, extension)))
    result = scoring.score("labels", gold, run)
    assert (totals(result.overall), result.problems) == ((3, 3, 2), [])
    release = zipped(dict(scoring.release_files(gold, ["txt"])))
    released = scoring.describe_dataset(release)
    assert released.kinds == {"txt"}
    assert [each[:2] for each in released.documents] == [each[:2] for each in scoring.describe_dataset(gold).documents]


@pytest.mark.parametrize("header", [["tweet_id", "guess"], ["key", "label"], ["ID", "my answer"], ["a", "b"]])
@pytest.mark.parametrize("step", [1, -1])
def test_a_run_heads_its_columns_as_it_likes(header, step):
    run = saved([row[::step] for row in [header, *RUN[1:]]], "csv")
    assert totals(score("labels", CSV_GOLD, {"run.csv": run, "notes.txt": "Our run"}).overall) == (3, 3, 2)


@pytest.mark.parametrize(
    ("name", "run", "kind", "line"),
    [
        ("r.csv", "id,one,two\n01,yes,no\n", "ambiguous-column", 1),
        ("r.csv", "id,text\n01,Smokes\n", "missing-column", 1),
        ("r.jsonl", '{"id": "01", "label": "yes"}\n\n{"id": "02", "label": no}\n', "unreadable-line", 3),
        ("r.jsonl", '{"id": "01", "label": yes}\n', "unreadable-line", 1),
        ("r.jsonl", '{"id": "01", "label": "yes"}\n7\n', "unreadable-line", 2),
        ("r.json", '[\n{"id": "01", "label": "yes"},\n{"id": "02", "label": null}\n]', "missing-label", 3),
        ("r.json", '[{"id": "01", "label": "yes"},\n', "unreadable-line", 2),
        ("r.xlsx", saved([["Our run"], [], *RUN[:2], ["02"]], "xlsx"), "missing-label", 5),
        ("r.xlsx", b"PK\x03\x04 and nothing more", "damaged-archive", None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_faults_are_located(name, run, kind, line):
    (problem,) = errors("labels", CSV_GOLD, {name: run})
    assert (problem.file, problem.kind, problem.line) == (name, kind, line)


def test_a_workbook_is_bounded_and_has_one_sheet(monkeypatch):
    workbook = openpyxl.load_workbook(io.BytesIO(saved(RUN, "xlsx")))
    workbook.create_sheet("More").append(["id", "label"])
    assert kinds(errors("labels", CSV_GOLD, {"r.xlsx": workbook_bytes(workbook)})) == ["several-sheets"]
    monkeypatch.setattr(workbooks, "MOST_CELLS", 5)
    assert kinds(errors("labels", CSV_GOLD, {"r.xlsx": saved(RUN, "xlsx")})) == ["too-large"]


def test_a_workbook_keeps_the_zeros_that_it_shows():
    workbook = openpyxl.load_workbook(io.BytesIO(saved([RUN[0], [1, "yes"], ["02", "no"], [3.0, "yes"]], "xlsx")))
    workbook.active["A2"].number_format = "00"
    assert totals(score("labels", CSV_GOLD, {"r.xlsx": workbook_bytes(workbook)}).overall) == (3, 3, 2)


STRAY_QUOTES = 'id\ttext\tlabel\n1\t"I quit\tno\n2\tA pack a day\tyes\n3\tHeight 5\' 9"\tyes\n4\tNever\tno\n'


def test_stray_quotes_in_a_tsv_are_text():
    gold = {"t.tsv": STRAY_QUOTES}
    assert totals(score("labels", gold, gold).overall) == (4, 4, 4)
    ((_, released),) = scoring.release_files(zipped(gold), ["txt"])
    rows = list(csv.reader(io.StringIO(released.decode()), delimiter="\t"))
    assert rows[1:] == [["1", '"I quit'], ["2", "A pack a day"], ["3", "Height 5' 9\""], ["4", "Never"]]


def test_stray_quotes_that_merge_the_rows_of_a_csv_are_refused():
    gold = zipped({"t.csv": STRAY_QUOTES.replace("\t", ",")})
    assert [(each.kind, each.line) for each in scoring.describe_dataset(gold).problems] == [("unreadable-line", 2)]
    with pytest.raises(scoring.InputError, match=r"t\.csv:2"):
        list(scoring.release_files(gold, ["txt"]))


def test_a_dialogue_is_not_taken_for_merged_rows():
    gold = {"t.csv": saved([GOLD[0], ["D2N001", "Hello, doctor\nThanks, bye", "yes"]], "csv")}
    assert totals(score("labels", gold, gold).overall) == (1, 1, 1)


def test_the_option_column_picks_the_answer():
    gold = zipped({"t.csv": "key,tweet,class,mood\na,One,1,sad\nb,Two,0,glad\n"})
    declared = Declared(gold, Declaration(id_column="key", input_columns=["tweet"], answer_columns=["class", "mood"]))
    run = zipped({"r.csv": "key,tweet,class,mood\na,One,1,glad\nb,Two,0,glad\n"})
    assert totals(scoring.score("labels", declared, run, column="class").overall) == (2, 2, 2)
    assert totals(scoring.score("labels", declared, run, column="mood").overall) == (2, 2, 1)
    for column, message in (("", "several answer columns: class, mood"), ("tweet", "not among")):
        with pytest.raises(scoring.InputError, match=message):
            scoring.score("labels", declared, run, column=column)


def test_an_undeclared_text_column_cannot_be_the_answer():
    assert kinds(errors("labels", CSV_GOLD, CSV_GOLD, column="text")) == ["ambiguous-column"]


def test_parallel_lines():
    files = {"source.txt": "eins\nzwei\u2028\ndrei\n", "reference.txt": "a\n\nc\n"}
    gold = Declared(zipped(files), Declaration(lines=True, inputs=["source.txt"], answers=["ref*.txt"]))
    assert totals(scoring.score("labels", gold, zipped({"out.txt": "a\r\nb\r\nx\r\n\r\n"})).overall) == (2, 2, 1)
    assert dict(scoring.release_files(gold, ["txt"])) == {"source.txt": files["source.txt"].encode()}
    for run, lines in (("a\nb\n", 2), ("label\na\nb\nc", 4)):
        (problem,) = scoring.validate("labels", gold, zipped({"out.txt": run})).problems
        assert f"This has {lines} lines, but the test set has 3." in problem.message


def legacy_zip(raw_name, extra=b""):
    """A zip whose one member has these bytes for a name, without the flag for UTF-8."""
    placeholder = "x" * len(raw_name)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        member = zipfile.ZipInfo(placeholder)
        member.extra = extra
        archive.writestr(member, "T1\tDrug 0 7\taspirin\n")
    return NamedFile("run.zip", io.BytesIO(file.getvalue().replace(placeholder.encode(), raw_name)))


@pytest.mark.parametrize(("stem", "encoding"), [("病历1", "gbk"), ("表1", "cp932"), ("Søren", "cp850")])
def test_zip_names_in_a_windows_code_page(stem, encoding):
    gold = scoring.load_gold(
        "brat-entities", zipped({f"{stem}.txt": "aspirin", f"{stem}.ann": "T1\tDrug 0 7\taspirin"})
    )
    assert gold.score(legacy_zip(f"{stem}.ann".encode(encoding))).overall.f1 == 1
    field = struct.pack("<BI", 1, zlib.crc32(b"??1.ann")) + f"{stem}.ann".encode()
    assert gold.score(legacy_zip(b"??1.ann", struct.pack("<HH", 0x7075, len(field)) + field)).overall.f1 == 1
