from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import IOB2, Entities

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, kinds, score, totals

GOLD = "Ada B-PER\nQuill I-PER\nleft O\n\n# O\nOslo B-LOC\n"
TAG = st.sampled_from(["O", "B-PER", "I-PER", "B-WORK-OF-ART", "I-WORK-OF-ART"])


def seqeval_chunks(sentences, strict):
    if strict:
        return {(chunk.tag, chunk.to_tuple()) for each in Entities(sentences, IOB2).entities for chunk in each}
    return set(get_entities(sentences))


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=7), min_size=1, max_size=4), st.booleans())
def test_counts_equal_seqeval(sentences, strict):
    sides = [[[pair[side] for pair in sentence] for sentence in [[("O", "O")] * 3, *sentences]] for side in (0, 1)]
    gold, run = ("\n".join("".join(f"w {tag}\n" for tag in tags) for tags in side) for side in sides)
    ours = score("conll", {"t.conll": gold}, {"t.conll": run}, strict=strict).counts.by_label()
    wanted, offered = (seqeval_chunks(side, strict) for side in sides)
    tallies = [Counter(chunk[0] for chunk in chunks) for chunks in (wanted, offered, wanted & offered)]
    assert {label: totals(each) for label, each in ours.items()} == {
        label: tuple(tally[label] for tally in tallies) for label in tallies[0] | tallies[1]
    }


@pytest.mark.parametrize(
    "run",
    [
        GOLD.replace(" ", "\t"),
        GOLD.replace("\n\n", "\n"),
        GOLD.replace("\n", "\n\n"),
        GOLD.lower(),
        GOLD.replace(" ", " NNP O "),
        "-DOCSTART- O\n\n" + GOLD,
        "token label\n" + GOLD,
        "# text = type O\n# from my tagger\n" + GOLD,
    ],
)
def test_untidy_runs_under_any_name(run):
    result = score("conll", {"test.txt": GOLD}, {"my output.pred": run})
    assert (totals(result.overall), result.problems) == ((2, 2, 2), [])


@pytest.mark.parametrize(
    ("run", "kind", "line"),
    [
        (GOLD.replace("Quill I-PER\n", ""), "misaligned-token", 2),
        (GOLD.replace("Oslo B-LOC\n", ""), "misaligned-token", 5),
        (GOLD + "more O\n", "misaligned-token", 7),
        (GOLD.replace("left O", "left"), "unreadable-line", 3),
        (GOLD.replace("B-LOC", "LOC"), "unreadable-line", 6),
        (GOLD.replace("B-LOC", "S-LOC"), "unreadable-line", 6),
        (GOLD.replace("B-LOC", "B-GPE"), "unknown-label", 6),
    ],
)
def test_faults_are_errors_at_their_line(run, kind, line):
    (problem,) = errors("conll", {"test.txt": GOLD}, {"test.txt": run}, types="PER,LOC")
    assert (problem.kind, problem.line) == (kind, line)


def test_documents_are_marked_or_else_sentences():
    assert scoring.load_gold("conll", zipped({"t.txt": GOLD})).documents == ["sentence 1", "sentence 2"]
    marked = f"-DOCSTART- -X- O O\n\n{GOLD}\n" * 3
    assert scoring.load_gold("conll", zipped({"t.txt": marked})).documents == [f"document {n}" for n in (1, 2, 3)]


@pytest.mark.parametrize("name", ["test.txt", "test.conll", "TEST.TSV"])
def test_a_text_release_has_only_the_tokens(name):
    gold = "-DOCSTART- -X- O\n\n# entities = PER\nAda NNP B-NP B-PER\n# SYM O O\n\nOslo NNP B-NP B-LOC\n"
    source = zipped({name: gold.encode("utf-16"), "README.txt": "Ada is a PER."})
    release = dict(scoring.release_files(source, ["txt"]))
    assert release == {name: b"-DOCSTART-\n\nAda\n#\n\nOslo\n"}
    assert scoring.validate("conll", zipped(release | {"SHA256SUMS": ""}), zipped({name: gold})).problems == []
    assert dict(scoring.release_files(source, ["txt", "conll"])) == {name: gold.encode("utf-16")}


def test_gold_in_another_tag_scheme_is_refused_and_never_released():
    source = zipped({"test.txt": "Ada S-PER\nleft O\nOslo S-LOC\n"})
    assert set(kinds(scoring.describe_dataset(source).problems)) == {"unreadable-line"}
    assert dict(scoring.release_files(source, ["txt"])) == {"test.txt": b"Ada\nleft\nOslo\n"}


def test_a_token_with_a_space_in_a_file_with_tabs():
    gold = {"t.tsv": "in\tO\nNew York\tB-LOC\n.\tO\n"}
    release = zipped(dict(scoring.release_files(zipped(gold), ["txt"])))
    assert scoring.validate("conll", release, zipped(gold)).ok
    alignment = scoring.load_gold("conll", zipped(gold)).align(zipped(gold), "sentence 1")
    assert alignment.text[alignment.gold[0].start : alignment.gold[0].end].split() == ["New", "York"]
