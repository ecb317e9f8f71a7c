"""A dataset version's declaration: as the engine takes it, and as an organizer writes and reads it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import scoring
from challenge.models import DatasetVersion
from challenge.refusals import Invalid

NOTHING_DECLARED = scoring.Declaration()


def declaration_from(keys: Mapping[str, Any], place: str = "") -> scoring.Declaration:
    """Make a declaration of the keys that are set. Raise `Invalid`, naming `place`, if they do not go together."""
    try:
        return scoring.Declaration.from_json({key: value for key, value in keys.items() if value})
    except scoring.UsageError as error:
        raise Invalid(f"{place}: {error}" if place else str(error)) from None


def stored_declaration(version: DatasetVersion) -> scoring.Declaration:
    """Return the declaration that the version is read by. It names its formats, so no new plug-in changes that."""
    if not version.declaration:
        return scoring.frozen_declaration(version.kinds)
    return scoring.Declaration.from_json(version.declaration)


def declared_parts(version: DatasetVersion) -> scoring.Declaration:
    """Return what the organizer declared for the version, which is empty if its parts were recognized."""
    return replace(stored_declaration(version), formats=())


def in_words(declaration: scoring.Declaration) -> list[tuple[str, str]]:
    """Return each key that is set, with its value as text."""
    pairs = []
    for key, value in declaration.to_json().items():
        if isinstance(value, list):
            value = ", ".join(value)
        pairs.append((key, "yes" if value is True else value))
    return pairs
