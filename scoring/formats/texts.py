"""Translation, summaries and other generation: a text for each document, scored against one or more references."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from scoring.format import Annotation, Noun, Sample
from scoring.formats.overlap.tokenizers import (
    BLEU_TOKENIZERS,
    ROUGE_TOKENIZERS,
    bleu_tokenizer,
    is_unspaced,
    rouge_tokenizer,
    share_outside_ascii,
)
from scoring.formats.readers.table import COLUMN, Answer, TableFormat
from scoring.measures import Mean, Measure
from scoring.measures.generation import BLEU_STATISTICS, CHRF_STATISTICS, Bleu, Chrf
from scoring.options import Option
from scoring.problems import unsuitable_gold
from scoring.reading import Reading
from scoring.wording import clip, listing, pluralize

_BLEU = Bleu("bleu", "BLEU", scale=(0, 100), statistics=BLEU_STATISTICS)
_CHRF = Chrf("chrf", "chrF", scale=(0, 100), statistics=CHRF_STATISTICS)
_ROUGE = (Mean("rouge1", "ROUGE-1"), Mean("rouge2", "ROUGE-2"), Mean("rougeL", "ROUGE-L"))
_EXACT_MATCH = Mean("exact-match", "exact match")

# A reference is in another script if more than this share of its letters are outside a to z.
_MOST_LOST_LETTERS = 0.5
# If more than this share of the references are, ROUGE needs another tokenizer.
_MOST_LOST_REFERENCES = 0.1
_ROUGE_CURE = "Set the option rouge-tokenizer to unicode."


class GeneratedTexts(TableFormat):
    name = "texts"
    title = "A text for each document, in a table or in parallel lines"
    answer_noun = "answer"
    answer_headings = ("reference", "answer", "summary", "translation", "target", "output")
    document_noun = Noun("segment", "segments")
    accepts = (
        Option("tokenizer", "how BLEU finds words, as in sacrebleu", "13a", BLEU_TOKENIZERS),
        Option("rouge-tokenizer", "how ROUGE finds words; ascii keeps only a-z and 0-9", "ascii", ROUGE_TOKENIZERS),
        COLUMN,
    )
    criteria = ()
    statistics_reveal_gold = False
    guide = """\
If the test set is a table, submit one table, as CSV, with tabs or as JSON Lines; it need not be zipped. Give it the
test set's column of ids, a column `answer`, and one row for each document, in any order. An invented example:

```
id,answer
001,Dry cough for three days.
002,"No fever, no chills."
```

If the test set has a document on each line, submit a text file with as many lines, in the same order, and no header.

