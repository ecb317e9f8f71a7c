"""Inputs that hold answers or show the background are refused, and what is dropped from them is named."""

import pytest

import scoring
from tests.scoring.helpers import kinds
from tests.scoring.test_declarations import declared

BRAT = {
    "a.txt": "aspirin eased pain",
    "a.ann": "T1\tDrug 0 7\taspirin\nT2\tProblem 14 18\tpain\n",
    "b.txt": "fever",
    "b.ann": "T1\tProblem 0 5\tfever\n",
}


def inputs(files, **parts):
    return scoring.list_release(declared(files, **parts), ["txt"])


@pytest.mark.parametrize("parts", [{}, {"inputs": ["*.txt"], "answers": ["*.ann"]}])
@pytest.mark.parametrize(
    "content", ["Aspirin\npain\nfever\n", "a 0 7\nb 0 5\n", "where;what\n0;Drug\n14;Problem\n", BRAT["b.ann"]]
)
def test_a_list_of_answers_beside_standoff_files_is_refused(content, parts):
    assert kinds(inputs(BRAT | {"key.txt": content}, **parts).problems) == ["answers-in-input"]


@pytest.mark.parametrize(
    "note",
    [
        "Problem\nNo pain today.\nStopped aspirin.\nHome.\n",
        "She says that she has had no cough, pain, or chills.\n" * 2,
    ],
)
def test_a_note_without_annotations_is_released(note):
    assert len(inputs(BRAT | {"c.txt": note}).files) == 3


def test_an_editors_copy_of_annotations_is_no_input():
    files = {"notes/a.txt": BRAT["a.txt"], "notes/a.ann~": BRAT["a.ann"], "gold/a.ann": BRAT["a.ann"]}
    assert kinds(inputs(files, inputs=["notes/"], answers=["gold/"]).problems) == ["answers-in-input"]


@pytest.mark.parametrize(
    ("column", "expected"), [("name", ["answers-in-input"]), ("copy", ["answers-in-input"]), ("lang", [])]
)
def test_an_input_column_may_not_repeat_the_answers(column, expected):
    rows = [f"{n},Note {n},{['no', 'yes'][n % 2]},{n % 2},{['en', 'es'][n % 3 == 0]},{n % 2}\n" for n in range(24)]
    files = {"t.csv": "id,text,name,copy,lang,label\n" + "".join(rows)}
    assert kinds(inputs(files, input_columns=["text", column]).problems) == expected


def test_columns_that_stay_in_are_named():
    (file,) = inputs({"t.csv": "id,text,context,label\n1,One,Before,p\n"}).files
    assert file.note == "Only the columns id, text, sorted by id. Without context, label."


def test_undeclared_topics_do_not_go_out_as_bare_ids():
    files = {"qrels.txt": "q1 0 d1 1\nq2 0 d2 1\n", "topics.tsv": "q1\tAsthma\nq2\tStatins\n"}
    assert kinds(inputs(files).problems) == ["no-text"]


def test_background_in_the_folder_of_the_scored_inputs_keeps_that_folder_too():
    files = {"i/1.png": "a", "i/2.png": "b", "g.csv": "id,label\n1,p\n"}
    listing = inputs(files, inputs=["i/"], answers=["g.csv"], background=["i/2.png"])
    assert [file.path for file in listing.files] == ["g.csv", "i/1.png", "i/2.png"]


@pytest.mark.parametrize(
    ("name", "gold"), [("t.csv", "id,text,label\na,Ada,p\n"), ("a.xml", "<r><TEXT>Ada</TEXT><TAGS></TAGS></r>")]
)
def test_background_in_another_type_of_file_is_refused(name, gold):
    listing = inputs({name: gold, "extra/b.txt": "Bo"}, answers=[name], background=["extra/"])
    assert kinds(listing.problems) == ["odd-background"]
