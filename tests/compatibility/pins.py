"""Reads what release 0.1 did, and compares the present with it. Additions pass; anything lost or changed fails."""

import json
import math
import os
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).parents[2]
RELEASE = ROOT / "tests/data/releases/0.1"
# Sentences for people may be reworded.
PROSE = {"message", "reason", "detail", "happenings"}


def frozen(name):
    """The content of one of the release's JSON files."""
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def as_json(value):
    return json.loads(json.dumps(value, default=str))


def recorded(name, present):
    """What the release gave in place of `present`.

    With RECORD_RELEASE set, a missing file is first written from `present`. A file that exists is never replaced.
    """
    path = RELEASE / "recorded" / f"{name}.json"
    if os.environ.get("RECORD_RELEASE") and not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(as_json(present), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))


def losses(then, now, place=""):
    """Yield a line for each value in `then` that `now` lacks or has changed. `now` may have more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{place}/{key} is gone"
            elif key not in PROSE or isinstance(value, dict):
                yield from losses(value, now[key], f"{place}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for position, value in enumerate(then):
            yield from losses(value, now[position], f"{place}/{position}")
    elif not _same(then, now):
        yield f"{place} was {then!r}, and is {now!r}"


def _same(then, now):
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, abs_tol=1e-9)
    return then == now


def assert_unbroken(breaks):
    lines = list(breaks)
    assert not lines, "This breaks what was written against release 0.1:\n" + "\n".join(lines)


def assert_as_recorded(name, present):
    assert_unbroken(losses(recorded(name, present), as_json(present)))


def present_keys(keys):
    """Names as the keys of a table, so that `losses` lets more be added and their order change."""
    return dict.fromkeys(keys, True)


def without(keys, value):
    """A copy of JSON data that has None for these keys at any depth, so that only their presence is compared."""
    if isinstance(value, list):
        return [without(keys, item) for item in value]
    if not isinstance(value, dict):
        return value
    copy = {}
    for key, item in value.items():
        copy[key] = None if key in keys else without(keys, item)
    return copy


def sharedtask(*words):
    """Run `python -m sharedtask` in this process, and return its exit status. Not for the commands of a site."""
    with patch.object(sys, "argv", ["sharedtask", *map(str, words)]):
        try:
            runpy.run_module("sharedtask", run_name="__main__")
        except SystemExit as stop:
            return stop.code or 0
    return 0


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