Write plain text, not split into tokens. A missing answer is scored as an empty one.
"""
    sample = Sample(
        gold={
            "test.csv": "id,text,reference\n001,I have coughed since Monday.,Dry cough for three days.\n"
            "002,I never felt hot.,The patient denies any fever.\n"
        },
        run={"test.csv": "id,answer\n001,Dry cough for three days.\n002,The patient has no fever.\n"},
        scores={"bleu": 61.80, "rouge1": 0.8, "exact-match": 0.5},
    )

    # Whether ROUGE's tokenizer suits the gold's script, which it may until the gold is read.
    _has_rouge = True

    @property
    def measures(self) -> list[Measure]:
        if self._has_rouge:
            return [_BLEU, _CHRF, *_ROUGE, _EXACT_MATCH]
        return [_BLEU, _CHRF, _EXACT_MATCH]

    @property
    def allows_empty(self) -> bool:
        return True

    def use_gold(self, documents: Iterable[Sequence[Annotation]]) -> None:
        """Note whether ROUGE applies, and refuse a gold on which the measure that ranks would be blind."""
        references = []
        for answers in documents:
            if not answers:
                raise unsuitable_gold("A scored document has no reference. Give it one, or remove it.")
            references += [answer.label for answer in answers]
        lost = sum(map(self._is_lost_to_rouge, references))
        has_rouge = lost <= _MOST_LOST_REFERENCES * len(references)
        if not has_rouge and any(measure.name in self.ranking_weights for measure in _ROUGE):
            raise unsuitable_gold(f"ROUGE would drop most letters of {pluralize(lost, 'reference')}. {_ROUGE_CURE}")
        self._has_rouge = has_rouge

    def _is_lost_to_rouge(self, reference: str) -> bool:
        return self.options["rouge-tokenizer"] == "ascii" and share_outside_ascii(reference) > _MOST_LOST_LETTERS

    def read_answers(self, answers: Iterable[Answer], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        if reading.is_run:
            return self._read_run(answers, reading)
        return self._read_references(answers, reading)

    def _read_run(self, answers: Iterable[Answer], reading: Reading) -> dict[str, list[Annotation]]:
        """Return each document's answer. Its first row counts, and any further one is reported."""
        texts: dict[str, list[Annotation]] = {}
        first_lines: dict[str, int] = {}
        for line, document, cell, _others in answers:
            text, *further_texts = _texts_in(cell) or [""]
            if further_texts:
                reading.error(line, "several-answers", "This answer is a list. Give one text for each document.")
            if document in texts:
                self.report_repeat(reading, line, first_lines[document], document, text == texts[document][0].label)
                continue
            texts[document] = [Annotation(text)]
            first_lines[document] = line
        empty = [document for document, (answer,) in texts.items() if not answer.label]
        if empty:
            message = f"The answer is empty for {self.document_noun.counted(len(empty))}: {listing(empty)}."
            reading.warning(first_lines[empty[0]], "empty-answer", f"{message} Fill in any that should not be.")
        decomposed = [document for document, (answer,) in texts.items() if _has_separate_accents(answer.label)]
        if decomposed:
            message = f"Accents are separate characters in {self.document_noun.counted(len(decomposed))}."
            cure = "They do not match accented letters. Unless the references have them too, save the run as NFC."
            reading.warning(first_lines[decomposed[0]], "separate-accents", f"{message} {cure}")
        return texts

    def _read_references(self, answers: Iterable[Answer], reading: Reading) -> dict[str, list[Annotation]]:
        """Return each document's references: one from each of its rows, or from each member of a JSON list."""
        references: dict[str, list[Annotation]] = {}
        empty_lines: dict[str, int] = {}
        for line, document, cell, _others in answers:
            texts = _texts_in(cell)
            if not texts:
                empty_lines.setdefault(document, line)
            for text in texts:
                references.setdefault(document, []).append(Annotation(text))
                self._check_script(text, line, reading)
        for document, line in empty_lines.items():
            if document not in references:
                message = f"{clip(document)} has no reference, so it cannot be scored. Give it one if it should be."
                reading.warning(line, "missing-gold", message)
        return references

    def _check_script(self, reference: str, line: int, reading: Reading) -> None:
        """Tell the organizer of a reference whose words the chosen tokenizers cannot find."""
        if self._is_lost_to_rouge(reference):
            message = "ROUGE drops letters outside a to z, and is left out if many references are like this one."
            reading.tell_organizer(line, "other-script", f"{message} {_ROUGE_CURE}")
        if self.options["tokenizer"] not in ("zh", "char") and is_unspaced(reference):
            message = "This script has no spaces for BLEU to find words by. Set the option tokenizer to zh or char."
            reading.tell_organizer(line, "other-script", message)

    def statistics(self, gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> dict[str, float]:
        answer = _plain(_answer(predicted))
        return {_EXACT_MATCH.name: int(any(answer == _plain(reference.label) for reference in gold))}

    def bulk_statistics(
        self, gold: Sequence[Sequence[Annotation]], predicted: Sequence[Sequence[Annotation]]
    ) -> dict[str, list[float]]:
        from scoring.formats.overlap.statistics import text_statistics

        documents = []
        for references, answers in zip(gold, predicted, strict=True):
            documents.append([_answer(answers), *(reference.label for reference in references)])
        for_rouge = rouge_tokenizer(self.options["rouge-tokenizer"]) if self._has_rouge else None
        return text_statistics(documents, bleu_tokenizer(self.options["tokenizer"]), for_rouge)


def _texts_in(cell: str) -> list[str]:
    """Return the texts of a cell, leaving out empty ones. Only a JSON list has several."""
    members = getattr(cell, "value", None)
    if not isinstance(members, list) or not all(isinstance(member, str) for member in members):
        members = [str(cell)]
    return [text.strip() for text in members if text.strip()]


def _has_separate_accents(text: str) -> bool:
    return len(unicodedata.normalize("NFC", text)) < len(text)


def _answer(predicted: Sequence[Annotation]) -> str:
    return predicted[0].label if predicted else ""


def _plain(text: str) -> str:
    """Return the text with single spaces, and with accents encoded one way."""
    return " ".join(unicodedata.normalize("NFC", text).split())
