"""Counts the n-grams that answers share with their references, for many documents at once.

sacrebleu and rouge-score count in Python, a document at a time, which takes several times as long.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class Tokens(NamedTuple):
    """The tokens of some documents' texts, as numbers, end to end.

    Each document has the same number of texts: its answer, then its references, of which some may be empty.
    `lengths` has a row for each document and a column for each text.
    """

    numbers: Integers
    lengths: Integers

    @classmethod
    def of_words(cls, texts: Sequence[Sequence[str]], documents: int) -> "Tokens":
        words = list(chain.from_iterable(texts))
        number_of = {word: number for number, word in enumerate(set(words))}
        numbers = np.fromiter(map(number_of.__getitem__, words), np.int64, len(words))
        return cls(numbers, _lengths(texts, documents))

    @classmethod
    def of_characters(cls, texts: Sequence[str], documents: int) -> "Tokens":
        code_points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        return cls(code_points.astype(np.int64), _lengths(texts, documents))

    def totals(self, order: int) -> Integers:
        """Return how many n-grams of this order each text has, shaped like `lengths`."""
        return np.maximum(self.lengths - order + 1, 0)


def _lengths(texts: Sequence[Sequence[str]], documents: int) -> Integers:
    return np.array(list(map(len, texts)), np.int64).reshape(documents, -1)


class Shared(NamedTuple):
    """How many n-grams of one order each answer shares. One counts no more often than a reference has it."""

    #: A row for each document, and a column for each reference.
    with_each: Integers
    #: For each document, taking for each n-gram the reference that has it most often.
    with_any: Integers


def shared_ngrams(tokens: Tokens, highest_order: int) -> Iterator[Shared]:
    """Yield what is shared of each order, from 1."""
    documents, texts_of_each = tokens.lengths.shape
    lengths = tokens.lengths.ravel()
    token_count = int(tokens.numbers.max(initial=0)) + 1
    # For each n-gram that may still be shared: where it starts, which text it is in, and a number that equal
    # n-grams of one document have in common. Before any token is read, that is the document's number.
    starts = np.arange(len(tokens.numbers))
    texts = np.repeat(np.arange(len(lengths)), lengths)
    ngrams = texts // texts_of_each
    document_of_ngram = np.arange(documents)
    ends = np.cumsum(lengths)
    sides = np.arange(len(lengths)) % texts_of_each

    for order in range(1, highest_order + 1):
        extended = ngrams * token_count + tokens.numbers[starts + order - 1]
        distinct, ngrams = np.unique(extended, return_inverse=True)
        document_of_ngram = document_of_ngram[distinct // token_count]
        counts = np.bincount(sides[texts] * len(distinct) + ngrams, minlength=texts_of_each * len(distinct))
        counts = counts.reshape(texts_of_each, len(distinct))
        with_each = np.minimum(counts[0], counts[1:])
        with_any = with_each.max(axis=0)
        sums = [np.bincount(document_of_ngram, row, documents).astype(np.int64) for row in (*with_each, with_any)]
        yield Shared(np.stack(sums[:-1], axis=1), sums[-1])

        # A longer n-gram is shared only if its beginning is.
        goes_on = np.flatnonzero((with_any[ngrams] > 0) & (starts + order < ends[texts]))
        starts = starts[goes_on]
        texts = texts[goes_on]
        ngrams = ngrams[goes_on]


def longest_common_subsequence(answer: Sequence[str], reference: Sequence[str]) -> int:
    """Return its length. A row of the usual table is kept as the bits of one number, each 0 a step up."""
    places: dict[str, int] = {}
    for place, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << place
    all_places = (1 << len(reference)) - 1
    row = all_places
    for word in answer:
        if word in places:
            matches = row & places[word]
            row = ((row + matches) | (row - matches)) & all_places
    return len(reference) - row.bit_count()
