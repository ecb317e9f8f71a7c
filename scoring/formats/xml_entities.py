"""Entities in the XML of the 2014 i2b2 de-identification task, which MEDDOCAN uses too."""

import re
from collections.abc import Mapping
from functools import partial

from scoring.format import Noun, OneFileFormat, Sample
from scoring.formats.brat_entities import BratEntities
from scoring.formats.readers.drift import explain_drift
from scoring.formats.readers.xml_notes import XmlFault, XmlNote, XmlTag, parse_note, write_note
from scoring.formats.span_options import (
    ATTRIBUTES,
    CODES,
    ENTITY_CRITERIA,
    IGNORE_REPEATS,
    Entity,
    handle_repeats,
    same_entity,
)
from scoring.options import Option
from scoring.reading import Reading
from scoring.text import BOM, fold_label, same_words
from scoring.wording import clip

_TEXT = re.compile(r"<TEXT[\s>/]", re.IGNORECASE)
_TAGS = re.compile(r"<TAGS[\s>/]", re.IGNORECASE)
_OFFSET = re.compile(r"\s*\d{1,10}\s*", re.ASCII)
# The attributes that every tag has, and those that hold its code, the more telling first.
_USUAL = ("id", "start", "end", "text", "type")
_CODE_ATTRIBUTES = ("code", "comment")

_EXAMPLE = """\
<deIdi2b2>
<TEXT><![CDATA[Ada Quill came on 3 May.]]></TEXT>
<TAGS>
<NAME id="P0" start="0" end="9" text="Ada Quill" TYPE="PATIENT" />
<DATE id="P1" start="18" end="23" text="3 May" TYPE="DATE" />
</TAGS>
</deIdi2b2>
"""


