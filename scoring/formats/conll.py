"""A token and its BIO tag on each line, scored by chunks as in the CoNLL shared tasks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from scoring.format import Annotation, Breakdown, Criterion, OneFileFormat, Sample
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import nonblank_lines, same_words

DOCSTART = "-DOCSTART-"
#: The label of the bare tags B and I.
UNTYPED = "chunk"

# Tags of other schemes are recognized as well, so that they are never released as text.
_TAG = re.compile(r"O|([BIESLU])(?:[-_](.+))?", re.IGNORECASE)
_SETTING = re.compile(r"# \S+ =")
_HEADING = re.compile(r"(token|word)s?\s(.*\s)?(tag|label|ner|prediction)s?", re.IGNORECASE)
_SAMPLED_LINES = 500


class _Row(NamedTuple):
    line: int
    columns: list[str]
    starts_sentence: bool


class Conll(OneFileFormat):
    name = "conll"
    title = "Chunks in CoNLL columns"
    run_kind = "conll"
    extensions = ("conll", "txt", "tsv", "bio", "iob", "iob2", "train", "dev", "test", "testa", "testb")
    input_description = "a .conll or .txt file with a token on each line, and in the gold its BIO tag last"
    accepts = (
        Option("strict", "an I- tag that continues nothing starts no chunk", False),
        Option("types", "the chunk types that exist (default: any)", (), changes_scores=False),
    )
    criteria = (Criterion("exact", match_equal),)
    breakdowns = (Breakdown("type", "By chunk type", ("label",)),)
    has_confusions = True
    guide = """\
Submit the test file with your tag added as the last column of each line; it need not be zipped. `B-X` begins a chunk
of type `X`, `I-X` continues it, and `O` is outside any chunk. Keep every token, in order. An invented example:

```
Ada B-PER
Quill I-PER
visited O
Oslo B-LOC
```

A chunk is correct if its type and both of its ends are exact.
"""
    sample = Sample(
        gold={"test.conll": "Ada B-PER\nQuill I-PER\nvisited O\nOslo B-LOC\n\nIt O\nrained O\n"},
        run={"test.conll": "Ada B-PER\nQuill O\nvisited O\nOslo B-LOC\n\nIt O\nrained O\n"},
        counts=(2, 2, 1),
    )

    @property
    def vocabulary(self) -> dict[str, tuple[str, ...]]:
        return {"chunk type": self.options["types"]} if self.options["types"] else {}

    def has_answers(self, content: str) -> bool:
        rows = [row.columns for row in islice(_rows(content), _SAMPLED_LINES) if row.columns[0] != DOCSTART]
        tagged = [columns for columns in rows if len(columns) > 1 and _TAG.fullmatch(columns[-1])]
        if len(tagged) >= 3:
            return 2 * len(tagged) >= len(rows)
        # A line or two of prose can end in "hepatitis B" or "vitamin B-12".
        return tagged == rows and any(len(columns) == 2 and columns[1][2:].isalpha() for columns in tagged)

    def is_input(self, content: str) -> bool:
        widths = Counter(len(row.columns) for row in islice(_rows(content), _SAMPLED_LINES))
        return any(width <= 4 and 2 * rows > widths.total() for width, rows in widths.items())

    def without_answers(self, content: str) -> str:
        # Any other column, and any comment, might repeat the answers in another form.
        lines = ["\n" * row.starts_sentence + row.columns[0] + "\n" for row in _rows(content)]
        return "".join(lines).lstrip("\n")

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """A text has spaces between its tokens, and a sentence on each line."""
        documents: list[list[list[str]]] = [[]]
        for row in _rows(content):
            if row.columns[0] == DOCSTART:
                documents.append([])
                continue
            if row.starts_sentence or not documents[-1]:
                documents[-1].append([])
            documents[-1][-1].append(row.columns[0])
        if len(documents) == 1:
            return {f"sentence {number}": " ".join(tokens) for number, tokens in enumerate(documents[0], 1)}
        texts = ["\n".join(map(" ".join, sentences)) for sentences in documents if sentences]
        return {f"document {number}": text for number, text in enumerate(texts, 1)}

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        # Sentences and documents end where the input says, so a run's blank lines change nothing.
        rows = (row for row in _rows(content) if row.columns[0].upper() != DOCSTART)
        chunks: dict[str, list[Annotation]] = {name: [] for name in texts}
        line = None
        current = None
        for name, start, token, number, starts_sentence in _tokens(texts):
            row = next(rows, None)
            if row is None or not same_words(row.columns[0], token):
                fault = f"This token is not the input's next one, token {number} of {name}."
                if row is None:
                    fault = f"The file ends before token {number} of {name}."
                message = f"{fault} Keep every token of the input, in order, in the first column."
                reading.error(row.line if row else line, "misaligned-token", message)
                return chunks
            line = row.line
            prefix, label = _read_tag(row, reading)
            if prefix == "I" and current and current.label == label and not starts_sentence:
                current.end = start + len(token)
            elif prefix == "B" or (prefix == "I" and not self.options["strict"]):
                current = Annotation(label, start, start + len(token))
                chunks[name].append(current)
            else:
                current = None
        if extra := next(rows, None):
            reading.error(extra.line, "misaligned-token", "The input has ended before this line. Remove the rest.")
        return chunks


def _rows(content: str) -> Iterator[_Row]:
    previous = -1
    after_gap = True
    for number, line in nonblank_lines(content):
        after_gap = after_gap or number > previous + 1
        is_heading = previous < 0 and _HEADING.fullmatch(line[:200])
        previous = number
        if "\t" in line:
            columns = [column.strip() for column in line.split("\t") if column.strip()]
            columns[0] = columns[0].replace(" ", "\N{NO-BREAK SPACE}")
        else:
            columns = [column for column in line.split(" ") if column]
        is_comment = line.startswith("# ") and (_SETTING.match(line) or not _TAG.fullmatch(columns[-1]))
        if not (is_heading or is_comment):
            if columns[0].upper() == DOCSTART:
                columns[0] = DOCSTART
            yield _Row(number, columns, after_gap)
            after_gap = False


def _tokens(texts: Mapping[str, str]) -> Iterator[tuple[str, int, str, int, bool]]:
    """Each token's document, offset, text and number, and whether it starts a sentence."""
    for name, text in texts.items():
        for number, token in enumerate(re.finditer(r"[^ \n]+", text), 1):
            start = token.start()
            yield name, start, token[0], number, start == 0 or text[start - 1] == "\n"


def _read_tag(row: _Row, reading: Reading) -> tuple[str, str]:
    """O, B or I, and the chunk's type."""
    tag = _TAG.fullmatch(row.columns[-1]) if len(row.columns) > 1 else None
    prefix = (tag[1] or "O").upper() if tag else ""
    if tag is None:
        message = "This line does not end in a tag. After the token write O, or B- or I- and a type, as in B-PER."
        reading.error(row.line, "unreadable-line", message)
    elif prefix in "BI":
        return prefix, reading.label("chunk type", tag[2] or UNTYPED, row.line)
    elif prefix != "O":
        message = f"{prefix}- tags are not BIO. Write B- for S- and U-, and I- for E- and L-."
        reading.error(row.line, "unreadable-line", message)
    return "O", ""
