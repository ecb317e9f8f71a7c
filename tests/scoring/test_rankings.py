import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.contract import zipped
from scoring.text import text_identity
from tests.scoring.helpers import errors, kinds, score

QRELS = "q1 0 d1 2\nq1 0 d2 0\nq1 0 d3 1\nq2 0 d2 1\n"
RUN = "q1 Q0 d2 1 2.5 mine\nq1 Q0 d1 2 1.5 mine\nq2 Q0 d2 1 0.5 mine\n"
TREC_NAMES = {"map": "map", "mrr": "recip_rank", "ndcg@3": "ndcg_cut_3", "p@3": "P_3", "recall@3": "recall_3"}

documents = st.sampled_from(["d1", "d2", "d10", "D3", "é", "e", "f"])
judgments = st.dictionaries(documents, st.integers(0, 3), min_size=1)
rankings = st.dictionaries(documents, st.sampled_from([-1.5, 0.0, 1.0, 1.0 + 1e-12, 2.25]), min_size=1)


def lines(template, numbers_by_query):
    rows = [(query, *entry) for query, numbers in numbers_by_query.items() for entry in numbers.items()]
    return "".join(template.format(*row) for row in rows)


@given(
    st.fixed_dictionaries({"q1": judgments}, optional={"q2": judgments, "q3": judgments}),
    st.fixed_dictionaries({"q1": rankings}, optional={"q2": rankings, "q4": rankings}),
)
def test_measures_equal_trec_eval_with_missing_queries_as_0(qrels, run):
    gold = {"qrels.txt": lines("{} 0 {} {}\n", qrels)}
    scores = score("rankings", gold, {"run.txt": lines("{} Q0 {} 0 {} x\n", run)}, rank_by="nDCG@3").scores
    by_query = pytrec_eval.RelevanceEvaluator(qrels, set(TREC_NAMES.values())).evaluate(run).values()
    expected = {name: sum(row[theirs] for row in by_query) / len(qrels) for name, theirs in TREC_NAMES.items()}
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("qrels", "run"),
    [
        (QRELS.replace(" ", "\t").encode("utf-16"), RUN.replace(" ", ";").replace(".", ",").replace("\n", ";;\r\n")),
        ("query-id\tcorpus-id\tscore\n" + QRELS.replace(" 0 ", " ").replace(" ", "\t"), RUN.replace(" mine", "")),
        ("# round 1\n" + QRELS.replace("d2 0", "d2 -1"), "qid,Q0,docno,rank,score,tag\n" + RUN.replace(" ", ",")),
        (QRELS.replace(" ", ", "), RUN.replace("mine", '"my run"')),
        (QRELS, RUN.replace(" ", "\t").replace("mine", "my run")),
    ],
)
def test_files_as_people_save_them(qrels, run):
    result = score("rankings", {"qrels.tsv": qrels}, {"mine.csv": run, "notes.txt": "BM25, as it comes."})
    assert (result.score, result.problems) == (0.625, [])


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("q2 Q0 d3 2 nan mine", "not-a-number"),
        ("q2 Q0 d3 0.2 mine", "unreadable-line"),
        ("q2 Q0 d2 2 0.1 mine", "conflicting-id"),
    ],
)
def test_faults_are_errors_of_the_check_too(line, kind):
    (problem,) = errors("rankings", {"qrels.txt": QRELS}, {"run.txt": RUN + line})
    assert (problem.kind, problem.line) == (kind, 4)
    check = scoring.validate("rankings", zipped({"qrels.txt": QRELS}), zipped({"run.txt": RUN + line}))
    assert check.problems == [problem]


def test_a_faulty_judgment_is_located_and_never_released():
    gold = {"qrels.txt": QRELS + "q2 0 d3 yes\n"}
    assert [problem.line for problem in errors("rankings", gold, {"run.txt": RUN})] == [5]
    assert not scoring.list_release(zipped(gold), ["txt"]).ok


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("topics.tsv", "q1\tAsthma\nq2\tStatins\nq3\tGout\n"),
        ("queries.jsonl", "".join(f'{{"_id": "q{n}", "text": "Asthma"}}\n' for n in "123")),
        ("topics.txt", "".join(f"<top>\n<num> Number: q{n}\n<title> Asthma\n</top>\n" for n in "123")),
        ("topics.xml", "".join(f'<topic number="q{n}">Asthma</topic>\n' for n in "123")),
    ],
)
def test_topics_go_out_alone_and_no_check_tells_which_are_judged(name, topics):
    files = zipped({"qrels.txt": QRELS, name: topics})
    dataset = scoring.Declared(files, scoring.Declaration(inputs=[name], answers=["qrels.txt"]))
    description = scoring.describe_dataset(dataset)
    assert description.ok
    described = [(query.name, query.background) for query in description.documents]
    assert described == [("q1", False), ("q2", False), ("q3", True)]
    assert description.documents[0].identity == text_identity("Asthma")
    assert all(query.identity for query in description.documents)
    release = dict(scoring.release_files(dataset, ["txt"]))
    assert release == {name: topics.encode()}
    run = zipped({"run.txt": RUN + "q3 Q0 d1 1 1 mine\n"})
    for texts in (dataset, zipped(release)):
        check = scoring.validate("rankings", texts, run)
        assert (check.documents, check.problems) == (3, [])
    gold = scoring.load_gold("rankings", dataset)
    assert (gold.documents, gold.score(run).score) == (["q1", "q2"], 0.625)
    alignment = gold.align(run, "q1")
    assert alignment.text == "Asthma"
    assert [(mark.label, mark.status) for mark in alignment.predicted] == [("d2", "spurious"), ("d1", "correct")]
    assert kinds(scoring.attachment_problems("rankings", dataset, run)) == ["scores-as-run"]
