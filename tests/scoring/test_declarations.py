import json
from dataclasses import replace

import pytest

import scoring
from scoring import Declaration, Declared
from scoring.cli import main
from scoring.contract import zipped
from scoring.formats import BUILT_IN
from tests.scoring.helpers import errors, kinds, totals

SPAN = "T1\tDrug 0 7\taspirin\n"
RELATED = SPAN + "T2\tDose 8 10\t81\nR1\tOf Arg1:T2 Arg2:T1\n#1\tAnnotatorNotes R1\tsure\n"
TWEETS = "tweet_id,user,lang,tweet,class\nb,u1,en,Two,1\nz,u2,de,Extra,\na,u1,en,One,0\nc,u3,de,Three,1\n"
TWEET_PARTS = {"id_column": "tweet_id", "input_columns": ["tweet"], "answer_columns": ["class"]}


def declared(files, **parts):
    return Declared(zipped(files), Declaration(**parts))


def release(source, *wanted):
    return {path: content.decode() for path, content in scoring.release_files(source, wanted or ["txt"])}


def test_a_declaration_goes_through_json():
    declaration = Declaration(inputs=["*.txt"], group_column="user", **TWEET_PARTS)
    assert Declaration.from_json(json.loads(json.dumps(declaration.to_json()))) == declaration


@pytest.mark.parametrize(
    "data",
    [
        {"input": ["*.txt"]},
        {"inputs": [1]},
        {"lines": "yes"},
        {"lines": True, "id_column": "id"},
        {"input_columns": ["Class"], "answer_columns": ["class"]},
    ],
)
def test_wrong_declarations(data):
    with pytest.raises(scoring.UsageError):
        Declaration.from_json(data)


def test_only_what_is_named_goes_out():
    files = {"a.txt": "aspirin", "a.ann": SPAN, "trials/1.json": "{}", "old/key.txt": "yes", "guide.pdf": ""}
    wrapped = {f"test/{path}": content for path, content in files.items()}
    source = declared(wrapped, inputs=["*.TXT", "trials/*.json"], answers=["*.ann"])
    listing = scoring.list_release(source, ["txt"])
    assert [(file.path, file.first_lines) for file in listing.files] == [("a.txt", "aspirin"), ("trials/1.json", "{}")]
    assert dict(listing.left_out) == {
        "test/a.ann": "It holds answers that this release does not carry.",
        "test/guide.pdf": "The declaration does not name it.",
        "test/old/key.txt": "The declaration does not name it.",
    }
    assert release(source, "answers") == {"a.ann": SPAN}


