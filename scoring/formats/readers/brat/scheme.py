"""Annotation schemes: BRAT's annotation.conf, and the built-in `sdoh`."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.limits import MB
from scoring.problems import UsageError
from scoring.text import decode, nonblank_lines, tidy

# The parts of an annotation.conf: `[events]`, `<USE>=Amount|Method`, `Status:StatusTime`, and the ending of a role
# that may be absent, as in `Detail*`.
_SECTION = re.compile(r"\[(\w+)\]")
_MACRO = re.compile(r"(<[^<>\s]+>)\s*=\s*(.*)")
_ROLE = re.compile(r"(?<![^\s,])([^\s:,]+)\s*:\s*([^\s,]+)")
_OPTIONAL = re.compile(r"(\?|\*|\{0(-\d+)?\})$")

_SDOH = """
[entities]
StatusTime
StatusEmploy
TypeLiving
Duration
History
Type
Amount
Frequency
Method
[events]
<WHEN>=Duration|History
<USE>=Duration|History|Type|Amount|Frequency|Method
Alcohol       Status:StatusTime, Detail*:<USE>
Drug          Status:StatusTime, Detail*:<USE>
Tobacco       Status:StatusTime, Detail*:<USE>
Employment    Status:StatusEmploy, Detail*:<WHEN>|Type
LivingStatus  Status:StatusTime, Type:TypeLiving, Detail*:<WHEN>
[attributes]
StatusTimeVal    Arg:StatusTime, Value:none|current|past|future
StatusEmployVal  Arg:StatusEmploy, Value:employed|unemployed|retired|on_disability|student|homemaker
TypeLivingVal    Arg:TypeLiving, Value:alone|with_family|with_others|homeless
"""
# An annotation.conf cannot tie a value to an event.
_SDOH_FORBIDDEN_VALUES = frozenset(
    {("Alcohol", "future"), ("Drug", "future"), ("Tobacco", "future"), ("LivingStatus", "none")}
)


@dataclass
class Scheme:
    """The types, roles and values that a task's annotations may have."""

    entities: list[str] = field(default_factory=list)
    #: The argument types that each event type takes.
    events: dict[str, set[str]] = field(default_factory=dict)
    #: For each event type, a set of argument types for each role that it needs. One type of each set must be there.
    required: dict[str, list[set[str]]] = field(default_factory=dict)
    #: Each relation type's role names, in order.
    relations: dict[str, list[str]] = field(default_factory=dict)
    #: The relation types whose direction does not matter.
    symmetric: set[str] = field(default_factory=set)
    #: The values that a span of each type can carry.
    values: dict[str, list[str]] = field(default_factory=dict)
    #: Pairs of an event type and a value that do not go together.
    forbidden_values: frozenset[tuple[str, str]] = frozenset()

    @property
    def types(self) -> list[str]:
        """The types that a span may have: those of entities, then those of events."""
        return list(dict.fromkeys([*self.entities, *self.events]))

    def vocabulary(self) -> dict[str, list[str]]:
        """Return the labels that exist, by category, as `Format.vocabulary` gives them."""
        all_values = []
        for values in self.values.values():
            all_values += values
        return {"type": self.types, "value": list(dict.fromkeys(all_values)), "relation": list(self.relations)}


def load_scheme(name_or_path: str) -> Scheme:
    """Return the built-in scheme `sdoh`, or the one in a file. Raises UsageError if that defines no types."""
    if name_or_path == "sdoh":
        scheme = parse_scheme(_SDOH)
        scheme.forbidden_values = _SDOH_FORBIDDEN_VALUES
        return scheme
    scheme = Scheme()
    if os.path.isfile(name_or_path):
        with suppress(OSError), open(name_or_path, "rb") as file:
            scheme = parse_scheme(tidy(decode(file.read(MB))))
    if not scheme.types:
        raise UsageError(f"The scheme {name_or_path!r} is neither sdoh nor a readable annotation.conf with types.")
    return scheme


class _Definition(NamedTuple):
    """A line of an annotation.conf. `Drug Status:A|B` has the name Drug and the roles [("Status", "A|B")]."""

    name: str
    roles: list[tuple[str, str]]


#: The names that each macro, such as <ANY>, stands for.
_Macros = dict[str, list[str]]


def parse_scheme(content: str) -> Scheme:
    """Return the scheme in an annotation.conf. Whatever scoring has no use for is skipped."""
    sections, macros = _read_sections(content)
    entities = [definition.name for definition in sections["entities"] + sections["spans"]]
    events = [definition.name for definition in sections["events"]]
    macros |= {"<ENTITY>": entities, "<EVENT>": events, "<ANY>": entities + events}
    scheme = Scheme(entities=entities)
    for definition in sections["events"]:
        _add_event(scheme, definition, macros)
    for definition in sections["relations"]:
        _add_relation(scheme, definition)
    for definition in sections["attributes"]:
        _add_attribute(scheme, definition, macros)
    return scheme


def _add_event(scheme: Scheme, event: _Definition, macros: _Macros) -> None:
    allowed = scheme.events.setdefault(event.name, set())
    required = []
    for role, choices in event.roles:
        types = set(_expand(choices, macros))
        allowed.update(types)
        if not _OPTIONAL.search(role):
            required.append(types)
    scheme.required[event.name] = required


def _add_relation(scheme: Scheme, relation: _Definition) -> None:
    # A name in angle brackets is a setting, as in `<REL-TYPE>:symmetric-transitive`.
    scheme.relations[relation.name] = [role for role, _choices in relation.roles if not role.startswith("<")]
    properties = dict(relation.roles).get("<REL-TYPE>", "")
    if "symmetric" in properties.split("-"):
        scheme.symmetric.add(relation.name)


def _add_attribute(scheme: Scheme, attribute: _Definition, macros: _Macros) -> None:
    settings = dict(attribute.roles)
    if "Value" not in settings:
        return
    values = _expand(settings["Value"], macros)
    for span_type in _expand(settings.get("Arg", "<ANY>"), macros):
        scheme.values.setdefault(span_type, []).extend(values)


def _expand(choices: str, macros: _Macros) -> list[str]:
    """Return the names in `A|<MACRO>|B`, with each macro replaced by those that it stands for."""
    names = []
    for choice in choices.split("|"):
        names += macros.get(choice, [choice.strip()])
    return names


def _read_sections(content: str) -> tuple[dict[str, list[_Definition]], _Macros]:
    """Return the definitions in each section that scoring uses, and the file's macros."""
    sections: dict[str, list[_Definition]] = {
        "entities": [],
        "spans": [],
        "events": [],
        "relations": [],
        "attributes": [],
    }
    macros: _Macros = {}
    current: list[_Definition] = []
    for _number, line in nonblank_lines(content):
        if heading := _SECTION.fullmatch(line):
            current = sections.get(heading[1].lower(), [])
        elif macro := _MACRO.fullmatch(line):
            name, choices = macro.groups()
            macros[name] = _expand(choices, macros)
        # These starts are comments, headings that cannot be chosen, separators, and rules on overlap.
        elif not line.startswith(("#", "!", "-", "<", "ENTITY-NESTING")):
            name = line.split()[0]
            roles = _ROLE.findall(line.removeprefix(name))
            current.append(_Definition(name, roles))
    return sections, macros
