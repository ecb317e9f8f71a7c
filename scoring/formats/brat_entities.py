"""Entities in BRAT standoff, as in the concept task of the 2018 n2c2 medication challenge."""

from scoring.format import Annotation, Breakdown, Criterion, Sample
from scoring.formats.readers.brat import BratFile, BratFormat
from scoring.matching import match_equal, match_most_overlaps
from scoring.reading import Reading


class BratEntities(BratFormat):
    name = "brat-entities"
    title = "Entities in BRAT standoff"
    criteria = (Criterion("exact", match_equal), Criterion("lenient", match_most_overlaps))
    breakdowns = (
        Breakdown("type", "By entity type, exact", ("label",)),
        Breakdown("type-lenient", "By entity type, lenient", ("label",), criterion="lenient"),
    )
    has_confusions = True
    guide = """\
Submit one `.ann` file for each note, named like the note. Each `T` line is an entity: its type, then character
offsets from 0, the end exclusive. Tabs separate the columns. For the invented note `Take aspirin 81 mg daily.`:

```
T1\tDrug 5 12\taspirin
T2\tStrength 13 18\t81 mg
```

An entity is correct if its type and offsets are both exact.
"""
    sample = Sample(
        gold={
            "note.txt": "Take aspirin 81 mg daily.\n",
            "note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 18\t81 mg\n",
        },
        run={"note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 15\t81\n"},
        counts=(2, 2, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Annotation]:
        spans = BratFile(content, text, reading).spans.values()
        return [Annotation(span.type, span.start, span.end) for span in spans]
