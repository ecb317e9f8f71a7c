"""The statistics of BLEU and chrF as sacrebleu counts them, and ROUGE as rouge-score gives it, for each document."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.formats.overlap.ngrams import Integers, Tokens, longest_common_subsequence, shared_ngrams
from scoring.formats.overlap.tokenizers import Tokenizer
from scoring.measures.generation import BLEU_ORDER, BLEU_STATISTICS, CHRF_ORDER, CHRF_STATISTICS, chrf

Columns = dict[str, NDArray[Any]]

# A batch of about this many characters fits the processor's cache.
_BATCH_CHARACTERS = 40_000


def text_statistics(
    documents: Sequence[Sequence[str]], for_bleu: Tokenizer, for_rouge: Tokenizer | None
) -> dict[str, list[float]]:
    """Return each statistic's value for each document, which is given as its answer followed by its references."""
    statistics: dict[str, list[float]] = {}
    for batch in _batches(documents):
        columns = batch.bleu(for_bleu) | batch.chrf()
        if for_rouge:
            columns |= batch.rouge(for_rouge)
        for name, column in columns.items():
            statistics.setdefault(name, []).extend(column.tolist())
    return statistics


def _batches(documents: Sequence[Sequence[str]]) -> Iterator["_Batch"]:
    start = 0
    characters = 0
    for end, texts in enumerate(documents, 1):
        characters += sum(map(len, texts))
        if characters >= _BATCH_CHARACTERS or end == len(documents):
            yield _Batch(documents[start:end])
            start = end
            characters = 0


class _Batch:
    """Some documents. Those with fewer references than others are filled up with empty ones, which never count."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._size = len(documents)
        self._width = max(map(len, documents))
        self._texts: list[str] = []
        for texts in documents:
            self._texts += texts
            self._texts += [""] * (self._width - len(texts))
        has_text = np.array(list(map(bool, self._texts))).reshape(self._size, self._width)
        self._is_reference = has_text[:, 1:]

    def bleu(self, tokenize: Tokenizer) -> Columns:
        tokens = Tokens.of_words(list(map(tokenize, self._texts)), self._size)
        words = tokens.lengths[:, :1]
        reference_words = tokens.lengths[:, 1:]
        # The reference of the closest length counts, and of two such the shorter.
        distance = 2 * abs(reference_words - words) + (reference_words > words)
        closest = self._of_best_reference(reference_words, merit=-distance)
        shared = [of_order.with_any for of_order in shared_ngrams(tokens, BLEU_ORDER)]
        return dict(zip(BLEU_STATISTICS, [words[:, 0], closest, *shared], strict=True))

    def chrf(self) -> Columns:
        tokens = Tokens.of_characters(["".join(text.split()) for text in self._texts], self._size)
        totals = np.stack([tokens.totals(order) for order in range(1, CHRF_ORDER + 1)])
        in_reference = totals[:, :, 1:]
        # An answer's n-grams do not count against a reference that is too short to have any.
        in_answer = np.where(in_reference > 0, totals[:, :, :1], 0)
        shared = np.stack([of_order.with_each for of_order in shared_ngrams(tokens, CHRF_ORDER)])
        statistics = np.concatenate([in_answer, in_reference, shared])
        best = self._of_best_reference(statistics, merit=chrf(statistics.astype(float)))
        return dict(zip(CHRF_STATISTICS, best, strict=True))

    def rouge(self, tokenize: Tokenizer) -> Columns:
        texts = list(map(tokenize, self._texts))
        tokens = Tokens.of_words(texts, self._size)
        unigrams, bigrams = shared_ngrams(tokens, 2)
        subsequences = []
        for start in range(0, len(texts), self._width):
            answer, *references = texts[start : start + self._width]
            subsequences.append([longest_common_subsequence(answer, reference) for reference in references])
        return {
            "rouge1": _best_f1(unigrams.with_each, tokens.totals(1)),
            "rouge2": _best_f1(bigrams.with_each, tokens.totals(2)),
            "rougeL": _best_f1(np.array(subsequences), tokens.totals(1)),
        }

    def _of_best_reference(self, values: Integers, merit: NDArray[Any]) -> Integers:
        """Return the values of each document's first best reference. The last two axes are documents and references."""
        best = np.where(self._is_reference, merit, -np.inf).argmax(axis=1)
        return values[..., np.arange(self._size), best]


def _best_f1(shared: Integers, totals: Integers) -> NDArray[np.float64]:
    """Return each answer's F1 against the reference that suits it best."""
    in_both = totals[:, :1] + totals[:, 1:]
    return (2 * shared / np.maximum(in_both, 1)).max(axis=1)
