"""Retrieval: a ranking of documents for each query, scored against TREC judgments as trec_eval does."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log2

from scoring.format import Noun, OneFileFormat, Sample, Value
from scoring.formats.readers import trec
from scoring.formats.readers.decimals import NumberReader
from scoring.formats.readers.table.ids import DocumentIds, report_unknown_ids
from scoring.measures import Mean, Measure
from scoring.reading import Reading
from scoring.wording import clip

_DEFAULT_CUTOFF = 10
_NAME_WITH_CUTOFF = re.compile(r"(?:ndcg|p|recall)@([1-9][0-9]{0,8})", re.IGNORECASE)
_RUN_LINE = "Write six fields: the query, Q0, the document, its rank, its score and the run's name."
_JUDGMENT_LINE = "Write four fields: the query, 0, the document and its grade, which is a whole number."


class Rankings(OneFileFormat):
    """The engine's documents are the queries here. Each `Value` is a retrieved document, with its grade or score."""

    name = "rankings"
    title = "A ranking of documents for each query, as in TREC"
    run_kind = "qrels"
    extensions = ("txt", "trec", "run", "res", "qrels", "qrel", "tsv", "csv")
    input_description = "TREC judgments (qrels), with a query, 0, a document and a grade on each line, or topics"
    document_noun = Noun("query", "queries")
    has_spans = False
    criteria = ()
    statistics_reveal_gold = False
    guide = """\
Submit one text file in TREC's form; it need not be zipped. Each line has a query's id, `Q0`, a document's id, its
rank, its score and a name for the run. An invented example:

```
q1 Q0 trial-17 1 12.5 my-run
q1 Q0 trial-04 2 9.75 my-run
```

The scores decide the order, highest first, and the ranks are not used. A query without any line scores 0.
"""
    sample = Sample(
        gold={
            "qrels.txt": "q1 0 trial-04 2\nq1 0 trial-17 0\nq2 0 trial-09 1\nq2 0 trial-11 1\n",
            "q1.txt": "Asthma in children",
            "q2.txt": "Statins after a stroke",
        },
        run={"run.txt": "q1 Q0 trial-17 1 12.5 mine\nq1 Q0 trial-04 2 9.75 mine\nq2 Q0 trial-09 1 8 mine\n"},
        scores={"map": 0.5, "mrr": 0.75, "p@10": 0.1},
    )

    @cached_property
    def _cutoffs(self) -> list[int]:
        """Each K that the option rank-by names, or else the default."""
        named = [_NAME_WITH_CUTOFF.fullmatch(name) for name in self.rank_by]
        return sorted({int(found[1]) for found in named if found}) or [_DEFAULT_CUTOFF]

    @property
    def measures(self) -> list[Measure]:
        measures: list[Measure] = [Mean("map", "MAP"), Mean("mrr", "MRR")]
        for cutoff in self._cutoffs:
            for title in (f"nDCG@{cutoff}", f"P@{cutoff}", f"recall@{cutoff}"):
                measures.append(Mean(title.lower(), title))
        return measures

    def has_answers(self, content: str) -> bool:
        return trec.is_judgments(content)

    def is_input(self, content: str) -> bool:
        return content.startswith(f"{trec.QUERY_HEADING}\n")

    def without_answers(self, content: str) -> str:
        return "".join(f"{line}\n" for line in (trec.QUERY_HEADING, *self._queries(content)))

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        return self._queries(content)

    def _queries(self, content: str) -> dict[str, str]:
        """Return each query's text by its id, sorted. Judgments have no texts."""
        if not trec.is_judgments(content):
            return dict(sorted(trec.read_topics(content).items()))
        queries = {fields[0] for _number, fields in trec.trec_lines(content) if len(fields) == trec.JUDGMENT_FIELDS}
        return dict.fromkeys(sorted(queries), "")

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Value]]:
        """Return each query's documents, the best first. Of judgments, only the relevant ones are kept."""
        lines = trec.trec_lines(content)
        if not trec.is_judgments(content):
            numbers = _by_query(_scores(lines, reading), texts, reading)
            return {query: _ranking(scores) for query, scores in numbers.items()}
        if reading.is_run:
            message = "This has four fields on a line, like judgments, so the highest last field is ranked first."
            reading.warning(None, "judgments-as-run", f"{message} {_RUN_LINE}")
        rankings = {}
        for query, grades in _by_query(_grades(lines, reading), texts, reading).items():
            rankings[query] = _ranking({document: grade for document, grade in grades.items() if grade > 0})
        return rankings

    def statistics(self, gold: Sequence[Value], predicted: Sequence[Value]) -> dict[str, float]:
        grade_of = {relevant.label: relevant.value for relevant in gold}
        grades = [grade_of.get(retrieved.label, 0) for retrieved in predicted]
        best_grades = [relevant.value for relevant in gold]
        hit_ranks = [rank for rank, grade in enumerate(grades, 1) if grade]
        # A query without a relevant document scores 0.
        relevant_count = max(len(gold), 1)

        precisions = [hits / rank for hits, rank in enumerate(hit_ranks, 1)]
        statistics = {"map": sum(precisions) / relevant_count, "mrr": precisions[0] if precisions else 0}
        for cutoff in self._cutoffs:
            hits = sum(rank <= cutoff for rank in hit_ranks)
            best_gain = _discounted_gain(best_grades[:cutoff]) or 1
            statistics[f"ndcg@{cutoff}"] = _discounted_gain(grades[:cutoff]) / best_gain
            statistics[f"p@{cutoff}"] = hits / cutoff
            statistics[f"recall@{cutoff}"] = hits / relevant_count
        return statistics


