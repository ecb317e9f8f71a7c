"""Reads a starter's gold for the simulated systems, with the mistakes that each annotation invites.

The starters write these files themselves, so the readers here expect them tidy. Real uploads are read by `scoring`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations
from pathlib import Path
from random import Random
from statistics import fmean

_SUBSTANCE_ARGUMENTS: dict[str, tuple[str, ...]] = {"StatusTime": ("none", "current", "past")}
_REQUIRED_ARGUMENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "Alcohol": _SUBSTANCE_ARGUMENTS,
    "Drug": _SUBSTANCE_ARGUMENTS,
    "Tobacco": _SUBSTANCE_ARGUMENTS,
    "Employment": {"StatusEmploy": ("employed", "unemployed", "retired", "on_disability", "student", "homemaker")},
    "LivingStatus": {
        "StatusTime": ("current", "past", "future"),
        "TypeLiving": ("with_family", "alone", "with_others", "homeless"),
    },
}

# Each tuple of labels starts with the most common, which is what systems fall back on.
_CONCEPT_TYPES = ("problem", "treatment", "test")
_ASSERTIONS = ("present", "absent", "possible", "hypothetical", "conditional", "associated_with_someone_else")
_RELATIONS = {
    "treatment": ("TrAP", "TrCP", "TrIP", "TrWP", "TrNAP"),
    "test": ("TeRP", "TeCP"),
    "problem": ("PIP",),
}

_CONCEPT = re.compile(
    r'(?P<concept>c=".*" (?P<line>\d+):(?P<first>\d+) \d+:(?P<last>\d+))'
    r'\|\|t="(?P<type>\w+)"(?:\|\|a="(?P<assertion>\w+)")?'
)
_LONG_WORD = re.compile(r"\w{5,}")
_RELATION = re.compile(r'(.*)\|\|r="(\w+)"\|\|(.*)')


@dataclass
class Item:
    """Something to predict: an event, an argument, a concept, an assertion or a relation."""

    label: str
    span: str  # As its file writes it. For i2b2, a whole line with `%s` for the label.
    near_misses: Sequence[str] = ()  # The span, a word longer or shorter.
    wrong_labels: Sequence[str] = ()  # What its label, or its value if it has one, can be mistaken for.
    value: str = ""  # An argument's subtype, such as "current".
    arguments: Sequence["Item"] = ()
    difficulty: float = 1.0  # Multiplies a system's rate of mistakes.


@dataclass
class Document:
    """One note: what a perfect system would find in it, and what a poor one might invent."""

    name: str
    gold: list[Item] = field(default_factory=list)
    # Well-formed items that the gold lacks.
    false_positives: list[Item] = field(default_factory=list)


@lru_cache(maxsize=32)
def read_gold(folder: Path, kind: str) -> list[Document]:
    """The notes in a folder, from their `kind` files (ann, con, ast or rel). The result is cached: do not change it."""
    readers: dict[str, Callable[[Path], Document]] = {
        "ann": _read_events,
        "con": _read_concepts,
        "ast": _read_assertions,
        "rel": _read_relations,
    }
    documents = [readers[kind](path) for path in sorted(folder.glob(f"*.{kind}"))]
    if not documents:
        raise ValueError(f"{folder} has no .{kind} files to simulate a run from.")
    _set_difficulty(documents)
    return documents


def _set_difficulty(documents: list[Document]) -> None:
    """Make rare labels and crowded notes harder. All systems then stumble in the same places, as real ones do."""

    def subtype(item: Item) -> tuple[str, ...]:
        return (item.label, *(argument.value for argument in item.arguments if argument.value))

    items = [item for document in documents for item in document.gold]
    frequency = Counter(map(subtype, items))
    for document in documents:
        density = Counter(item.label for item in document.gold)
        note_factor = Random(document.name).uniform(0.7, 1.3)
        for item in document.gold:
            item.difficulty = note_factor * density[item.label] ** 0.3 / frequency[subtype(item)] ** 0.35
    # With a mean of 1, a skill gives about the same F1 on any dataset.
    mean = fmean(item.difficulty for item in items) if items else 1
    for item in items:
        item.difficulty /= mean


def _read_beside(path: Path, suffix: str) -> str:
    """The text of the same note's file with this suffix, with its line endings untouched."""
    return path.with_suffix(suffix).read_bytes().decode()


def _all_except(labels: Sequence[str], label: str) -> list[str]:
    return [other for other in labels if other != label]


def _read_events(path: Path) -> Document:
    """A note's BRAT events, each a trigger with its arguments."""
    text = _read_beside(path, ".txt")
    fields = {}  # Such as {"T1": ["Alcohol", "10", "14"], "A1": ["StatusTimeVal", "T2", "past"]}.
    for line in _read_beside(path, ".ann").splitlines():
        identifier, body = line.split("\t")[:2]
        fields[identifier] = body.split()
    values = {}
    for identifier, parts in fields.items():
        if identifier.startswith("A"):
            _, span_id, value = parts
            values[span_id] = value

    def span_item(member: str, event_type: str) -> Item:
        """The item for one member of an event, such as "Status:T2"."""
        span_id = member.partition(":")[2]
        label = fields[span_id][0]
        start, end = map(int, fields[span_id][1:3])
        value = values.get(span_id, "")
        choices = _REQUIRED_ARGUMENTS[event_type].get(label, ())
        near_misses = _brat_near_misses(text, start, end)
        return Item(label, _brat_span(text, start, end), near_misses, _all_except(choices, value), value)

    events = []
    for identifier, members in fields.items():
        if identifier.startswith("E"):
            event_type = members[0].partition(":")[0]
            event = span_item(members[0], event_type)
            event.arguments = [span_item(member, event_type) for member in members[1:]]
            events.append(event)
    return Document(path.stem, events, _false_events(text, events, Random(path.stem)))


