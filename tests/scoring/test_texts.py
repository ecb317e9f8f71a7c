import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

import scoring
from scoring.contract import zipped
from scoring.formats.overlap.ngrams import _number_in_order
from scoring.formats.overlap.tokenizers import BLEU_TOKENIZERS, bleu_tokenizer
from tests.scoring.helpers import errors, kinds, score

ROUGE = ["rouge1", "rouge2", "rougeL"]
GOLD = {"test.csv": 'id,text,reference\na,Husten.,"A dry cough, for 3 days."\nb,Fieber.,"She said ""no fever""."\n'}
RUN = 'id,answer\na,"A cough, for 3 days."\nb,"""No fever"", she said."\n'
LINES = scoring.Declaration(lines=True, inputs=["source.txt"], answers=["reference*.txt"])

WORDS = ["the", "The", "cat", "sat", "on", "mat.", "a", "3.5", "4-5", "é", "(x),", "&amp;", "猫", "-", "."]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def score_texts(references, answers, **options):
    gold = json_lines({"id": number, "reference": texts} for number, texts in enumerate(references))
    run = json_lines({"id": number, "answer": text} for number, text in enumerate(answers) if text is not None)
    return score("texts", {"test.jsonl": gold}, {"run.jsonl": run}, **options)


@st.composite
def corpora(draw):
    """Return each document's references and its answer, which may be empty or missing, or end like a reference."""
    references = draw(st.lists(st.lists(sentences, min_size=1, max_size=3), min_size=1, max_size=5))
    answers = []
    for texts in references:
        near = sentences.map(lambda start, end=texts[-1]: f"{start} {end}")
        answers.append(draw(st.sampled_from([None, "", *texts]) | sentences | near))
    answers[0] = answers[0] or ""
    return references, answers


@given(corpora(), st.sampled_from(BLEU_TOKENIZERS))
def test_bleu_and_chrf_equal_sacrebleu(corpus, tokenizer):
    references, answers = corpus
    scores = score_texts(references, answers, tokenizer=tokenizer).scores
    streams = list(zip(*((*texts, None, None)[:3] for texts in references), strict=True))
    answers = [answer or "" for answer in answers]
    assert scores["bleu"] == pytest.approx(BLEU(tokenize=tokenizer).corpus_score(answers, streams).score)
    assert scores["chrf"] == pytest.approx(CHRF().corpus_score(answers, streams).score)


@given(corpora())
def test_rouge_equals_rouge_score(corpus):
    from rouge_score.rouge_scorer import RougeScorer

    references, answers = corpus
    references = [[f"the {text} on the mat" for text in texts] for texts in references]
    scores = score_texts(references, answers).scores
    scorer = RougeScorer(ROUGE)
    expected = [scorer.score_multi(texts, answer or "") for texts, answer in zip(references, answers, strict=True)]
    for name in ROUGE:
        assert scores[name] == pytest.approx(np.mean([document[name].fmeasure for document in expected]))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"a1.,-é²'( \t\n\xa0\x1c", "&quot;", "<skipped>"])).map("".join))
def test_words_are_those_of_13a(text):
    assert bleu_tokenizer("13a")(text) == BLEU().tokenizer(text).split()


def test_texts_too_long_to_be_sorted_as_plain_numbers():
    places = np.array([3, 1 << 30, 5, 7])
    for scale in (1, 1 << 40):
        ordered, numbers, _firsts = _number_in_order(np.array([9, 2, 9, 4]) * scale, places)
        assert dict(zip(ordered, numbers, strict=True)) == {1 << 30: 0, 7: 1, 3: 2, 5: 2}


def test_intervals_and_p_agree_with_resampling_through_sacrebleu():
    chance = random.Random(1)
    references = [" ".join(chance.choices("abcdefghijkl", k=chance.randint(6, 14))) for _ in range(60)]
    runs = {}
    for name, kept in (("a", 0.8), ("b", 0.76)):
        runs[name] = [" ".join(word for word in text.split() if chance.random() < kept) for text in references]
    evidence = {name: score_texts([[text] for text in references], run).evidence for name, run in runs.items()}
    comparison = scoring.compare_evidence(evidence, "bootstrap", repetitions=10_000)

    # Each segment's counts are asked for once: scoring every resample from its texts would take a minute.
    bleu = BLEU(effective_order=True)
    draws = np.random.default_rng(1).integers(60, size=(4000, 60))
    resampled = {}
    for run in comparison.runs:
        segments = [bleu.sentence_score(*pair) for pair in zip(runs[run.name], zip(references), strict=True)]
        counts = np.array([[*one.counts, *one.totals, one.sys_len, one.ref_len] for one in segments])
        sums = counts[draws].sum(axis=1).tolist()
        resampled[run.name] = np.array([BLEU.compute_bleu(row[:4], row[4:8], *row[8:], "exp").score for row in sums])
        assert run.interval == pytest.approx(np.percentile(resampled[run.name], [2.5, 97.5]), abs=0.5)
    (pair,) = comparison.pairs
    differences = resampled[pair.a] - resampled[pair.b]
    assert 0.02 < pair.p < 0.9
    assert pair.p == pytest.approx(np.mean(abs(differences - pair.difference) >= pair.difference), abs=0.03)