class XmlEntities(OneFileFormat):
    name = "xml-entities"
    title = "Entities in i2b2 2014 XML"
    voting = "annotations"
    run_kind = "xml"
    extensions = ("xml",)
    one_document_per_file = True
    document_noun = Noun("note", "notes")
    input_description = ".xml files with the note in TEXT, and in the gold its entities in TAGS"
    accepts = (
        Option("types", "the entity types that exist (default: any)", (), changes_scores=False),
        IGNORE_REPEATS,
        ATTRIBUTES,
        CODES,
    )
    criteria = ENTITY_CRITERIA
    breakdowns = BratEntities.breakdowns
    has_confusions = True
    guide = f"""\
Submit one `.xml` file for each note, named like the note: the file that you were given, with `TAGS` added. Each
element in `TAGS` is an entity. `start` and `end` count the characters of `TEXT` from 0, the end exclusive. An invented
example:

```
{_EXAMPLE}```

An entity is correct if its `TYPE` and offsets are both exact. Give each entity once.
"""
    sample = Sample(
        gold={"note.xml": _EXAMPLE},
        run={"note.xml": _EXAMPLE.replace('end="9" text="Ada Quill"', 'end="3" text="Ada"')},
        counts=(2, 2, 1),
    )

    @property
    def vocabulary(self) -> dict[str, tuple[str, ...]]:
        if not self.options["types"]:
            return {}
        return {"type": self.options["types"]}

    def has_answers(self, content: str) -> bool:
        """Whether it has TAGS. It is not parsed, so that a damaged gold file is reported, and never passed over."""
        return bool(_TAGS.search(content))

    def is_input(self, content: str) -> bool:
        return bool(_TEXT.search(content)) and not self.has_answers(content)

    def without_answers(self, content: str) -> str:
        """Return a new file with the TEXT alone. Any other element, attribute or comment might hold answers."""
        try:
            note = parse_note(content)
        except XmlFault:
            return write_note("unreadable", "")
        return write_note(note.root, note.text or "")

    def read_texts(self, content: str, reading: Reading) -> dict[str, str]:
        """Return the file's one text. It has no name, since a note is named after its file."""
        note = _parse(content, reading)
        if note is None:
            return {"": ""}
        if note.text is None:
            reading.error(None, "missing-text", "This file has no TEXT. Put the note in one, beside TAGS.")
        return {"": note.text or ""}

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> dict[str, list[Entity]]:
        note = _parse(content, reading)
        if note is None:
            return {name: [] for name in texts}
        return {name: self._read_entities(note, text, reading) for name, text in texts.items()}

    def _read_entities(self, note: XmlNote, text: str, reading: Reading) -> list[Entity]:
        if note.tags is None:
            message = "This file has no TAGS, so it marks nothing. Put the entities in TAGS, beside TEXT."
            reading.warning(None, "missing-tags", message)
            return []
        if note.text and not same_words(note.text.replace(BOM, ""), text.replace(BOM, "")):
            message = "This file's TEXT is not the note of its name. Offsets are scored against that note; check both."
            reading.warning(None, "other-text", message)
        for line in note.nested_lines:
            reading.error(line, "unreadable-line", "This element stands inside another. Put it directly in TAGS.")
        reading.check_size(len(note.tags))
        entities = []
        for tag in note.tags:
            span = _read_span(tag, text, reading)
            if span is None:
                continue
            word = tag.attributes.get("type", "").strip() or tag.name
            label = reading.label("type", word, tag.line)
            entities.append(Entity(label, *span, line=tag.line, details=self._details(tag, reading)))
        return handle_repeats(entities, same_entity, self, reading)

    def _details(self, tag: XmlTag, reading: Reading) -> tuple[tuple[str, str], ...]:
        """Return the attributes and the code that the options score, and tell the organizer of the others."""
        scored = {fold_label(name) for name in self.options["attributes"]}
        filled = {name: value.strip() for name, value in tag.attributes.items() if value.strip()}
        codes = [filled[name] for name in _CODE_ATTRIBUTES if name in filled]
        details = []
        if codes and self.options["codes"]:
            details.append(("", codes[0].casefold()))
        elif codes and scored.isdisjoint(_CODE_ATTRIBUTES):
            message = "Codes in the attributes code and comment are not scored. To score them, set the option codes."
            reading.tell_organizer(tag.line, "unscored-codes", message)
        for name, value in filled.items():
            if fold_label(name) in scored:
                details.append((name, fold_label(value)))
            elif name not in _USUAL and name not in _CODE_ATTRIBUTES:
                message = f"The attribute {clip(name)} is not scored. To score it, name it in the option attributes."
                reading.tell_organizer(tag.line, "unscored-attribute", message)
        return tuple(sorted(details))


def _parse(content: str, reading: Reading) -> XmlNote | None:
    """Return the note in a file, or report why it cannot be read."""
    try:
        return parse_note(content)
    except XmlFault as fault:
        reading.error(fault.line, "unreadable-xml", str(fault))
        return None


def _read_span(tag: XmlTag, text: str, reading: Reading) -> tuple[int, int] | None:
    """Return a tag's start and end, or report why it has none within the note."""
    offsets = [tag.attributes.get(name, "") for name in ("start", "end")]
    if not all(_OFFSET.fullmatch(offset) for offset in offsets):
        message = 'This element needs whole numbers for start and end, as in start="10" end="17".'
        reading.error(tag.line, "unreadable-line", message)
        return None
    start, end = map(int, offsets)
    if end <= start:
        message = "This span does not end after its start. Write the start, then the position after its end."
        reading.error(tag.line, "reversed-span", message)
        return None
    if end > len(text):
        message = f"This span ends at {end:,}, outside the note. Count characters from 0 in this document's TEXT."
        reading.error(tag.line, "span-outside-note", message)
        return None
    quote = tag.attributes.get("text")
    if quote and not same_words(text[start:end], quote):
        message = "This element's text differs from the note at its offsets. The offsets are scored; check them."
        reading.warning(tag.line, "text-differs", message)
        reading.misplaced(partial(explain_drift, text, [(start, end)], quote))
    return start, end
