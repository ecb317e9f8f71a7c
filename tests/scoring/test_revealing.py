import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring import Declaration, Declared
from scoring.contract import zipped
from tests.scoring.helpers import kinds
from tests.scoring.test_declarations import RELATED, SPAN, declared
from tests.scoring.test_tables import saved

NOTES = {"a.txt": "aspirin 81\nCafé", "a.ann": RELATED, "b.txt": "aspirin", "b.ann": SPAN}
LABELS = ["yes", "no", "no", "yes", "maybe"] * 4


def revealed(format, scored, carried, wanted, **options):
    scored, carried = (scoring.describe_dataset(zipped(s) if isinstance(s, dict) else s) for s in (scored, carried))
    assert scored.ok and carried.ok
    return scoring.revealed_documents(scoring.get_format(format, options), scored.documents, carried.documents, wanted)


def xml_note(text, label):
    tag = f'<N id="1" start="0" end="1" text="{text[0]}" TYPE="{label}"/>'
    return f"<r><TEXT><![CDATA[{text}]]></TEXT><TAGS>{tag}</TAGS></r>"


def table(labels, text=None):
    rows = [[number, *([f"{text} {number}"] if text else []), label] for number, label in enumerate(labels, 1)]
    return {"t.csv": saved([["id", *(["text"] if text else []), "label"], *rows], "csv")}


@pytest.mark.parametrize(
    ("format", "kind", "documents"),
    [
        ("brat-entities", "ann:entities", ("a", "b")),
        ("brat-entities", "txt", ()),
        ("brat-relations", "ann:entities", ()),
        ("brat-relations", "ann", ("a", "b")),
        ("conll", "ann:entities", ("a", "b")),
        ("brat-relations", "answers", ("a", "b")),
    ],
)
def test_a_release_reveals_what_the_task_counts(format, kind, documents):
    assert revealed(format, NOTES, NOTES, [kind]).documents == documents


def test_files_with_only_entities_reveal_no_relations_and_texts_may_be_respaced():
    copy = {"x.txt": "ASPIRIN  81 cafe\u0301\r\n", "x.ann": "T1\tDrug 0 7\tASPIRIN\n"}
    assert revealed("brat-entities", NOTES, copy, ["ann"]) == (("a",), ())
    assert revealed("brat-relations", NOTES, copy, ["ann"]) == ((), ())


def test_entities_reveal_the_events_that_they_trigger_but_given_entities_do_not():
    drug = "T1\tDrug 0 7\taspirin\n"
    events = {"a.txt": "aspirin taken", "a.ann": drug + "T2\tUse 8 13\ttaken\nE1\tUse:T2 Theme:T1\n"}
    assert revealed("brat-events", events, events, ["ann:entities"]).documents == ("a",)
    assert revealed("brat-events", events, events | {"a.ann": drug}, ["ann"]).documents == ()


def test_entities_that_were_converted_to_another_syntax_reveal_them():
    assert revealed("brat-entities", NOTES, {"t.conll": "aspirin B-Drug\n"}, ["conll"]).documents == ("b",)


def test_assertions_reveal_concepts():
    concept = 'c="fever" 1:0 1:0||t="problem"'
    files = {"r.txt": "fever", "r.con": concept, "r.ast": concept + '||a="present"'}
    assert revealed("i2b2-concepts", files, files, ["ast"]).documents == ("r",)
    assert revealed("i2b2-assertions", files, files, ["con"]).documents == ()


def test_a_key_without_texts_is_caught_by_its_ids_and_answers():
    nearly = ["no", *LABELS[1:]]
    assert len(revealed("labels", table(LABELS, "Test"), table(nearly), ["labels"]).by_id) == 20


def test_a_key_with_renamed_labels_is_caught():
    codes = [{"no": 0, "yes": 1, "maybe": 2}[label] for label in LABELS]
    assert len(revealed("labels", table(LABELS, "Test"), table(codes), ["labels"]).by_id) == 20