def _discounted_gain(grades: Sequence[float]) -> float:
    return sum(grade / log2(rank + 1) for rank, grade in enumerate(grades, 1))


#: A line's number, its query, its document, and its score or grade.
_Entry = tuple[int, str, str, float]


def _scores(lines: Iterable[trec.Line], reading: Reading) -> Iterable[_Entry]:
    """Yield the entries of a run. The run's name may be left out, but then no other field can be."""
    reader = NumberReader(reading)
    width = 0
    for number, fields in lines:
        if not width and len(fields) in (trec.RUN_FIELDS - 1, trec.RUN_FIELDS):
            width = len(fields)
        if len(fields) != width:
            earlier = f", but an earlier one has {width}" if width else ""
            reading.error(number, "unreadable-line", f"This line has {len(fields)} fields{earlier}. {_RUN_LINE}")
            continue
        score = reader.read(fields[4], number)
        if score is not None:
            yield number, fields[0], fields[2], score
    reader.finish()


def _grades(lines: Iterable[trec.Line], reading: Reading) -> Iterable[_Entry]:
    for number, fields in lines:
        grade = trec.read_grade(fields[-1])
        if len(fields) != trec.JUDGMENT_FIELDS or grade is None:
            reading.error(number, "unreadable-line", f"This line is no judgment. {_JUDGMENT_LINE}")
        else:
            yield number, fields[0], fields[2], grade


def _by_query(entries: Iterable[_Entry], queries: Mapping[str, str], reading: Reading) -> dict[str, dict[str, float]]:
    """Return each known query's numbers by document, and report unknown queries and repeated documents."""
    ids = DocumentIds(queries)
    unknown: dict[str, int] = {}
    by_query: dict[str, dict[str, float]] = {}
    for line, written_id, document, number in entries:
        query = ids.find(written_id)
        if query is None:
            unknown.setdefault(written_id, line)
            continue
        numbers = by_query.setdefault(query, {})
        if document not in numbers:
            numbers[document] = number
        elif numbers[document] == number:
            reading.warning(line, "repeated-line", "This repeats an earlier line and is read once. Remove it.")
        else:
            message = f"An earlier line gives {clip(document)} another number for this query. Keep one of them."
            reading.error(line, "conflicting-id", message)
    if unknown:
        report_unknown_ids(unknown, [query for query in queries if query not in by_query], reading)
    return by_query


def _ranking(numbers: Mapping[str, float]) -> list[Value]:
    """Return the documents in trec_eval's order: by number in single precision, and then by id, both falling."""
    rounded = array("f", numbers.values())
    ranked = sorted(zip(rounded, numbers, strict=True), reverse=True)
    return [Value(document, value=numbers[document]) for _rounded, document in ranked]
