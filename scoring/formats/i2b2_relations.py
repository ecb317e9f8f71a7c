"""Relation classification, the third task of the 2010 i2b2/VA challenge."""

from collections.abc import Hashable
from functools import partial

from scoring.format import Annotation, Breakdown, Criterion, Sample
from scoring.formats.readers.i2b2 import CONCEPT_FIELDS, I2b2Format, Note
from scoring.matching import match_equal, same_span
from scoring.reading import Reading

#: The kinds of concept that each relation joins, in the order of the result tables.
GROUPS = {
    "TrIP": "treatment–problem",
    "TrWP": "treatment–problem",
    "TrCP": "treatment–problem",
    "TrAP": "treatment–problem",
    "TrNAP": "treatment–problem",
    "TeRP": "test–problem",
    "TeCP": "test–problem",
    "PIP": "problem–problem",
}


def _ends(relation: Annotation) -> Hashable:
    """Return the spans of a relation's two concepts as a set: the official program takes them in either order."""
    return frozenset(map(same_span, relation.arguments))


def _label_and_ends(relation: Annotation) -> Hashable:
    return relation.label, _ends(relation)


class I2b2Relations(I2b2Format):
    name = "i2b2-relations"
    title = "Relations (i2b2/VA 2010)"
    run_kind = "rel"
    vocabulary = {"relation": tuple(GROUPS)}
    criteria = (Criterion("exact", partial(match_equal, key=_label_and_ends)),)
    breakdowns = (
        Breakdown("type", "By relation type", ("label",), order=tuple(GROUPS)),
        Breakdown("group", "By relation group", ("group",), order=tuple(GROUPS.values())),
    )
    has_confusions = True
    guide = """\
Submit one `.rel` file for each record, named like the record. Each line joins two concepts, written as in the `.con`
file, by a relation: `TrIP`, `TrWP`, `TrCP`, `TrAP` or `TrNAP` for a treatment and a problem, `TeRP` or `TeCP` for a
test and a problem, `PIP` for two problems. For the invented record `Took aspirin for chest pain .`:

```
c="aspirin" 1:1 1:1||r="TrAP"||c="chest pain" 1:3 1:4
```

A relation is correct if its label and both spans are exact, in either order. Leave out pairs with no relation.
"""
    sample = Sample(
        gold={
            "record.txt": "Took aspirin for chest pain .\nAn ECG showed ischemia .\n",
            "record.rel": 'c="aspirin" 1:1 1:1||r="TrAP"||c="chest pain" 1:3 1:4\n'
            'c="an ecg" 2:0 2:1||r="TeRP"||c="ischemia" 2:3 2:3\n',
        },
        run={
            "record.rel": 'c="chest pain" 1:3 1:4||r="TrAP"||c="aspirin" 1:1 1:1\n'
            'c="an ecg" 2:0 2:1||r="TeCP"||c="ischemia" 2:3 2:3\n'
        },
        counts=(2, 2, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Annotation]:
        note = Note(text, reading)
        relations = []
        for number, fields in self.fields(content, reading):
            first = note.concept("concept", fields[:CONCEPT_FIELDS], number)
            second = note.concept("concept", fields[-CONCEPT_FIELDS:], number)
            label = reading.label("relation", fields[CONCEPT_FIELDS], number)
            start = min(first.start, second.start)
            end = max(first.end, second.end)
            relations.append(Annotation(label, start, end, (first, second)))
        return relations

    def place(self, annotation: Annotation) -> Hashable:
        return _ends(annotation)

    def facets(self, label: str) -> dict[str, str]:
        return {"label": label, "group": GROUPS[label]}
