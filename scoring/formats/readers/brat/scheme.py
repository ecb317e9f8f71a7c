"""Annotation schemes: BRAT's annotation.conf, and the built-in `sdoh`."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field

from scoring.limits import MB
from scoring.problems import UsageError
from scoring.text import decode, nonblank_lines, tidy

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
_SDOH_MISFITS = frozenset({("Alcohol", "future"), ("Drug", "future"), ("Tobacco", "future"), ("LivingStatus", "none")})


@dataclass
class Scheme:
    entities: list[str] = field(default_factory=list)
    #: The argument types that each event type takes, and the sets of which it needs one.
    events: dict[str, set[str]] = field(default_factory=dict)
    required: dict[str, list[set[str]]] = field(default_factory=dict)
    #: Each relation type's role names, in order.
    relations: dict[str, list[str]] = field(default_factory=dict)
    symmetric: set[str] = field(default_factory=set)
    #: The values that a span of each type can carry.
    values: dict[str, list[str]] = field(default_factory=dict)
    #: Pairs of an event type and a value that do not go together.
    misfits: frozenset[tuple[str, str]] = frozenset()

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys([*self.entities, *self.events]))

    def vocabulary(self) -> dict[str, list[str]]:
        values = list(dict.fromkeys(value for values in self.values.values() for value in values))
        return {"type": self.types, "value": values, "relation": list(self.relations)}


def load_scheme(name_or_path: str) -> Scheme:
    if name_or_path == "sdoh":
        scheme = parse_scheme(_SDOH)
        scheme.misfits = _SDOH_MISFITS
        return scheme
    scheme = Scheme()
    if os.path.isfile(name_or_path):
        with suppress(OSError), open(name_or_path, "rb") as file:
            scheme = parse_scheme(tidy(decode(file.read(MB))))
    if not scheme.types:
        raise UsageError(f"The scheme {name_or_path!r} is neither sdoh nor a readable annotation.conf with types.")
    return scheme


def parse_scheme(content: str) -> Scheme:
    sections, macros = _read_sections(content)
    scheme = Scheme(entities=[name for name, _ in sections["entities"] + sections["spans"]])
    events = [name for name, _ in sections["events"]]
    macros |= {"<ENTITY>": scheme.entities, "<EVENT>": events, "<ANY>": scheme.entities + events}

    def expand(choices: str) -> list[str]:
        return [name for choice in choices.split("|") for name in macros.get(choice, [choice])]

    for name, roles in sections["events"]:
        scheme.events.setdefault(name, set()).update(kind for _, choices in roles for kind in expand(choices))
        scheme.required[name] = [set(expand(choices)) for role, choices in roles if not _OPTIONAL.search(role)]
    for name, roles in sections["relations"]:
        scheme.relations[name] = [role for role, _ in roles if not role.startswith("<")]
        if "symmetric" in dict(roles).get("<REL-TYPE>", "").split("-"):
            scheme.symmetric.add(name)
    for _, roles in sections["attributes"]:
        settings = dict(roles)
        if "Value" in settings:
            for kind in expand(settings.get("Arg", "<ANY>")):
                scheme.values.setdefault(kind, []).extend(expand(settings["Value"]))
    return scheme


_Definitions = list[tuple[str, list[tuple[str, str]]]]


def _read_sections(content: str) -> tuple[dict[str, _Definitions], dict[str, list[str]]]:
    sections: dict[str, _Definitions] = {
        name: [] for name in ("entities", "spans", "events", "relations", "attributes")
    }
    macros: dict[str, list[str]] = {}
    current: _Definitions = []
    for _, line in nonblank_lines(content):
        if heading := _SECTION.fullmatch(line):
            current = sections.get(heading[1].lower(), [])
        elif macro := _MACRO.fullmatch(line):
            macros[macro[1]] = [name for part in macro[2].split("|") for name in macros.get(part, [part.strip()])]
        # The rest are comments, headings that cannot be chosen, separators, and rules on overlap.
        elif not line.startswith(("#", "!", "-", "<", "ENTITY-NESTING")):
            name = line.split()[0]
            current.append((name, _ROLE.findall(line[len(name) :])))
    return sections, macros