@pytest.mark.parametrize(
    ("parts", "kind"),
    [
        ({"inputs": ["a.*"], "answers": ["*.ann"]}, "input-and-answer"),
        ({"inputs": ["a.*"]}, "input-and-answer"),
        ({"inputs": ["*.txt"], "answers": ["*.an"]}, "unused-pattern"),
        ({"inputs": ["*.csv"]}, "undeclared-table"),
        ({"id_column": "key"}, "missing-column"),
        (TWEET_PARTS | {"answer_columns": ["klass"]}, "missing-column"),
        ({"inputs": ["a.txt"], "background": ["more/*"]}, "duplicate-file"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(parts, kind):
    source = declared({"a.txt": "aspirin", "a.ann": SPAN, "t.csv": TWEETS, "more/a.txt": "Other"}, **parts)
    assert kinds(scoring.describe_dataset(source).problems) == [kind]
    assert kinds(scoring.list_release(source, ["txt"]).problems) == [kind]
    with pytest.raises(scoring.InputError):
        release(source)


def test_a_table_goes_out_with_the_columns_that_are_asked_for():
    source = declared({"t.csv": TWEETS}, **TWEET_PARTS)
    assert release(source) == {"t.csv": "tweet_id,tweet\na,One\nb,Two\nc,Three\nz,Extra\n"}
    assert release(source, "answers:class") == {"t.csv": "tweet_id,class\na,0\nb,1\nc,1\n"}
    assert release(source, "txt", "answers") == {
        "t.csv": "tweet_id,tweet,class\na,One,0\nb,Two,1\nc,Three,1\nz,Extra,\n"
    }
    assert scoring.describe_dataset(source).release_kinds == {"txt", "labels", "answers", "answers:class"}


def test_inputs_and_answers_in_tables_of_their_own():
    files = {"in.jsonl": '{"id": "a", "turns": [{"n": 1}]}\n{"id": "b", "turns": []}', "key.csv": "id,label\na,yes\n"}
    source = declared(files, inputs=["in.jsonl"], answers=["key.csv"])
    assert release(source) == {"in.jsonl": files["in.jsonl"] + "\n"}
    assert scoring.load_gold("labels", source).documents == ["a"]


def test_other_inputs_go_out_whole_though_they_have_ids():
    trials = {"trials/1.json": '{"id": "t1", "aim": "x"}', "trials/2.json": '{"id": "t2", "aim": "y"}'}
    files = {"t.csv": "id,claim,label\na,One,yes\n", **trials}
    source = declared(files, inputs=["trials/*.json"], input_columns=["claim"])
    assert release(source) == {"t.csv": "id,claim\na,One\n", **trials}


def test_entities_go_out_without_their_relations():
    source = zipped({"a.txt": "aspirin 81", "a.ann": RELATED})
    assert release(source, "ann:entities") == {"a.ann": SPAN + "T2\tDose 8 10\t81\n"}


def test_a_text_beside_a_table_goes_out_only_if_the_gold_names_it():
    source = zipped({"t.csv": "id,label\nx,yes\n", "x.txt": "Smokes.", "test_labels.txt": "yes\n"})
    assert release(source) == {"t.csv": "id\nx\n", "x.txt": "Smokes."}
    assert [file.path for file in scoring.list_release(source, ["txt"]).left_out] == ["test_labels.txt"]


def test_a_release_of_bare_ids_is_refused_and_names_the_columns():
    files = {"t.csv": "id,Assessment,Plan,label\n1,One,Two,Direct\n"}
    with pytest.raises(scoring.InputError, match=r"no text\. Its columns are: id, Assessment, Plan, label"):
        release(zipped(files))
    assert release(declared(files, input_columns=["Assessment", "Plan"])) == {
        "t.csv": "id,Assessment,Plan\n1,One,Two\n"
    }


def test_gold_with_a_bad_line_gets_its_readers_error():
    gold = {"b.txt": "Ada B-PER\nran\nto O\n"}
    assert [(each.kind, each.line) for each in errors("conll", gold, gold)] == [("unreadable-line", 2)]
    assert [each.line for each in scoring.describe_dataset(zipped(gold)).problems] == [2]
    assert release(zipped(gold)) == {"b.txt": "Ada\nran\nto\n"}
    table = {"t.csv": "Title\nid,text,lable\n1,One,yes\n"}
    assert [(each.kind, each.line) for each in errors("labels", table, table)] == [("no-gold", 2)]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "aspirin", "a.ann": SPAN, "README.txt": "Hello", "annotation.conf": "[entities]\nDrug"},
        {"t.csv": "id,label\nx,yes\n", "x.txt": "Smokes.", "key[1].txt": "yes\n"},
        {"t.tsv": "id\ttext\twhy\tlabel\nx\tSmokes.\tcough\tyes\n"},
        {"t.conll": "Ada B-PER\nran O\n"},
    ],
)
def test_a_confirmed_proposal_gives_the_same_release(files):
    description = scoring.describe_dataset(zipped(files))
    assert not description.proposal.is_empty
    assert release(Declared(zipped(files), description.proposal)) == release(zipped(files))


@pytest.mark.parametrize("files", [{"t.csv": TWEETS}, {"t.tsv": TWEETS.replace(",", "\t")}])
def test_a_table_that_is_not_recognized_has_a_proposal_and_sample_rows(files):
    description = scoring.describe_dataset(zipped(files))
    assert not description.ok
    assert description.proposal == Declaration(id_column="tweet_id", answer_columns=["class"])
    assert description.samples[0].rows[0] == ["b", "u1", "en", "Two", "1"]