@pytest.mark.parametrize(
    ("format", "gold", "key", "training"),
    [
        ("numbers", "id,text,score\n1,A,3.5\n2,B,4\n", "id,score\n1,3.50\n2,4.0\n", "id,score\n1,2\n2,3.5\n"),
        ("texts", "id,text,summary\n1,A,P q\n2,B,R\n", "id,summary\n2,R\n1,P q\n", "id,summary\n1,S\n2,T\n"),
        ("tuples", "id,text,label\n1,A,p\n1,A,q\n2,B,r\n", "id,label\n1,q\n1,p\n2,r\n", "id,label\n1,r\n2,p\n"),
        ("rankings", "1 0 a 1\n2 0 b 1\n", "2 Q0 b 1\n1 Q0 a 1\n", "1 0 c 1\n2 0 a 1\n"),
    ],
)
def test_keys_of_the_other_formats_are_caught_as_datasets_and_as_attachments(format, gold, key, training):
    name = "t.txt" if format == "rankings" else "t.csv"
    parts = {"answer_columns": ["label"]} if format == "tuples" else {}
    scored = declared({name: gold}, **parts)
    assert revealed(format, scored, declared({name: key}, **parts), ["answers"]).documents == ("1", "2")
    assert revealed(format, scored, declared({name: training}, **parts), ["answers"]).documents == ()
    assert kinds(scoring.attachment_problems(format, scored, zipped({"k.dat": key}))) == ["scores-as-run"]


def test_xml_reveals_its_entities_and_its_texts_do_not():
    gold = {"a.xml": xml_note("Ada", "PATIENT")}
    assert revealed("xml-entities", gold, {"b.xml": gold["a.xml"]}, ["xml"]).documents == ("a",)
    assert revealed("xml-entities", gold, gold, ["txt"]).documents == ()
    run = zipped({"a.xml": xml_note("Ada", "DOCTOR")})
    assert kinds(scoring.attachment_problems("xml-entities", zipped(gold), run)) == ["scores-as-run"]


@pytest.mark.parametrize(
    ("scored", "carried"),
    [
        (table(LABELS), table(LABELS[::-1])),
        (table(LABELS, "Test"), table(LABELS, "Training")),
        (table(["yes"] + ["no"] * 39), table(["no"] * 39 + ["yes"])),
    ],
)
def test_rows_that_are_merely_numbered_alike_are_not_the_same(scored, carried):
    assert revealed("labels", scored, carried, ["labels"]).documents == ()


def test_a_column_reveals_its_own_task():
    source = declared({"t.csv": "id,x,a,b\n1,One,p,r\n2,Two,q,s\n"}, input_columns=["x"], answer_columns=["a", "b"])
    assert revealed("labels", source, source, ["answers:a"], column="a").documents == ("1", "2")
    assert revealed("labels", source, source, ["answers:a"], column="b").documents == ()


@pytest.mark.parametrize(
    ("format", "gold", "attachment", "expected"),
    [
        ("brat-entities", NOTES, {"guide.pdf": "%PDF", "example.ann": "T1\tDrug 1 2\tx", "a.txt": "aspirin"}, []),
        ("brat-entities", NOTES, {"kit/old.bak": RELATED.replace("\n", "\r\n")}, ["answer-file"]),
        (
            "brat-entities",
            NOTES,
            {"k.zip": zipped({"b.ann": "T7\tX 0 3\tasp\nbad"}).file.getvalue()},
            ["scores-as-run"],
        ),
        ("brat-entities", NOTES, {"k.rar": b"Rar!\x1a"}, ["unsupported-archive"]),
        ("labels", table(LABELS, "Test"), {"example.csv": "id,label\nx,yes\n", "in.csv": "id,text\n1,Test 1\n"}, []),
        ("labels", table(LABELS, "Test"), {"k.jsonl": '{"id": 1, "y": "yes"}', "x.csv": '"'}, ["scores-as-run"]),
    ],
)
def test_attachments(format, gold, attachment, expected):
    assert kinds(scoring.attachment_problems(format, zipped(gold), zipped(attachment))) == expected


MARKER = "zqmarkerqz"
NUMBER_MARKER = "3.14159"
MENTION = "zqmentionqz"
PIECES = ["word", "Word", '"', '"', '""', " ", "\u3000", "\xa0", "\u2028", ",", "\t", "\n", "7", "'", ";"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=1, max_size=4)
EXTRA_FILES = st.sets(
    st.sampled_from(["test_labels.txt", "old/key.txt", "key.csv", "notes.pdf", "key.json", "x.ann.bak"])
)


def table_dataset(draw, texts):
    order = draw(st.permutations(range(3)))
    heading, answer = draw(st.sampled_from([("label", MARKER), ("summary", f"A {MARKER}."), ("score", NUMBER_MARKER)]))
    rows = [["id", "text", heading], *([f"n{number}", text, answer] for number, text in enumerate(texts))]
    rows = [[row[column] for column in order] for row in rows]
    extension = draw(st.sampled_from(["csv", "tsv", "txt", "jsonl", "json", "xlsx"]))
    if extension in ("csv", "tsv", "txt") and draw(st.booleans()):
        # As a script writes it that knows nothing of quoting, and keeps each row on its line.
        separator = "," if extension == "csv" else "\t"
        lines = [separator.join(cell.replace("\n", " ") for cell in row) for row in rows]
        content = "\n".join(lines)
    else:
        content = saved(rows, extension)
    return {f"test.{extension}": content}, {"input_columns": ["text"], "answer_columns": [heading]}


