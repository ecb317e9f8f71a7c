"""Reads a definition file, and explains what is wrong with its keys."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import (
    ValidationError,
)

from challenge.definition.schema import FORMAT_VERSION, Definition, Table
from challenge.refusals import Invalid


def read_text(path: Path) -> str:
    """Read a text file as editors save it: UTF-8 with or without a byte order mark, UTF-16, or Windows-1252."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def read_definition(path: Path) -> Definition:
    """Parse a definition file. Raise `Invalid`, with a message for each wrong key, if it does not fit the schema."""
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{path.name} is not valid TOML: {error}.") from None
    if data.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise Invalid(f"This sharedtask reads format_version = {FORMAT_VERSION}. Correct the file, or upgrade.")
    try:
        return Definition.model_validate(data)
    except ValidationError as error:
        messages = [_explain(fault) for fault in error.errors()]
        distinct_messages = dict.fromkeys(messages)
        raise Invalid(*distinct_messages) from None


def suggestion(name: str, known: list[str]) -> str:
    """Return a sentence that helps with an unknown name: the nearest known name, or else all of them."""
    nearest = difflib.get_close_matches(name, known, n=1)
    if nearest:
        return f"Did you mean “{nearest[0]}”?"
    if known:
        return f"Choose from: {', '.join(known)}."
    return "Define it first."


def _explain(fault: Any) -> str:
    """Turn one of pydantic's errors into a sentence that starts with the key's dotted path."""
    keys = [str(key) for key in fault["loc"] if key != "[key]"]
    place = ".".join(keys)
    if fault["type"] == "extra_forbidden":
        known_keys = list(_table_at(keys).model_fields)
        return f"{place}: unknown key. {suggestion(keys[-1], known_keys)}"
    if fault["type"] == "missing":
        return f"{place}: this key is required. Add it."
    if fault["type"] == "string_pattern_mismatch":
        return f"{place}: use up to 50 letters, digits, hyphens and underscores."
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."


def _table_at(keys: list[str]) -> type[Table]:
    """Return the kind of table that the last of these keys stands in, such as `TaskTable` for tasks.NAME.KEY."""
    if len(keys) <= 1:
        return Definition
    # The table's class is somewhere inside the top-level key's type, as in `dict[Name, TaskTable]`.
    pending: list[Any] = [Definition.model_fields[keys[0]].annotation]
    while pending:
        annotation = pending.pop()
        if isinstance(annotation, type) and issubclass(annotation, Table):
            return annotation
        pending += get_args(annotation)
    return Definition
