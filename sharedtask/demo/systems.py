"""Simulated systems for the demo: a starter's gold, with the mistakes that real systems make."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

from sharedtask.demo.gold import Document, Item, read_gold

# The rate of mistakes at skill 0 and at skill 1, fitted to give F1 of about 0.45 and 0.92 on the starters' data.
_ERROR_RATES = {"ann": (0.71, 0.09), "con": (0.56, 0.083), "ast": (0.55, 0.08), "rel": (0.57, 0.082)}

_ARGUMENT_ROLES = {"StatusTime": "Status", "StatusEmploy": "Status", "TypeLiving": "Type"}

# What `faulty_run` does to one line each, as a pattern and its replacement.
_BRAT_MISTAKES = [
    (r"^(T\d+\t(?:Alc|Dru|Tob|Emp|Liv))(\w)", r"\1\2\2"),  # Double a letter of the label.
    (r"^(T\d+\t\w+) (\d+) (\d+)", r"\1 \3 \2"),  # Swap the span's ends.
    (r"^(T\d+\t\w+) (\d+) (\d+)", r"\1 (\2, \3)"),  # Write the span as a tuple.
]
_I2B2_MISTAKES = [
    (r'(\|\|[tar]="\w\w)(\w)(?=\w*"(?:$|\|\|c))', r"\1\2\2"),  # Double a letter of the label.
    (r'" (\d+:\d+) (?!\1\b)(\d+:\d+)', r'" \2 \1'),  # Swap the span's ends, where they differ.
    (r"\d+:(\d+) \d+:(\d+)", r"(\1, \2)"),  # Write the span as a tuple.
]


def simulate_run(gold_folders: Sequence[Path], kind: str, skill: float, seed: int) -> bytes:
    """Return a valid zip of `kind` files (ann, con, ast or rel). Skill from 0 to 1 gives F1 of about 0.45 to 0.92."""
    # Two strong systems may agree on a small test set, and the site takes identical bytes for a repeated upload.
    return _zip(_predict(gold_folders, kind, skill, seed), comment=f"Simulated system {seed}")


def faulty_run(gold_folders: Sequence[Path], kind: str) -> bytes:
    """Return a zip that the check refuses: a misspelt label, a reversed span, an unreadable line, a missing file."""
    files = _predict(gold_folders, kind, skill=0.8, seed=0)
    if len(files) > 1:
        files.popitem()
    mistakes = _BRAT_MISTAKES if kind == "ann" else _I2B2_MISTAKES
    places = []
    for name, lines in files.items():
        for index in range(len(lines)):
            places.append((name, index))
    Random(0).shuffle(places)
    remaining = iter(places)  # Shared by the mistakes, so that no line gets two.
    for pattern, replacement in mistakes:
        for name, index in remaining:
            files[name][index], changed = re.subn(pattern, replacement, files[name][index], count=1)
            if changed:
                break
    return _zip(files, comment="Simulated system with mistakes")


def _predict(gold_folders: Sequence[Path], kind: str, skill: float, seed: int) -> dict[str, list[str]]:
    """The lines of each file that a system of this skill would write. The same seed gives the same lines."""
    if kind not in _ERROR_RATES:
        raise ValueError(f"Cannot simulate {kind!r} files. Choose one of: {', '.join(_ERROR_RATES)}.")
    if not 0 <= skill <= 1:
        raise ValueError(f"Skill must be from 0 to 1, not {skill}.")
    worst, best = _ERROR_RATES[kind]
    error_rate = worst + (best - worst) * skill
    rng = Random(f"{kind} {seed}")
    predict = _predict_events if kind == "ann" else _predict_lines
    files = {}
    for folder in gold_folders:
        for document in read_gold(folder.resolve(), kind):
            files[f"{document.name}.{kind}"] = predict(document, error_rate, rng)
    return files


def _predict_events(document: Document, error_rate: float, rng: Random) -> list[str]:
    """One note's BRAT lines, with events missed and invented, arguments left out, spans moved and values confused."""
    events = [event for event in document.gold if rng.random() >= 0.55 * error_rate * event.difficulty]
    events += _pick_false_positives(document, 0.4 * error_rate, rng)
    lines = []
    span_number = 0
    for number, event in enumerate(events, 1):
        error_chance = error_rate * event.difficulty
        members = []
        for item in (event, *event.arguments):
            optional = item is not event and not item.value
            if optional and rng.random() < 0.5 * error_chance:
                continue
            span_number += 1
            span = item.span
            if item.near_misses and rng.random() < 0.7 * error_chance:
                span = rng.choice(item.near_misses)
            lines.append(f"T{span_number}\t{item.label} {span}")
            if item.value:
                value = item.value
                if rng.random() < 0.5 * error_chance:
                    value = _pick_wrong_label(item.wrong_labels, rng)
                lines.append(f"A{span_number}\t{item.label}Val T{span_number} {value}")
            members.append(f"{_ARGUMENT_ROLES.get(item.label, item.label)}:T{span_number}")
        lines.append(f"E{number}\t{' '.join(members)}")
    return lines


def _predict_lines(document: Document, error_rate: float, rng: Random) -> list[str]:
    """One note's i2b2 lines, with items missed, moved, mislabelled and invented."""
    # An assertion system is given its problems and has nothing to invent, so it mostly mislabels them.
    miss_share = 0.45 if document.false_positives else 0.1
    labels = {}
    for item in document.gold:
        span = item.span
        label = item.label
        if rng.random() < error_rate * item.difficulty:
            mistake = rng.random()
            if mistake < miss_share:
                continue
            if item.near_misses and mistake < 0.85:
                span = rng.choice(item.near_misses)
            elif item.wrong_labels:
                label = _pick_wrong_label(item.wrong_labels, rng)
            else:
                continue
        labels[span] = label
    for item in _pick_false_positives(document, 0.3 * error_rate, rng):
        labels.setdefault(item.span, item.label)
    return [span % label for span, label in labels.items()]


def _pick_false_positives(document: Document, per_gold_item: float, rng: Random) -> list[Item]:
    """About `per_gold_item` false positives for each of the note's gold items."""
    count = int(per_gold_item * len(document.gold) + rng.random())
    return rng.sample(document.false_positives, min(count, len(document.false_positives)))


def _pick_wrong_label(wrong_labels: Sequence[str], rng: Random) -> str:
    """The most common wrong label half of the time, and otherwise any of them."""
    if rng.random() < 0.5:
        return wrong_labels[0]
    return rng.choice(wrong_labels)


def _zip(files: dict[str, list[str]], comment: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment.encode()
        for name, lines in files.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same from day to day.
            archive.writestr(zipfile.ZipInfo(name), "\n".join([*lines, ""]))
    return buffer.getvalue()
