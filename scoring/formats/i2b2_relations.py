"""Relation classification, the third task of the 2010 i2b2/VA challenge."""

from collections.abc import Hashable
from functools import partial

from scoring.format import Annotation, Breakdown, Criterion, Sample
from scoring.formats.readers.i2b2 import I2b2Format, Note
from scoring.matching import match_equal, same_span
from scoring.reading import Reading

GROUPS = {
    **dict.fromkeys(("TrIP", "TrWP", "TrCP", "TrAP", "TrNAP"), "treatment–problem"),
    **dict.fromkeys(("TeRP", "TeCP"), "test–problem"),
    "PIP": "problem–problem",
}


def _ends(relation: Annotation) -> Hashable:
    # The official program takes the two concepts in either order.
    return frozenset(map(same_span, relation.arguments))


class I2b2Relations(I2b2Format):
    name = "i2b2-relations"
    title = "Relations (i2b2/VA 2010)"
    run_kind = "rel"
    vocabulary = {"relation": tuple(GROUPS)}
    criteria = (Criterion("exact", partial(match_equal, key=lambda relation: (relation.label, _ends(relation)))),)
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
            one, other = note.concept("concept", fields, number), note.concept("concept", fields[6:], number)
            label = reading.label("relation", fields[5], number)
            relations.append(Annotation(label, min(one.start, other.start), max(one.end, other.end), (one, other)))
        return relations

    def place(self, annotation: Annotation) -> Hashable:
        return _ends(annotation)

    def facets(self, label: str) -> dict[str, str]:
        return {"label": label, "group": GROUPS[label]}