def conll_dataset(draw, texts):
    separator = draw(st.sampled_from([" ", "\t"]))
    tokens = [text.replace("\n", "") for text in texts]
    lines = ["Ada B-" + MARKER, "ran O", *(f"a{token}{separator}B-{MARKER}" for token in tokens)]
    lines += draw(st.sampled_from([[], ["untagged"], [f"\u3000\tB-{MARKER}"]]))
    return {"test.txt": "\n".join(lines)}, {"answers": ["test.txt"]}


def notes_dataset(draw, texts):
    files = {f"n{number}.txt": "Note " + text for number, text in enumerate(texts)}
    if draw(st.booleans()):
        files["gold.csv"] = "id,label\n" + "".join(f"{name[:-4]},{MARKER}\n" for name in files)
        return files, {"inputs": ["n?.txt"], "answers": ["gold.csv"]}
    ending = draw(st.sampled_from([".ann", ".ANN", ".ann.txt", ".txt.ann"]))
    files |= {name[:-4] + ending: f"T1\t{MARKER} 0 4\tNote" for name in files}
    return files, {"inputs": ["n?.txt"], "answers": [f"*{ending}"]}


def lines_dataset(draw, texts):
    files = {"source.txt": "".join(f"Line {text}\n" for text in texts), "reference.txt": f"{MARKER}\n" * len(texts)}
    return files, {"lines": True, "inputs": ["source.txt"], "answers": ["ref*.txt"]}


def mentions_dataset(draw, texts):
    """Tuples, with the words of each in a column headed text. Those are in the notes, so the table is searched."""
    files = {f"n{number}.txt": f"Note {text} {MENTION}" for number, text in enumerate(texts)}
    rows = [["id", "label", "start", "text"], *([name[:-4], MARKER, 5, MENTION] for name in files)]
    parts = {"inputs": ["n?.txt"], "answers": ["gold.tsv"]}
    if draw(st.booleans()):
        parts["answer_columns"] = ["label", "start"]
    return files | {"gold.tsv": saved(rows, "tsv")}, parts


def rankings_dataset(draw, texts):
    separator = draw(st.sampled_from([" ", "\t", "  "]))
    files = {f"n{number}.txt": "Topic " + text for number, text in enumerate(texts)}
    lines = [separator.join([name[:-4], "0", MARKER, "1"]) for name in files]
    lines += draw(st.sampled_from([[], [f"n0 0 {MARKER}2 0"], [f"n0 {MARKER}"]]))
    name = draw(st.sampled_from(["qrels.txt", "test.qrels", "qrels.tsv"]))
    return files | {name: "\n".join(lines)}, {"inputs": ["n?.txt"], "answers": [name]}


def xml_dataset(draw, texts):
    ending = draw(st.sampled_from(["", f"<!-- {MARKER} -->", "<"]))
    files = {f"n{number}.xml": xml_note("Note " + text, MARKER) + ending for number, text in enumerate(texts)}
    return files, {"answers": ["*.xml"]}


LAYOUTS = [table_dataset, conll_dataset, notes_dataset, lines_dataset, mentions_dataset, rankings_dataset, xml_dataset]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_answer_is_ever_in_a_release_of_inputs(layout):
    releases = []

    @settings(max_examples=100 if layout is table_dataset else 40)
    @given(st.data(), TEXTS, EXTRA_FILES, st.booleans())
    def check(data, texts, extra_files, is_declared):
        files, parts = layout(data.draw, texts)
        # Undeclared, a .txt file is a note where no gold is recognized: nothing could tell it from one.
        is_declared = is_declared or layout is lines_dataset
        if not is_declared and not scoring.describe_dataset(zipped(files)).items:
            extra_files = {name for name in extra_files if not name.endswith(".txt")}
        files |= dict.fromkeys(extra_files, f"{MARKER}\n{MARKER}\n")
        source = Declared(zipped(files), Declaration(**parts) if is_declared else Declaration())
        try:
            released = dict(scoring.release_files(source, ["txt"]))
        except scoring.InputError:
            return
        releases.append(released)
        for path, content in released.items():
            markers = [MARKER, NUMBER_MARKER] if path.startswith("n") else [MARKER, NUMBER_MARKER, MENTION]
            assert not any(marker.encode() in content for marker in markers), (files, released)

    check()
    assert len(releases) >= 5, "Nearly every dataset was refused, which shows nothing."
