"""Assertion classification, the second task of the 2010 i2b2/VA challenge."""

from scoring.format import Annotation, Breakdown, Criterion, Sample
from scoring.formats.readers.i2b2 import CONCEPT_FIELDS, CONCEPT_TYPES, I2b2Format, Note
from scoring.matching import match_equal
from scoring.reading import Reading

ASSERTIONS = ("present", "absent", "possible", "conditional", "hypothetical", "associated_with_someone_else")


class I2b2Assertions(I2b2Format):
    name = "i2b2-assertions"
    title = "Assertions (i2b2/VA 2010)"
    run_kind = "ast"
    vocabulary = {"concept type": CONCEPT_TYPES, "assertion": ASSERTIONS}
    criteria = (Criterion("exact", match_equal),)
    breakdowns = (Breakdown("assertion", "By assertion", ("label",), order=ASSERTIONS),)
    has_confusions = True
    guide = """\
Submit one `.ast` file for each record, named like the record. Each line is a problem, as in its `.con` file, and its
assertion: `present`, `absent`, `possible`, `conditional`, `hypothetical` or `associated_with_someone_else`. For the
invented record `No fever , but possible pneumonia .`:

```
c="fever" 1:1 1:1||t="problem"||a="absent"
c="pneumonia" 1:5 1:5||t="problem"||a="possible"
```

An assertion is correct if its span and value are both exact.
"""
    sample = Sample(
        gold={
            "record.txt": "No fever , but possible pneumonia .\n",
            "record.ast": 'c="fever" 1:1 1:1||t="problem"||a="absent"\n'
            'c="pneumonia" 1:5 1:5||t="problem"||a="possible"\n',
        },
        run={
            "record.ast": 'c="fever" 1:1 1:1||t="problem"||a="absent"\n'
            'c="pneumonia" 1:5 1:5||t="problem"||a="present"\n'
        },
        counts=(2, 2, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Annotation]:
        note = Note(text, reading)
        assertions = []
        for number, fields in self.fields(content, reading):
            concept_type, assertion = fields[CONCEPT_FIELDS:]
            # The type is checked, but not scored.
            reading.label("concept type", concept_type, number)
            label = reading.label("assertion", assertion, number)
            assertions.append(note.concept(label, fields, number))
        return assertions
