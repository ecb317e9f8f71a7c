"""Concept extraction, the first task of the 2010 i2b2/VA challenge."""

from functools import partial

from scoring.format import Breakdown, Criterion, Sample
from scoring.formats.readers.i2b2 import CONCEPT_FIELDS, CONCEPT_TYPES, I2b2Format, Note
from scoring.formats.span_options import IGNORE_REPEATS, Entity, handle_repeats, same_entity
from scoring.matching import match_equal, match_most_overlaps, same_span
from scoring.reading import Reading


class I2b2Concepts(I2b2Format):
    name = "i2b2-concepts"
    title = "Concepts (i2b2/VA 2010)"
    run_kind = "con"
    # Assertions and relations quote the concepts that they are about.
    answer_kinds = frozenset({"con", "ast", "rel"})
    accepts = (IGNORE_REPEATS,)
    vocabulary = {"concept type": CONCEPT_TYPES}
    criteria = (
        Criterion("exact", match_equal),
        Criterion("inexact", match_most_overlaps),
        Criterion("exact-untyped", partial(match_equal, key=same_span), by_label=False),
        Criterion("inexact-untyped", partial(match_most_overlaps, key=lambda concept: None), by_label=False),
    )
    breakdowns = (
        Breakdown("type", "By concept type, exact", ("label",), order=CONCEPT_TYPES),
        Breakdown("type-inexact", "By concept type, inexact", ("label",), criterion="inexact", order=CONCEPT_TYPES),
    )
    has_confusions = True
    guide = """\
Submit one `.con` file for each record, named like the record. Each line is a concept: its text, its first and last
token as `line:token`, and its type, which is `problem`, `treatment` or `test`. Lines count from 1, and tokens, split
at whitespace, from 0. For the invented record `Took aspirin for chest pain .`:

```
c="aspirin" 1:1 1:1||t="treatment"
c="chest pain" 1:3 1:4||t="problem"
```

A concept is correct if its span and type are both exact.
"""
    sample = Sample(
        gold={
            "record.txt": "Took aspirin for chest pain .\n",
            "record.con": 'c="aspirin" 1:1 1:1||t="treatment"\nc="chest pain" 1:3 1:4||t="problem"\n',
        },
        run={"record.con": 'c="aspirin" 1:1 1:1||t="treatment"\nc="pain" 1:4 1:4||t="problem"\n'},
        counts=(2, 2, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Entity]:
        note = Note(text, reading)
        concepts = []
        for number, fields in self.fields(content, reading):
            concept_type = fields[CONCEPT_FIELDS]
            label = reading.label("concept type", concept_type, number)
            concept = note.concept(label, fields, number)
            concepts.append(Entity(label, concept.start, concept.end, line=number))
        return handle_repeats(concepts, same_entity, self, reading)
