"""A token and its BIO tag on each line, scored by chunks as in the CoNLL shared tasks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from scoring.format import Annotation, Breakdown, Criterion, OneFileFormat, Sample
from scoring.formats.readers.columns import DOCSTART, TAG, TokenRow, token_rows
from scoring.matching import match_equal
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import same_words

#: The label of the bare tags B and I.
UNTYPED = "chunk"

# How many lines are looked at to recognize a file.
_SAMPLED_LINES = 500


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
        if not self.options["types"]:
            return {}
        return {"chunk type": self.options["types"]}

    def has_answers(self, content: str) -> bool:
        """Whether at least half of the first lines end in a tag."""
        rows = [row.columns for row in islice(token_rows(content), _SAMPLED_LINES) if row.token != DOCSTART]
        tagged = [columns for columns in rows if len(columns) > 1 and TAG.fullmatch(columns[-1])]
        if len(tagged) >= 3:
            return 2 * len(tagged) >= len(rows)
        # A line or two of prose can end in "hepatitis B" or "vitamin B-12", so with so few tags more is asked:
        # every line has one, and some line is just a token and a tag whose type is a word.
        if len(tagged) < len(rows):
            return False
        return any(len(columns) == 2 and columns[1][2:].isalpha() for columns in tagged)

    def is_input(self, content: str) -> bool:
        """Whether most of the first lines have the same small number of columns, as prose does not."""
        widths = Counter(len(row.columns) for row in islice(token_rows(content), _SAMPLED_LINES))
        return any(width <= 4 and 2 * rows > widths.total() for width, rows in widths.items())

    def without_answers(self, content: str) -> str:
        """Return the tokens alone. Any other column, and any comment, might repeat the answers in another form."""
        lines = []
        for row in token_rows(content):
            if row.starts_sentence:
                lines.append("\n")
            lines.append(row.token + "\n")
        return "".join(lines).lstrip("\n")

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """Return each document's text, with spaces between its tokens and a sentence on each line.

        In a file without -DOCSTART- lines, each sentence is a document.
        """
        sentences: list[list[str]] = []
        documents = [sentences]
        for row in token_rows(content):
            if row.token == DOCSTART:
                sentences = []
                documents.append(sentences)
            elif row.starts_sentence or not sentences:
                sentences.append([row.token])
            else:
                sentences[-1].append(row.token)
        if len(documents) == 1:
            return {f"sentence {number}": " ".join(tokens) for number, tokens in enumerate(sentences, 1)}
        texts = ["\n".join(map(" ".join, document)) for document in documents if document]
        return {f"document {number}": text for number, text in enumerate(texts, 1)}

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        """Return each document's chunks, by walking the file's rows and the input's tokens side by side.

        Sentences and documents end where the input says, so a run's blank lines change nothing. Reading stops at the
        first row that is not the input's next token.
        """
        rows = (row for row in token_rows(content) if row.token != DOCSTART)
        chunks: dict[str, list[Annotation]] = {name: [] for name in texts}
        last_line = None
        open_chunk = None
        for name, start, token, number, starts_sentence in _input_tokens(texts):
            row = next(rows, None)
            if row is None:
                _report_misaligned(last_line, f"The file ends before token {number} of {name}.", reading)
                return chunks
            if not same_words(row.token, token):
                fault = f"This token is not the input's next one, token {number} of {name}."
                _report_misaligned(row.line, fault, reading)
                return chunks
            last_line = row.line
            prefix, label = _read_tag(row, reading)
            if prefix == "I" and open_chunk and open_chunk.label == label and not starts_sentence:
                open_chunk.end = start + len(token)
            elif prefix == "B" or (prefix == "I" and not self.options["strict"]):
                open_chunk = Annotation(label, start, start + len(token))
                chunks[name].append(open_chunk)
            else:
                open_chunk = None
        extra = next(rows, None)
        if extra:
            reading.error(extra.line, "misaligned-token", "The input has ended before this line. Remove the rest.")
        return chunks


def _input_tokens(texts: Mapping[str, str]) -> Iterator[tuple[str, int, str, int, bool]]:
    """Yield each token's document, offset, text and number in that document, and whether it starts a sentence."""
    for name, text in texts.items():
        for number, token in enumerate(re.finditer(r"[^ \n]+", text), 1):
            start = token.start()
            starts_sentence = start == 0 or text[start - 1] == "\n"
            yield name, start, token[0], number, starts_sentence


def _report_misaligned(line: int | None, fault: str, reading: Reading) -> None:
    reading.error(line, "misaligned-token", f"{fault} Keep every token of the input, in order, in the first column.")


def _read_tag(row: TokenRow, reading: Reading) -> tuple[str, str]:
    """Return a row's prefix, O, B or I, and its chunk type. A faulty tag is reported, and read as O."""
    tag = TAG.fullmatch(row.columns[-1])
    if tag is None or len(row.columns) == 1:
        message = "This line does not end in a tag. After the token write O, or B- or I- and a type, as in B-PER."
        reading.error(row.line, "unreadable-line", message)
        return "O", ""
    letter, chunk_type = tag.groups()
    if letter is None:
        return "O", ""
    prefix = letter.upper()
    if prefix not in ("B", "I"):
        message = f"{prefix}- tags are not BIO. Write B- for S- and U-, and I- for E- and L-."
        reading.error(row.line, "unreadable-line", message)
        return "O", ""
    return prefix, reading.label("chunk type", chunk_type or UNTYPED, row.line)
