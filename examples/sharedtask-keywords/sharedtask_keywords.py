"""Keyword extraction: each document has a .key file, with a keyword on each line."""

import re

from scoring import Annotation, Criterion, Reading, Sample, StandoffFormat
from scoring.matching import match_equal


class Keywords(StandoffFormat):
    name = "keywords"
    title = "Keywords"
    run_kind = "key"
    guide = "Submit one `.key` file for each document, with one keyword on each line, spelled as in the text."
    criteria = (Criterion("exact", match_equal),)
    sample = Sample(
        gold={"a.txt": "Bees visit clover in June.", "a.key": "bees\nclover\n"},
        run={"a.key": "clover\nJune\nvisit\n"},
        counts=(2, 3, 1),
    )

    def read(self, content: str, text: str, reading: Reading) -> list[Annotation]:
        keywords = []
        for number, line in reading.lines(content):
            if found := re.search(re.escape(line), text, re.IGNORECASE):
                keywords.append(Annotation("keyword", found.start(), found.end()))
            else:
                reading.error(number, "not-in-text", "This keyword is not in the document. Spell it as the text does.")
        return keywords
