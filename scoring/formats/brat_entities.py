"""Entities in BRAT standoff, as in the concept task of the 2018 n2c2 medication challenge."""

from scoring.format import Breakdown, Sample
from scoring.formats.readers.brat import BratFormat
from scoring.formats.span_options import ATTRIBUTES, CODES, ENTITY_CRITERIA, Entity, handle_repeats, same_entity
from scoring.reading import Reading


class BratEntities(BratFormat):
    name = "brat-entities"
    title = "Entities in BRAT standoff"
    voting = "annotations"
    accepts = (*BratFormat.accepts, ATTRIBUTES, CODES)
    criteria = ENTITY_CRITERIA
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

An entity is correct if its type and offsets are both exact. If the task scores attributes or codes, give them in `A`
lines, and in `N` lines or annotator's notes, as its training data does. Give each entity once.
"""
    sample = Sample(
        gold={
            "note.txt": "Take aspirin 81 mg daily.\n",
            "note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 18\t81 mg\n",
        },
        run={"note.ann": "T1\tDrug 5 12\taspirin\nT2\tStrength 13 15\t81\n"},
        counts=(2, 2, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Entity]:
        entities = []
        for span in self.parse(content, text, reading).spans.values():
            entities.append(Entity(span.type, span.start, span.end, (), span.line, span.fragments, span.details))
        return handle_repeats(entities, same_entity, self, reading)
