"""A token and its tag on each line, scored by chunks as in the CoNLL shared tasks."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import islice

from scoring.format import Annotation, Breakdown, Criterion, Noun, OneFileFormat, Sample
from scoring.formats.readers.chunks import find_chunks, read_tag
from scoring.formats.readers.columns import (
    DOCSTART,
    SAMPLED_LINES,
    SPACE,
    TAG,
    TokenRow,
    sample_rows,
    tag_columns,
    token_rows,
)
from scoring.formats.readers.token_alignment import InputToken, check_tags_alone, check_tokens, input_tokens
from scoring.matching import match_equal, same_span
from scoring.options import Option
from scoring.problems import UsageError
from scoring.reading import Reading

_LAST = -1


class _ColumnOption(Option):
    """The number of a column after the first, given as a number or as text."""

    def parse(self, value: object) -> str:
        word = str(value).strip()
        if word and not (word.isdecimal() and len(word) < 4 and int(word) > 1):
            raise UsageError(f"The option {self.name} must be 2 or more, as the token is column 1, not {value!r}.")
        return word


class Conll(OneFileFormat):
    name = "conll"
    title = "Chunks in CoNLL columns"
    voting = "annotations"
    run_kind = "conll"
    document_noun = Noun("sentence", "sentences")
    extensions = ("conll", "txt", "tsv", "bio", "iob", "iob2", "train", "dev", "test", "testa", "testb")
    input_description = "a .conll or .txt file with a token on each line, and in the gold its BIO tag last"
    accepts = (
        Option("strict", "only chunks that are well formed in their tagging scheme count", False),
        Option("types", "the chunk types that exist (default: any)", (), changes_scores=False),
        _ColumnOption("tag-column", "the number of the tags' column, from 1 (default: the last with tags)"),
    )
    criteria = (
        Criterion("exact", match_equal),
        Criterion("untyped", partial(match_equal, key=same_span), by_label=False),
    )
    breakdowns = (Breakdown("type", "By chunk type", ("label",)),)
    has_confusions = True
    guide = """\
Submit the test file with your tag added as the last column of each line; it need not be zipped. `B-X` begins a chunk
of type `X`, `I-X` continues it, and `O` is outside any chunk. BIOES and BILOU tags work too. Keep every token, in
order, or give the tags alone, one on each line. An invented example:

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
        """Whether at least half of the first lines have a tag, at their end or in one column."""
        rows = sample_rows(content)
        tagged = [row.columns for row in rows if _ends_in_tag(row)]
        if len(tagged) >= 3 and 2 * len(tagged) >= len(rows):
            return True
        if len(rows) >= 3 and tag_columns(rows):
            return True
        # A line or two of prose can end in "hepatitis B" or "vitamin B-12", so with so few tags more is asked:
        # all lines but a short one have a tag, and some line has a tag whose type is a word.
        untagged = [row.columns for row in rows if not _ends_in_tag(row)]
        if len(untagged) > 1 or any(len(columns) > 2 for columns in untagged):
            return False
        return any(len(columns) == 2 and columns[1][2:].isalpha() for columns in tagged)

    def is_input(self, content: str) -> bool:
        """Whether most of the first lines have the same small number of columns, as prose does not."""
        widths = Counter(len(row.columns) for row in islice(token_rows(content), SAMPLED_LINES))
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

        Unless -DOCSTART- lines divide the file, each sentence is a document. Some tools write one such line at the top
        of any file, and a single document would leave significance tests nothing to resample.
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
        documents = [document for document in documents if document]
        if len(documents) == 1:
            return {f"sentence {number}": " ".join(tokens) for number, tokens in enumerate(documents[0], 1)}
        texts = ["\n".join(map(" ".join, document)) for document in documents]
        return {f"document {number}": text for number, text in enumerate(texts, 1)}

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Annotation]]:
        """Return each document's chunks, if the file's rows line up with the input's tokens.

        Sentences and documents end where the input says, so a run's blank lines change no score.
        """
        annotations: dict[str, list[Annotation]] = {name: [] for name in texts}
        tokens = input_tokens(texts)
        all_rows = (row for row in token_rows(content) if row.token != DOCSTART)
        # One row too many is enough to refuse a file, after a heading.
        rows = list(islice(all_rows, len(tokens) + 2))
        if _has_tags_alone(rows[:SAMPLED_LINES]):
            if len(rows) > len(tokens) and not TAG.fullmatch(rows[0].token):
                del rows[0]
            column = _LAST
            lines_up = check_tags_alone(rows, tokens, reading)
        else:
            column = self._tag_column(rows[:SAMPLED_LINES], reading)
            rows = [_with_both_columns(row, tokens, place) for place, row in enumerate(rows)]
            lines_up = check_tokens(rows, tokens, reading)
        if not lines_up:
            return annotations
        tags = [read_tag(row, column, reading) for row in rows]
        for chunk in find_chunks(tags, tokens, self.options["strict"]):
            first = tokens[chunk.first]
            last = tokens[chunk.last]
            annotations[first.document].append(Annotation(chunk.label, first.start, last.start + len(last.text)))
        return annotations

    def _tag_column(self, rows: list[TokenRow], reading: Reading) -> int:
        """Return the index of the tags' column. A run need not have the gold's other columns."""
        with_tags = tag_columns(rows)
        if self.options["tag-column"]:
            chosen = int(self.options["tag-column"]) - 1
            if chosen in with_tags or not reading.is_run:
                return chosen
        column = _LAST
        if with_tags and 2 * sum(map(_ends_in_tag, rows)) < len(rows):
            column = with_tags[-1]
        if len(with_tags) > 1:
            message = (
                f"Several columns hold tags, and only column {with_tags[-1] + 1} is scored. "
                "To choose, set the option tag-column."
            )
            reading.tell_organizer(None, "unscored-column", message)
        return column


def _ends_in_tag(row: TokenRow) -> bool:
    return len(row.columns) > 1 and bool(TAG.fullmatch(row.columns[-1]))


def _has_tags_alone(rows: list[TokenRow]) -> bool:
    """Whether most of these rows are a tag and nothing else."""
    alone = [row for row in rows if len(row.columns) == 1 and TAG.fullmatch(row.token)]
    return 2 * len(alone) > len(rows)


def _with_both_columns(row: TokenRow, tokens: list[InputToken], place: int) -> TokenRow:
    """Return a row of one column with the other left empty: it is a tag whose token was lost, or else a token."""
    if len(row.columns) > 1:
        return row
    is_expected = place < len(tokens) and row.token.lower() == tokens[place].text.lower()
    if TAG.fullmatch(row.token) and not is_expected:
        return row._replace(token=SPACE, columns=[SPACE, row.token])
    return row._replace(columns=[row.token, ""])
