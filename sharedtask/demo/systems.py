"""Simulated systems for the demo: a starter's gold, with the mistakes that real systems make."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations
from pathlib import Path
from random import Random
from statistics import fmean

# The rate of mistakes at skill 0 and at skill 1, fitted to give F1 of about 0.45 and 0.92 on the starters' data.
_ERROR_RATES = {"ann": (0.71, 0.09), "con": (0.56, 0.083), "ast": (0.55, 0.08), "rel": (0.57, 0.082)}

_HABIT: dict[str, tuple[str, ...]] = {"StatusTime": ("none", "current", "past")}
_REQUIRED_ARGUMENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "Alcohol": _HABIT,
    "Drug": _HABIT,
    "Tobacco": _HABIT,
    "Employment": {"StatusEmploy": ("employed", "unemployed", "retired", "on_disability", "student", "homemaker")},
    "LivingStatus": {
        "StatusTime": ("current", "past", "future"),
        "TypeLiving": ("with_family", "alone", "with_others", "homeless"),
    },
}
_ROLES = {"StatusTime": "Status", "StatusEmploy": "Status", "TypeLiving": "Type"}

# Each tuple of labels starts with the most common, which is what systems fall back on.
_CONCEPT_TYPES = ("problem", "treatment", "test")
_ASSERTIONS = ("present", "absent", "possible", "hypothetical", "conditional", "associated_with_someone_else")
_RELATIONS = {
    "treatment": ("TrAP", "TrCP", "TrIP", "TrWP", "TrNAP"),
    "test": ("TeRP", "TeCP"),
    "problem": ("PIP",),
}

_CONCEPT = re.compile(r'(c=".*" (\d+):(\d+) \d+:(\d+))\|\|t="(\w+)"(?:\|\|a="(\w+)")?')
_RELATION = re.compile(r'(.*)\|\|r="(\w+)"\|\|(.*)')


@dataclass
class _Item:
    """Something to predict: an event, an argument, a concept, an assertion or a relation."""

    label: str
    # The span as its file writes it, and its near misses. For i2b2, a whole line with `%s` for the label.
    span: str
    shifted: Sequence[str] = ()
    rivals: Sequence[str] = ()
    value: str = ""
    arguments: Sequence["_Item"] = ()
    difficulty: float = 1.0


@dataclass
class _Document:
    name: str
    gold: list[_Item] = field(default_factory=list)
    # Well-formed items that the gold lacks.
    lures: list[_Item] = field(default_factory=list)


def simulate_run(gold_folders: Sequence[Path], kind: str, skill: float, seed: int) -> bytes:
    """Return a valid zip of `kind` files (ann, con, ast or rel). Skill from 0 to 1 gives F1 of about 0.45 to 0.92."""
    # Two strong systems may agree on a small test set, and the site takes identical bytes for a repeated upload.
    return _zip(_predict(gold_folders, kind, skill, seed), comment=f"Simulated system {seed}")


def faulty_run(gold_folders: Sequence[Path], kind: str) -> bytes:
    """Return a zip that the check refuses: a misspelt label, a reversed span, an unreadable line, a missing file."""
    files = _predict(gold_folders, kind, skill=0.8, seed=0)
    if len(files) > 1:
        files.popitem()
    if kind == "ann":
        mistakes = [
            (r"^(T\d+\t(?:Alc|Dru|Tob|Emp|Liv))(\w)", r"\1\2\2"),
            (r"^(T\d+\t\w+) (\d+) (\d+)", r"\1 \3 \2"),
            (r"^(T\d+\t\w+) (\d+) (\d+)", r"\1 (\2, \3)"),
        ]
    else:
        mistakes = [
            (r'(\|\|[tar]="\w\w)(\w)(?=\w*"(?:$|\|\|c))', r"\1\2\2"),
            (r'" (\d+:\d+) (?!\1\b)(\d+:\d+)', r'" \2 \1'),
            (r"\d+:(\d+) \d+:(\d+)", r"(\1, \2)"),
        ]
    places = [(name, index) for name, lines in files.items() for index in range(len(lines))]
    Random(0).shuffle(places)
    remaining = iter(places)
    for pattern, replacement in mistakes:
        for name, index in remaining:
            files[name][index], changed = re.subn(pattern, replacement, files[name][index], count=1)
            if changed:
                break
    return _zip(files, comment="Simulated system with mistakes")


def _predict(gold_folders: Sequence[Path], kind: str, skill: float, seed: int) -> dict[str, list[str]]:
    if kind not in _ERROR_RATES:
        raise ValueError(f"Cannot simulate {kind!r} files. Choose one of: {', '.join(_ERROR_RATES)}.")
    if not 0 <= skill <= 1:
        raise ValueError(f"Skill must be from 0 to 1, not {skill}.")
    worst, best = _ERROR_RATES[kind]
    rate = worst + (best - worst) * skill
    rng = Random(f"{kind} {seed}")
    predict = _predict_events if kind == "ann" else _predict_lines
    return {
        f"{document.name}.{kind}": predict(document, rate, rng)
        for folder in gold_folders
        for document in _read_gold(folder.resolve(), kind)
    }


def _predict_events(document: _Document, rate: float, rng: Random) -> list[str]:
    events = [event for event in document.gold if rng.random() >= 0.55 * rate * event.difficulty]
    events += _spurious(document, 0.4 * rate, rng)
    lines = []
    spans = 0
    for number, event in enumerate(events, 1):
        chance = rate * event.difficulty
        members = []
        for item in (event, *event.arguments):
            optional = item is not event and not item.value
            if optional and rng.random() < 0.5 * chance:
                continue
            spans += 1
            span = rng.choice(item.shifted) if item.shifted and rng.random() < 0.7 * chance else item.span
            lines.append(f"T{spans}\t{item.label} {span}")
            if item.value:
                value = _confuse(item.rivals, rng) if rng.random() < 0.5 * chance else item.value
                lines.append(f"A{spans}\t{item.label}Val T{spans} {value}")
            members.append(f"{_ROLES.get(item.label, item.label)}:T{spans}")
        lines.append(f"E{number}\t{' '.join(members)}")
    return lines


def _predict_lines(document: _Document, rate: float, rng: Random) -> list[str]:
    # An assertion system is given its problems and has nothing to invent, so it mostly mislabels them.
    miss_share = 0.45 if document.lures else 0.1
    labels = {}
    for item in document.gold:
        span, label = item.span, item.label
        if rng.random() < rate * item.difficulty:
            mistake = rng.random()
            if mistake < miss_share:
                continue
            if item.shifted and mistake < 0.85:
                span = rng.choice(item.shifted)
            elif item.rivals:
                label = _confuse(item.rivals, rng)
            else:
                continue
        labels[span] = label
    for item in _spurious(document, 0.3 * rate, rng):
        labels.setdefault(item.span, item.label)
    return [span % label for span, label in labels.items()]


def _spurious(document: _Document, per_gold_item: float, rng: Random) -> list[_Item]:
    count = int(per_gold_item * len(document.gold) + rng.random())
    return rng.sample(document.lures, min(count, len(document.lures)))


def _confuse(rivals: Sequence[str], rng: Random) -> str:
    return rivals[0] if rng.random() < 0.5 else rng.choice(rivals)


def _zip(files: dict[str, list[str]], comment: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment.encode()
        for name, lines in files.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same from day to day.
            archive.writestr(zipfile.ZipInfo(name), "\n".join([*lines, ""]))
    return buffer.getvalue()


@lru_cache(maxsize=32)
def _read_gold(folder: Path, kind: str) -> list[_Document]:
    readers: dict[str, Callable[[Path], _Document]] = {
        "ann": _read_events,
        "con": _read_concepts,
        "ast": _read_assertions,
        "rel": _read_relations,
    }
    documents = [readers[kind](path) for path in sorted(folder.glob(f"*.{kind}"))]
    if not documents:
        raise ValueError(f"{folder} has no .{kind} files to simulate a run from.")
    _rate_difficulty(documents)
    return documents


def _rate_difficulty(documents: list[_Document]) -> None:
    """Make rare labels and crowded notes harder. All systems then stumble in the same places, as real ones do."""

    def subtype(item: _Item) -> tuple[str, ...]:
        return (item.label, *(argument.value for argument in item.arguments if argument.value))

    items = [item for document in documents for item in document.gold]
    frequency = Counter(map(subtype, items))
    for document in documents:
        density = Counter(item.label for item in document.gold)
        quirk = Random(document.name).uniform(0.7, 1.3)
        for item in document.gold:
            item.difficulty = quirk * density[item.label] ** 0.3 / frequency[subtype(item)] ** 0.35
    # With a mean of 1, a skill gives about the same F1 on any dataset.
    mean = fmean(item.difficulty for item in items) if items else 1
    for item in items:
        item.difficulty /= mean


def _read(path: Path, suffix: str) -> str:
    return path.with_suffix(suffix).read_bytes().decode()


def _others(labels: Sequence[str], label: str) -> list[str]:
    return [other for other in labels if other != label]


def _read_events(path: Path) -> _Document:
    text = _read(path, ".txt")
    rows = [line.split("\t")[:2] for line in _read(path, ".ann").splitlines()]
    fields = {identifier: body.split() for identifier, body in rows}
    values = {parts[1]: parts[2] for identifier, parts in fields.items() if identifier.startswith("A")}

    def quote(start: int, end: int) -> str:
        return f"{start} {end}\t{text[start:end]}"

    def span_item(identifier: str, event_type: str) -> _Item:
        label, start, end = fields[identifier][0], int(fields[identifier][1]), int(fields[identifier][2])
        bounds = []
        if before := re.search(r"\w+[ ,:]+\Z", text[:start]):
            bounds.append((before.start(), end))
        if after := re.match(r"[ ,:]+\w+|\.", text[end:]):
            bounds.append((start, end + after.end()))
        if " " in text[start:end]:
            bounds.append((text.index(" ", start) + 1, end))
        value = values.get(identifier, "")
        rivals = _others(_REQUIRED_ARGUMENTS[event_type].get(label, ()), value)
        return _Item(label, quote(start, end), [quote(*pair) for pair in bounds], rivals, value)

    document = _Document(path.stem)
    for identifier, parts in fields.items():
        if identifier.startswith("E"):
            event_type = parts[0].partition(":")[0]
            event, *arguments = (span_item(part.partition(":")[2], event_type) for part in parts)
            event.arguments = arguments
            document.gold.append(event)

    rng = Random(path.stem)
    triggers = {event.span for event in document.gold}
    # Lures start below the two lines of heading.
    body = sum(map(len, text.splitlines(keepends=True)[:2]))
    for word in re.compile(r"\w{5,}").finditer(text, body):
        span = quote(*word.span())
        if span not in triggers:
            event_type = rng.choice(list(_REQUIRED_ARGUMENTS))
            required = _REQUIRED_ARGUMENTS[event_type].items()
            arguments = [_Item(label, span, rivals=choices[1:], value=choices[0]) for label, choices in required]
            document.lures.append(_Item(event_type, span, arguments=arguments))
    return document


def _read_concepts(path: Path) -> _Document:
    lines = [line.lower().split() for line in _read(path, ".txt").splitlines()]

    def pattern(line: int, first: int, last: int) -> str:
        words = " ".join(lines[line - 1][first : last + 1])
        return f'c="{_escape(words)}" {line}:{first} {line}:{last}||t="%s"'

    document = _Document(path.stem)
    taken: set[tuple[int, int]] = set()
    for match in _CONCEPT.finditer(_read(path, ".con")):
        line, first, last = int(match[2]), int(match[3]), int(match[4])
        bounds = [(first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1)]
        shifted = [pattern(line, start, end) for start, end in bounds if 0 <= start <= end < len(lines[line - 1])]
        document.gold.append(_Item(match[5], pattern(line, first, last), shifted, _others(_CONCEPT_TYPES, match[5])))
        taken.update((line, token) for token in range(first, last + 1))

    rng = Random(path.stem)
    for line, words in enumerate(lines[1:], 2):
        for token, word in enumerate(words):
            if len(word) > 5 and (line, token) not in taken:
                document.lures.append(_Item(rng.choice(_CONCEPT_TYPES), pattern(line, token, token)))
    return document


def _read_assertions(path: Path) -> _Document:
    gold = [
        _Item(match[6], f'{_escape(match[1])}||t="problem"||a="%s"', rivals=_others(_ASSERTIONS, match[6]))
        for match in _CONCEPT.finditer(_read(path, ".ast"))
    ]
    return _Document(path.stem, gold)


def _read_relations(path: Path) -> _Document:
    types = {}
    sentences = defaultdict(list)
    for match in _CONCEPT.finditer(_read(path, ".con")):
        types[match[1]] = match[5]
        sentences[match[2]].append(match[1])

    def pattern(left: str, right: str) -> str:
        return f'{_escape(left)}||r="%s"||{_escape(right)}'

    document = _Document(path.stem)
    linked = set()
    for left, label, right in _RELATION.findall(_read(path, ".rel")):
        document.gold.append(_Item(label, pattern(left, right), rivals=_others(_RELATIONS[types[left]], label)))
        linked.add(frozenset((left, right)))
    for concepts in sentences.values():
        for left, right in permutations(concepts, 2):
            if types[right] == "problem" and frozenset((left, right)) not in linked:
                document.lures.append(_Item(_RELATIONS[types[left]][0], pattern(left, right)))
                linked.add(frozenset((left, right)))
    return document


def _escape(text: str) -> str:
    return text.replace("%", "%%")