def _brat_span(text: str, start: int, end: int) -> str:
    return f"{start} {end}\t{text[start:end]}"


def _brat_near_misses(text: str, start: int, end: int) -> list[str]:
    """The span with the word before it, with the word or full stop after it, and without its first word."""
    spans = []
    before = re.search(r"\w+[ ,:]+\Z", text[:start])
    if before:
        spans.append(_brat_span(text, before.start(), end))
    after = re.match(r"[ ,:]+\w+|\.", text[end:])
    if after:
        spans.append(_brat_span(text, start, end + after.end()))
    if " " in text[start:end]:
        spans.append(_brat_span(text, text.index(" ", start) + 1, end))
    return spans


def _false_events(text: str, gold: list[Item], rng: Random) -> list[Item]:
    """An invented event on each long word that is no trigger, below the note's two lines of heading."""
    triggers = {event.span for event in gold}
    heading = "".join(text.splitlines(keepends=True)[:2])
    events = []
    for word in _LONG_WORD.finditer(text, len(heading)):
        span = _brat_span(text, word.start(), word.end())
        if span in triggers:
            continue
        event_type = rng.choice(list(_REQUIRED_ARGUMENTS))
        arguments = []
        for label, choices in _REQUIRED_ARGUMENTS[event_type].items():
            arguments.append(Item(label, span, wrong_labels=choices[1:], value=choices[0]))
        events.append(Item(event_type, span, arguments=arguments))
    return events


def _read_concepts(path: Path) -> Document:
    """A note's i2b2 concepts. Any other long word is a possible false positive."""
    lines = [line.lower().split() for line in _read_beside(path, ".txt").splitlines()]

    def line_template(line: int, first: int, last: int) -> str:
        words = " ".join(lines[line - 1][first : last + 1])
        return f'c="{_escape_percent(words)}" {line}:{first} {line}:{last}||t="%s"'

    document = Document(path.stem)
    taken: set[tuple[int, int]] = set()
    for match in _CONCEPT.finditer(_read_beside(path, ".con")):
        line, first, last = map(int, match.group("line", "first", "last"))
        bounds = [(first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1)]
        near_misses = []
        for start, end in bounds:
            if 0 <= start <= end < len(lines[line - 1]):
                near_misses.append(line_template(line, start, end))
        wrong_labels = _all_except(_CONCEPT_TYPES, match["type"])
        document.gold.append(Item(match["type"], line_template(line, first, last), near_misses, wrong_labels))
        taken.update((line, token) for token in range(first, last + 1))

    rng = Random(path.stem)
    for line, words in enumerate(lines[1:], 2):  # The first line is a heading.
        for token, word in enumerate(words):
            if len(word) > 5 and (line, token) not in taken:
                document.false_positives.append(Item(rng.choice(_CONCEPT_TYPES), line_template(line, token, token)))
    return document


def _read_assertions(path: Path) -> Document:
    """A note's i2b2 assertions. The problems are given, so only labels can be wrong."""
    document = Document(path.stem)
    for match in _CONCEPT.finditer(_read_beside(path, ".ast")):
        concept = _escape_percent(match["concept"])
        wrong_labels = _all_except(_ASSERTIONS, match["assertion"])
        document.gold.append(Item(match["assertion"], f'{concept}||t="problem"||a="%s"', wrong_labels=wrong_labels))
    return document


def _read_relations(path: Path) -> Document:
    """A note's i2b2 relations. Any unlinked pair in a sentence that ends in a problem is a possible false positive."""
    types = {}
    sentences = defaultdict(list)
    for match in _CONCEPT.finditer(_read_beside(path, ".con")):
        types[match["concept"]] = match["type"]
        sentences[match["line"]].append(match["concept"])

    def line_template(left: str, right: str) -> str:
        return f'{_escape_percent(left)}||r="%s"||{_escape_percent(right)}'

    document = Document(path.stem)
    linked = set()
    for left, label, right in _RELATION.findall(_read_beside(path, ".rel")):
        wrong_labels = _all_except(_RELATIONS[types[left]], label)
        document.gold.append(Item(label, line_template(left, right), wrong_labels=wrong_labels))
        linked.add(frozenset((left, right)))
    for concepts in sentences.values():
        for left, right in permutations(concepts, 2):
            if types[right] == "problem" and frozenset((left, right)) not in linked:
                most_common = _RELATIONS[types[left]][0]
                document.false_positives.append(Item(most_common, line_template(left, right)))
                linked.add(frozenset((left, right)))
    return document


def _escape_percent(text: str) -> str:
    """The text as it must stand in a template for the % operator."""
    return text.replace("%", "%%")
