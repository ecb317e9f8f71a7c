"""Counts the n-grams that answers share with their references, for many documents at once.

sacrebleu and rouge-score count in Python, a document at a time, which takes several times as long.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, count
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
        # A word's number is the place where it first stands.
        first_places: dict[str, int] = {}
        numbers = np.fromiter(map(first_places.setdefault, words, count()), np.int64, len(words))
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
    # A gap follows each text, which is no token, so that no n-gram runs on into the next.
    gap = token_count
    numbers = np.insert(tokens.numbers, np.cumsum(lengths), gap)
    texts = np.arange(len(lengths))
    document_at = np.repeat(texts // texts_of_each, lengths + 1)
    side_at = np.repeat(texts % texts_of_each, lengths + 1)
    # For each n-gram that may be shared: the place of its last token, and a number for its beginning, which is the
    # same for equal beginnings in one document. That of a single token is its document's number.
    places = np.flatnonzero(numbers != gap)
    beginnings = document_at[places]

    for _order in range(highest_order):
        places, ngrams, firsts = _number_in_order(beginnings * token_count + numbers[places], places)
        counts = np.bincount(side_at[places] * len(firsts) + ngrams, minlength=texts_of_each * len(firsts))
        counts = counts.reshape(texts_of_each, len(firsts))
        with_each = np.minimum(counts[0], counts[1:])
        with_any = with_each.max(axis=0)
        bounds = np.searchsorted(document_at[places[firsts]], np.arange(documents + 1))
        yield Shared(_sums_between(with_each, bounds).T, _sums_between(with_any, bounds))

        # A longer n-gram is shared only if its beginning is.
        places += 1
        goes_on = np.flatnonzero((with_any[ngrams] > 0) & (numbers[places] != gap))
        places = places[goes_on]
        beginnings = ngrams[goes_on]


def _number_in_order(keys: Integers, places: Integers) -> tuple[Integers, Integers, Integers]:
    """Sort places by their keys. Return them, a number from 0 for each one's key, and where each number starts."""
    place_bits = int(places.max(initial=0)).bit_length()
    if int(keys.max(initial=0)).bit_length() + place_bits < 63:
        # Sorting plain numbers is several times as fast as finding their order.
        both = np.sort(keys << place_bits | places)
        keys = both >> place_bits
        places = both & ((1 << place_bits) - 1)
    else:
        order = np.argsort(keys)
        keys = keys[order]
        places = places[order]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    return places, np.cumsum(is_first) - 1, np.flatnonzero(is_first)


def _sums_between(values: Integers, bounds: Integers) -> Integers:
    """Return the sums along the last axis from each bound to the next."""
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1), np.int64)
    np.cumsum(values, axis=-1, out=running[..., 1:])
    return np.diff(running[..., bounds])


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
