"""Parses a note in the XML of i2b2 2014: a root element with the note in TEXT and its annotations in TAGS."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.text import BOM

_DEEPEST = 50


class XmlFault(Exception):
    """A file that is not well-formed XML, or that asks for more than is safe."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class XmlTag(NamedTuple):
    """An element inside TAGS. The names of its attributes are in lower case."""

    line: int
    name: str
    attributes: dict[str, str]


@dataclass
class XmlNote:
    """What a file holds. `text` and `tags` are None if it has no such element."""

    root: str = ""
    text: str | None = None
    tags: list[XmlTag] | None = None
    #: The line of each element inside TAGS that stands within another.
    nested_lines: list[int] = field(default_factory=list)


def parse_note(content: str) -> XmlNote:
    """Return the note in a file. Raises XmlFault, with a message that quotes nothing of it."""
    return _Parser(content).parse()


def write_note(root: str, text: str) -> str:
    """Return a file that holds this text and nothing else."""
    # Neither the end of a CDATA section nor a carriage return survives inside one.
    escaped = text.replace("]]>", "]]]]><![CDATA[>").replace("\r", "]]>&#13;<![CDATA[")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<{root}>\n<TEXT><![CDATA[{escaped}]]></TEXT>\n</{root}>\n'


class _Parser:
    """Follows expat's events, since those know their lines.

    Entities are refused where they are declared, so none is expanded, and no other file is ever opened.
    """

    def __init__(self, content: str) -> None:
        from xml.parsers import expat

        self._content = content.lstrip(BOM + " \t\r\n")
        self._skipped_lines = content.count("\n", 0, len(content) - len(self._content))
        self._note = XmlNote()
        self._open: list[str] = []
        self._text_parts: list[str] = []
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._characters
        self._expat.EntityDeclHandler = self._refuse_declaration
        self._expat.AttlistDeclHandler = self._refuse_declaration
        self._expat.SkippedEntityHandler = self._refuse_declaration

    def parse(self) -> XmlNote:
        from xml.parsers import expat

        try:
            self._expat.Parse(self._content, True)
        except expat.ExpatError as error:
            message = (
                f"This is not well-formed XML: {expat.ErrorString(error.code)}. "
                'Close every element, and inside quotes write &amp; for &, &lt; for < and &quot; for ".'
            )
            raise XmlFault(error.lineno + self._skipped_lines, message) from None
        return self._note

    @property
    def _line(self) -> int:
        return self._expat.CurrentLineNumber + self._skipped_lines

    def _refuse_declaration(self, *_parts: object) -> None:
        raise XmlFault(
            self._line, "Entities and attributes from a DOCTYPE are not read. Write them out, and remove it."
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        note = self._note
        self._open.append(name.upper())
        path = self._open[1:]
        if not path:
            note.root = name
        elif len(path) > _DEEPEST:
            raise XmlFault(self._line, f"Elements are nested more than {_DEEPEST} deep. Close each one.")
        elif path[0] == "TEXT" and (len(path) > 1 or note.text is not None):
            raise XmlFault(self._line, "A file has one TEXT, with no elements inside. Put the note in <![CDATA[…]]>.")
        elif path[0] == "TAGS":
            self._start_in_tags(name, attributes, depth=len(path))

    def _start_in_tags(self, name: str, attributes: dict[str, str], depth: int) -> None:
        note = self._note
        if note.tags is None:
            note.tags = []
        if depth == 2:
            lowered = {key.lower(): value for key, value in attributes.items()}
            note.tags.append(XmlTag(self._line, name, lowered))
        elif depth > 2:
            note.nested_lines.append(self._line)

    def _end(self, _name: str) -> None:
        if self._open[1:] == ["TEXT"]:
            self._note.text = "".join(self._text_parts)
        self._open.pop()

    def _characters(self, characters: str) -> None:
        if self._open[1:] == ["TEXT"]:
            self._text_parts.append(characters)