@pytest.mark.parametrize(
    "run",
    [
        RUN.replace("\n", "\r\n").encode("utf-8-sig"),
        'id\tsummary\nb\t"No fever", she said.\na\tA cough, for 3 days.\n'.encode("utf-16"),
        'ID;Prediction\na;"A cough,\nfor 3 days."\nb;"""No fever"", she said."\n;\n',
        json_lines([{"id": "a", "output": ["A cough, for 3 days."]}, {"id": "b", "output": '"No fever", she said. '}]),
    ],
)
def test_tables_as_people_save_them(run):
    result = score("texts", GOLD, {"run.csv": run})
    assert (result.evidence, result.problems) == (score("texts", GOLD, {"run.csv": RUN}).evidence, [])


@pytest.mark.parametrize(
    ("run", "kind", "line"),
    [
        ("id,answer\na,A cough, for 3 days.\nb,None.\n", "unreadable-line", 2),
        ("id,answer\na,One.\nb,Two.\na,Three.\n", "conflicting-id", 4),
        ('{"id": "a", "answer": "One."}\n{"id": "b", "answer": ["Two.", "Three."]}\n', "several-answers", 2),
        ("id,text\na,Husten.\nb,Fieber.\n", "missing-column", 1),
    ],
)
def test_faults_are_errors_of_the_check_too(run, kind, line):
    (problem,) = errors("texts", GOLD, {"run.csv": run})
    assert (problem.kind, problem.line) == (kind, line)
    assert scoring.validate("texts", zipped(GOLD), zipped({"run.csv": run})).problems == [problem]


def test_separate_accents_are_warned_of():
    result = score_texts([["café"]], ["cafe\N{COMBINING ACUTE ACCENT}"])
    assert (result.scores["exact-match"], kinds(result.problems)) == (1, ["separate-accents"])


def test_parallel_lines_with_two_references_of_which_neither_is_released():
    files = {"source.txt": "eins\nzwei\ndrei\n", "reference1.txt": "one\ntwo\nthree\n", "reference2.txt": "a\n\nc\n"}
    gold = scoring.Declared(zipped(files), LINES)
    result = scoring.score("texts", gold, zipped({"run.txt": "a\r\n\r\nthree"}))
    assert result.scores["exact-match"] == pytest.approx(2 / 3)
    assert [(problem.kind, problem.line) for problem in result.problems] == [("empty-answer", 2)]
    assert kinds(scoring.validate("texts", gold, zipped({"run.txt": "a\nthree\n"})).problems) == ["line-count"]
    assert [path for path, _content in scoring.release_files(gold, ["txt"])] == ["source.txt"]


@pytest.mark.parametrize(
    ("reference", "answer", "rouge1"),
    [("Сухой кашель три дня", "сухой кашель", 2 / 3), ("干咳三天。", "干咳", 2 / 3), ("सूखी खांसी", "खांसी", 2 / 3)],
)
def test_rouge_is_never_a_silent_0_in_another_script(reference, answer, rouge1):
    gold = zipped({"test.csv": f"id,reference\n0,{reference}\n"})
    assert "rouge-tokenizer" in scoring.load_gold("texts", gold).problems[0].message
    assert "rouge1" not in score_texts([[reference]], [answer]).scores
    with pytest.raises(scoring.InputError, match="rouge-tokenizer to unicode"):
        score_texts([[reference]], [answer], rank_by="rouge1")
    result = score_texts([[reference]], [answer], rank_by="rouge1", rouge_tokenizer="unicode")
    assert result.score == pytest.approx(rouge1)
    assert "rouge-tokenizer:unicode" in result.signature


def test_a_gold_refused_for_a_missing_reference_says_where():
    gold = zipped({"test.csv": "id,text,reference\n1,Coughs.,Dry cough.\n2,Feels hot.,\n"}, "gold.zip")
    with pytest.raises(scoring.InputError) as refusal:
        scoring.load_gold("texts", gold)
    places = [(problem.kind, problem.file, problem.line) for problem in refusal.value.problems]
    assert places == [("unsuitable-gold", "gold.zip", None), ("missing-gold", "test.csv", 3)]
