"""Annotation schemes: BRAT's annotation.conf, and the built-in `sdoh`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.limits import MB
from scoring.problems import UsageError
from scoring.text import decode, tidy

# The parts of an annotation.conf: `[events]`, `<USE>=Amount|Method`, `Status:StatusTime`, and the ending of a role
# that may be absent, as in `Detail*`.
_SECTION = re.compile(r"\[\s*(\w+)\s*\]")
_MACRO = re.compile(r"(<[^<>\s]+>)\s*=\s*(.*)")
_ROLE = re.compile(r"(?<![^\s,])([^\s:,]+)\s*:\s*([^\s,]+)")
_OPTIONAL = re.compile(r"(\?|\*|\{0(-\d+)?\})$")
_MACRO_NAME = re.compile(r"<[^<>\s]+>")
# What brat replaces with an underscore when it stores a type.
_NOT_STORED = re.compile(r"[^A-Za-z0-9_-]")
_ANY_TYPE = ("<ENTITY>", "<EVENT>", "<ANY>")
# No real definition is this long. Macros within macros could make one of any length.
_LONGEST_DEFINITION = 100_000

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
    #: The types that an attribute names by themselves, and not as any entity. Their spans should have a value.
    needing_value: set[str] = field(default_factory=set)
    #: The relation types that are also transitive, which brat stores in lines that start with *.
    equivalences: set[str] = field(default_factory=set)
    #: The type that each other spelling means, such as Société for the Soci_t_ that brat writes.
    aliases: dict[str, str] = field(default_factory=dict)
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


def parse_scheme(content: str) -> Scheme:
    """Return the scheme in an annotation.conf. Whatever scoring has no use for is skipped."""
    sections = _read_sections(content)
    scheme = Scheme()
    for section in ("entities", "events", "relations"):
        _add_names(scheme, section, [definition.name for definition in sections[section]])
    for definition in sections["events"]:
        _add_event(scheme, definition)
    for definition in sections["relations"]:
        _add_relation(scheme, definition)
    for definition in sections["attributes"]:
        _add_attribute(scheme, definition)
    return scheme


def _add_names(scheme: Scheme, section: str, names: list[str]) -> None:
    """Add a section's types, each with the form in which brat stores it."""
    names_by_stored: dict[str, set[str]] = {}
    for name in names:
        names_by_stored.setdefault(_NOT_STORED.sub("_", name), set()).add(name)
    types = list(names)
    for stored, meanings in names_by_stored.items():
        if stored in meanings:
            continue
        if len(meanings) == 1:
            scheme.aliases[stored] = min(meanings)
        else:
            # Files that brat wrote cannot tell these apart, so there they are one type.
            types.append(stored)
    if section == "entities":
        scheme.entities = types
    elif section == "events":
        scheme.events = {name: set() for name in types}
        scheme.required = {name: [] for name in types}
    else:
        scheme.relations = {name: [] for name in types}


def _add_event(scheme: Scheme, event: _Definition) -> None:
    required = []
    for role, choices in event.roles:
        types = set(_types_in(choices, scheme))
        scheme.events[event.name].update(types)
        if not _OPTIONAL.search(role) and not role.startswith("<"):
            required.append(types)
    scheme.required[event.name] = required


def _add_relation(scheme: Scheme, relation: _Definition) -> None:
    # A name in angle brackets is a setting, as in `<REL-TYPE>:symmetric-transitive`.
    scheme.relations[relation.name] = [role for role, _choices in relation.roles if not role.startswith("<")]
    properties = dict(relation.roles).get("<REL-TYPE>", "").split("-")
    if "symmetric" in properties:
        scheme.symmetric.add(relation.name)
        if "transitive" in properties:
            scheme.equivalences.add(relation.name)


def _add_attribute(scheme: Scheme, attribute: _Definition) -> None:
    settings = dict(attribute.roles)
    if "Value" not in settings:
        return
    choices = settings.get("Arg", "<ANY>")
    for span_type in _types_in(choices, scheme):
        scheme.values.setdefault(span_type, []).extend(settings["Value"].split("|"))
    for choice in choices.split("|"):
        if choice not in _ANY_TYPE:
            scheme.needing_value.add(scheme.aliases.get(choice, choice))


def _types_in(choices: str, scheme: Scheme) -> list[str]:
    """Return the types that `A|B|<EVENT>` stands for."""
    types = []
    for choice in choices.split("|"):
        if choice in ("<ENTITY>", "<ANY>"):
            types += scheme.entities
        if choice in ("<EVENT>", "<ANY>"):
            types += scheme.events
        if choice not in _ANY_TYPE:
            types.append(scheme.aliases.get(choice, choice))
    return types


def _read_sections(content: str) -> dict[str, list[_Definition]]:
    """Return the definitions in each section that scoring uses, with macros and <INHERIT> written out."""
    sections: dict[str, list[_Definition]] = {"entities": [], "events": [], "relations": [], "attributes": []}
    current: list[_Definition] = []
    # The indentation and the arguments of the lines that the next one may be indented under.
    parents: list[tuple[int, str]] = []
    for indentation, line in _expanded_lines(content):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower()
            current = sections.get("entities" if section == "spans" else section, [])
            parents = []
            continue
        names = line.split()[0]
        while parents and parents[-1][0] >= indentation:
            parents.pop()
        inherited = parents[-1][1] if parents else ""
        arguments = _substitute(line.removeprefix(names), {"<INHERIT>": inherited})
        parents.append((indentation, arguments))
        # These starts are headings that cannot be chosen, and rules on overlap.
        if not names.startswith(("!", "<", "ENTITY-NESTING")):
            first_name = names.split("|")[0]
            choices_joined = "|".join(part.strip() for part in arguments.split("|"))
            current.append(_Definition(first_name, _ROLE.findall(choices_joined)))
    return sections


def _expanded_lines(content: str) -> Iterator[tuple[int, str]]:
    """Yield the indentation and text of each heading and definition. A macro stands for any text, as in brat."""
    lines = [line for line in content.split("\n") if line.strip() and not line.lstrip().startswith(("#", "-"))]
    macros: dict[str, str] = {}
    # The first pass lets a macro be used above its definition. In the second, the nearest one above holds.
    for is_last_pass in (False, True):
        for line in lines:
            text = line.strip()
            if macro := _MACRO.fullmatch(text):
                name, meaning = macro.groups()
                if name not in _ANY_TYPE:
                    macros[name] = _substitute(meaning, macros)
            elif is_last_pass and (expanded := _substitute(text, macros).strip()):
                yield len(line) - len(line.lstrip()), expanded


def _substitute(text: str, macros: dict[str, str]) -> str:
    """Return the text with these macros written out, or as it is if that would make it absurdly long."""
    added = sum(len(macros.get(name, "")) for name in _MACRO_NAME.findall(text))
    if added > _LONGEST_DEFINITION:
        return text
    return _MACRO_NAME.sub(lambda name: macros.get(name[0], name[0]), text)