def test_a_later_format_does_not_change_a_frozen_dataset(monkeypatch):
    class Greedy(BUILT_IN["conll"]):
        name = run_kind = "greedy"

        def has_answers(self, content):
            return True

    files = {"a.txt": "aspirin 81", "a.ann": SPAN}
    stored = scoring.describe_dataset(zipped(files)).declaration
    monkeypatch.setitem(BUILT_IN, "greedy", Greedy)
    assert release(zipped(files)) != {"a.txt": "aspirin 81"}
    assert release(Declared(zipped(files), stored)) == {"a.txt": "aspirin 81"}
    removed = replace(stored, formats=[*stored.formats, "gone"])
    assert kinds(scoring.list_release(Declared(zipped(files), removed), ["txt"]).problems) == ["missing-format"]


@pytest.mark.parametrize("run", [{"a.ann": SPAN}, {"a.ann": SPAN, "b.ann": "T1\tNew 0 3\tfoo"}, {"b.ann": "nonsense"}])
def test_background_notes_cannot_be_told_from_scored_ones(run):
    notes = {"a.txt": "aspirin", "a.ann": SPAN, "c.txt": "aspirin!", "c.ann": SPAN}
    hidden = declared(notes | {"x/b.txt": "foo"}, inputs=["**/*.txt"], answers=["*.ann"], background=["x/*.txt"])
    scored = zipped(notes | {"b.txt": "foo", "b.ann": ""})
    assert list(release(hidden).items()) == list(release(scored).items())
    texts, other_texts = (scoring.load_texts("brat-entities", source) for source in (hidden, scored))
    assert (texts.expected_files(), texts.check(zipped(run))) == (
        other_texts.expected_files(),
        other_texts.check(zipped(run)),
    )
    if "a.ann" in run:
        result = scoring.load_gold("brat-entities", hidden).score(zipped(run))
        assert result.problems == scoring.load_gold("brat-entities", scored).score(zipped(run)).problems
        assert (result.counts.documents, result.counts.labels, totals(result.overall)) == (
            ["a", "c"],
            ["Drug"],
            (2, 1, 1),
        )


def test_background_notes_get_ids_in_a_table_and_entity_files():
    files = {"t.csv": "id,label\na,yes\nc,no\n", "a.txt": "aspirin", "a.ann": SPAN, "c.txt": "C", "x/b.txt": "B"}
    source = declared(files, inputs=["*.txt"], answers=["t.csv", "*.ann"], background=["x/"])
    assert release(source)["t.csv"] == "id\na\nb\nc\n"
    listing = scoring.list_release(source, ["ann:entities"])
    assert ([file.path for file in listing.files], kinds(listing.problems)) == (["a.ann", "b.ann"], ["bare-background"])


def test_rows_have_slices_and_groups_and_one_without_an_answer_is_background():
    source = declared({"t.csv": TWEETS}, slice_columns=["lang"], group_column="user", **TWEET_PARTS)
    gold = scoring.load_gold("labels", source)
    assert (gold.documents, gold.slices, gold.groups) == (
        ["a", "b", "c"],
        {"lang": ["en", "en", "de"]},
        ["u1", "u1", "u3"],
    )
    run = zipped({"r.csv": "tweet_id,class\na,0\nb,0\nc,1\nz,1\n"})
    assert (totals(gold.score(run).overall), scoring.validate("labels", source, run).documents) == ((3, 3, 2), 4)


def test_the_commands_take_a_declaration(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(TWEETS)
    (tmp_path / "run.csv").write_text("tweet_id,guess\na,0\nb,0\nc,1\nz,1\n")
    flags = ["--id-column", "tweet_id", "--answer-columns", "class,lang", "--column", "class", "--json"]
    assert main(["score", "labels", str(tmp_path / "t.csv"), str(tmp_path / "run.csv"), *flags]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == pytest.approx(2 / 3)
