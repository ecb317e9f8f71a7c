from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU, IOB2, IOBES, Entities

import scoring
from scoring.contract import zipped
from tests.scoring.helpers import errors, score, totals

GOLD = "Ada B-PER\nQuill I-PER\nleft O\n\n# O\nOslo B-LOC\n"
SCHEMES = {"BI": IOB2, "BIES": IOBES, "BILU": BILOU}


def seqeval_chunks(sentences, letters, strict):
    if strict:
        found = Entities(sentences, SCHEMES[letters]).entities
        return {(chunk.tag, chunk.to_tuple()) for each in found for chunk in each}
    as_bioes = [[tag.replace("L-", "E-").replace("U-", "S-") for tag in tags] for tags in sentences]
    return set(get_entities(as_bioes))


@pytest.mark.parametrize("letters", SCHEMES)
@given(data=st.data(), strict=st.booleans())
def test_counts_equal_seqeval(letters, data, strict):
    tag = st.sampled_from(["O", *(f"{letter}-{name}" for letter in letters for name in ("PER", "WORK-OF-ART"))])
    sentences = data.draw(st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=7), min_size=1, max_size=4))
    # The first sentence shows the file's scheme.
    first = [("O", "O"), ("O", "O"), (f"{letters[-1]}-PER",) * 2]
    sides = [[[pair[side] for pair in sentence] for sentence in [first, *sentences]] for side in (0, 1)]
    gold, run = ("\n".join("".join(f"w {tag}\n" for tag in tags) for tags in side) for side in sides)
    ours = score("conll", {"t.conll": gold}, {"t.conll": run}, strict=strict).counts.by_label()
    wanted, offered = (seqeval_chunks(side, letters, strict) for side in sides)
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
        "Ada B-PER\nQuill E-PER\nleft O\n\n# O\nOslo S-LOC\n",
        "Ada B-PER\nQuill L-PER\nleft O\n\n# O\nOslo U-LOC\n",
        "B-PER\nI-PER\nO\n\nO\nB-LOC\n",
        "label\nB-PER\nI-PER\nO\nO\nB-LOC\n",
        "Ada B-PER 0.9\nQuill I-PER 0.8\nleft O 1\n\n# O 1\nOslo B-LOC 1\n",
        "  Ada B-PER\n  Quill I-PER\n  left O\n\u00a0\n  # O\n  Oslo B-LOC\n",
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
        (GOLD.replace("B-LOC", "B-LOC,B-PER"), "several-tags", 6),
        (GOLD.replace("B-LOC", "B-LOC, B-PER"), "several-tags", 6),
        (GOLD.replace("Quill I-PER\n", "") + "more O\n", "misaligned-token", 2),
        ("# O\nOslo B-LOC\n\nAda B-PER\nQuill I-PER\nleft O\n", "misaligned-token", 1),
        ("B-PER\nO\n\nO\nB-LOC\nO\n", "misaligned-token", 4),
        ("B-PER\nI-PER\nO\nO\n", "misaligned-token", 4),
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


def test_gold_in_another_tag_scheme_is_read_and_never_released():
    source = zipped({"test.txt": "Ada S-PER\nleft O\nOslo S-LOC\n"})
    assert scoring.load_gold("conll", source).score_itself().overall.gold == 2
    assert dict(scoring.release_files(source, ["txt"])) == {"test.txt": b"Ada\nleft\nOslo\n"}


def test_a_token_with_a_space_in_a_file_with_tabs():
    gold = {"t.tsv": "in\tO\nNew York\tB-LOC\n.\tO\n"}
    release = zipped(dict(scoring.release_files(zipped(gold), ["txt"])))
    assert scoring.validate("conll", release, zipped(gold)).ok
    alignment = scoring.load_gold("conll", zipped(gold)).align(zipped(gold), "sentence 1")
    assert alignment.text[alignment.gold[0].start : alignment.gold[0].end].split() == ["New", "York"]


@pytest.mark.parametrize("written", ["Quil ", '"Quill" ', "??? ", "\t", ""])
def test_a_respelled_quoted_or_lost_token_is_scored_with_a_warning(written):
    result = score("conll", {"t.conll": GOLD}, {"t.conll": GOLD.replace("Quill ", written)})
    assert totals(result.overall) == (2, 2, 2)
    assert [(problem.kind, problem.line) for problem in result.problems] == [("respelled-token", 2)]


@pytest.mark.parametrize("line", ["\u3000 O", "\u3000\tO", " \tO", "  O", "\u00a0 O"])
def test_a_token_that_is_a_space_keeps_its_line_in_a_release(line):
    gold = {"t.conll": f"北 B-LOC\n京 I-LOC\n{line}\n很 O\n大 O\n"}
    result = score("conll", gold, gold)
    assert (totals(result.overall), result.problems) == ((1, 1, 1), [])
    release = zipped(dict(scoring.release_files(zipped(gold), ["txt"])))
    assert scoring.validate("conll", release, zipped(gold)).problems == []


def test_one_docstart_leaves_sentences_as_the_documents():
    gold = scoring.load_gold("conll", zipped({"t.conll": "-DOCSTART- -X- O\n" + GOLD}))
    assert gold.documents == ["sentence 1", "sentence 2"]


def test_the_tags_column_can_be_chosen():
    gold = {"t.conll": "Ada B-PER B-NP\nleft O B-VP\nOslo B-LOC B-NP\n"}
    for run in (gold, {"t.conll": "Ada B-PER\nleft O\nOslo B-LOC\n"}):
        result = score("conll", gold, run, tag_column=2)
        assert (totals(result.overall), result.signature) == ((2, 2, 2), "conll|v1|strict:no|tag-column:2")
    with pytest.raises(scoring.UsageError, match="token is column 1"):
        score("conll", gold, gold, tag_column=1)


@pytest.mark.parametrize("gold", ["Ada B-PER\nleft\n", "Ada B-PER\nleft 0\nOslo B-LOC\n", GOLD.replace(" I-PER", "")])
def test_a_gold_with_one_bad_line_names_it(gold):
    (problem,) = errors("conll", {"t.conll": gold}, {"t.conll": GOLD})
    assert (problem.kind, problem.line) == ("unreadable-line", 2)


def test_untyped_ignores_the_type():
    result = score("conll", {"t.conll": GOLD}, {"t.conll": GOLD.replace("LOC", "PER")})
    assert (result.overall.correct, result.secondary["untyped"].correct) == (1, 2)
