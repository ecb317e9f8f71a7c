from concurrent.futures import ThreadPoolExecutor

import pytest

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import BRAT, I2B2, errors, kinds, totals

SPAN = "T1\tTobacco 0 6\tSmokes\n"
NOTE = {"a.txt": "Smokes.", "a.ann": SPAN}


def test_kinds_of_each_document():
    description = scoring.describe_dataset(zipped(NOTE | {"b.txt": "Drinks.", "README.txt": "Hello", "x.pdf": ""}))
    assert [(each.name, each.kinds) for each in description.documents] == [("a", {"txt", "ann"}), ("b", {"txt"})]
    assert description.problems == []
    assert scoring.describe_dataset(I2B2 / "gold").kinds == {"txt", "con", "ast", "rel"}


def test_the_hash_sees_through_the_way_a_text_was_saved():
    saved = [
        "Café\nsmokes".encode(),
        " Café\r\nsmokes\r\n".encode("utf-16"),
        "Café\nsmokes\n".encode("cp1252"),
        b"Cafe",
    ]
    documents = scoring.describe_dataset(zipped({f"{at}.txt": data for at, data in enumerate(saved)})).documents
    assert documents[0].text_hash == documents[1].text_hash == documents[2].text_hash != documents[3].text_hash


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"x.pdf": ""}, "no-documents"),
        (NOTE | {"b.ann": SPAN}, "missing-text"),
        (NOTE | {"a.con": "nonsense"}, "unreadable-line"),
        (NOTE | {"a.TXT": "Smokes."}, "duplicate-file"),
        (NOTE | {"annotation.conf": "[entities]\nDrug"}, "unknown-label"),
    ],
)
def test_faulty_datasets(files, kind):
    description = scoring.describe_dataset(zipped(files))
    assert (description.ok, description.problems[0].kind) == (False, kind)


def test_gold_needs_files_of_its_kind():
    assert kinds(errors("i2b2-concepts", NOTE, NOTE)) == ["no-gold"]


def test_a_release_holds_only_its_kinds_under_safe_paths():
    files = {
        "../up/a.txt": "Smokes.",
        "a.ann": SPAN,
        "a.con.txt": "",
        "annotation.conf": "",
        "key.xlsx": "",
        "._a.txt": "",
    }
    assert set(dict(scoring.release_files(zipped(files), ["txt"]))) == {"a.txt", "annotation.conf"}
    assert set(dict(scoring.release_files(zipped(files), ["con", "xlsx"]))) == {"a.con.txt", "annotation.conf"}


@pytest.mark.parametrize("note", ["History of hepatitis B", "Takes vitamin B-12\nBlood type O", "ID\n44\nclass II"])
def test_prose_is_not_taken_for_a_table(note):
    assert dict(scoring.release_files(zipped({"a.txt": note}), ["txt"])) == {"a.txt": note.encode()}


def test_one_name_in_two_datasets_is_matched_by_folder():
    datasets = {"train": zipped({f"notes/{name}": text for name, text in NOTE.items()}), "dev": zipped(NOTE)}
    texts = scoring.load_texts("brat-entities", datasets)
    assert texts.expected_files() == ["dev/a.ann", "train/a.ann"]
    assert kinds(texts.check(zipped({"a.ann": SPAN})).problems) == ["ambiguous-file"]
    counts = scoring.load_gold("brat-entities", datasets).score(zipped({"x/Train/a.ann": SPAN, "dev/a.ann": ""})).counts
    assert counts.datasets == ["dev", "train"]
    assert [totals(each) for each in counts.by_document().values()] == [(1, 0, 0), (1, 1, 1)]


def test_the_gold_has_no_influence_on_a_check():
    run = zipped({"a.ann": "T1\tTobaco 0 5\tSmokes"})
    golds = [NOTE, {"a.txt": "Smokes."}, NOTE | {"a.ann": "nonsense"}, NOTE | {"b.ann": SPAN}]
    checks = [scoring.load_texts("brat-entities", zipped(gold)).check(run) for gold in golds]
    assert checks == [checks[0]] * 4
    assert kinds(checks[0].problems) == ["text-differs"]


def test_runs_leave_no_trace_on_a_shared_gold():
    gold = scoring.load_gold("brat-events", BRAT / "gold")
    runs = [BRAT / "weak", BRAT / "strong"]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(gold.score, runs * 3)) == [gold.score(run) for run in runs] * 3
    assert [kinds(gold.score(zipped({"0000.ann": "T1\tNew 0 6"})).problems)[0] for _ in "12"] == [
        "unfamiliar-label"
    ] * 2


def test_neither_folders_nor_order_of_a_release_give_classes_away():
    files = {"labels.csv": "id,label\n1,yes\n2,no\n3,yes\n", "yes/1.txt": "A", "yes/3.txt": "C", "no/2.txt": "B"}
    assert [path for path, _ in scoring.release_files(zipped(files), ["txt"])] == [
        "1.txt",
        "2.txt",
        "3.txt",
        "labels.csv",
    ]
    namesakes = {"east/1.txt": "A", "west/1.txt": "B", "west/1.con": ""}
    assert set(dict(scoring.release_files(zipped(namesakes), ["txt", "con"]))) == set(namesakes)
