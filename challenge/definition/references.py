"""Checks that what a definition names exists, and reads a milestone's reference to another."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from challenge.definition.rankings import weight_faults
from challenge.definition.reading import suggestion
from challenge.definition.schema import Definition
from challenge.models.challenges import validate_timezone

_NAME_AND_OFFSET = re.compile(r"([\w-]+?)\s*([+-]\s*\d+\s*[A-Za-z][\s\w+-]*)")


class Follows(NamedTuple):
    """A milestone's time as the name of another milestone and an offset from it, which may be empty."""

    base: str
    offset: str


def reference_faults(definition: Definition) -> Iterator[str]:
    """Yield an error for each name that refers to nothing, and for each agreement without exactly one text."""

    def unknown(place: str, names: Iterable[str | None], kind: str) -> Iterator[str]:
        """Yield an error for each of the names, at `place` in the file, that no item of this kind has."""
        known = list(getattr(definition, f"{kind}s"))
        for name in names:
            if name is not None and name not in known:
                yield f"{place}: there is no {kind} “{name}”. {suggestion(name, known)}"

    try:
        validate_timezone(definition.timezone)
    except ValidationError as error:
        yield f"timezone: {error.messages[0]}"
    try:
        if definition.contact:
            validate_email(definition.contact)
    except ValidationError:
        yield "contact: write one email address, such as organizers@example.org."
    yield from unknown("registration", [definition.registration_opens, definition.registration_closes], "milestone")
    if definition.tracks:
        yield from unknown("tracks", [definition.tracks.resources_due], "milestone")
    if definition.papers:
        yield from unknown("papers", [definition.papers.due], "milestone")
    for name, milestone in definition.milestones.items():
        when = parse_when(milestone.at, definition.milestones)
        if isinstance(when, Follows):
            yield from unknown(f"milestones.{name}", [when.base], "milestone")
    for name, agreement in definition.agreements.items():
        yield from unknown(f"agreements.{name}", [agreement.destroy_by], "milestone")
        if bool(agreement.text) == bool(agreement.text_file):
            yield f"agreements.{name}: give either text or text_file."
    for name, dataset in definition.datasets.items():
        yield from unknown(f"datasets.{name}", dataset.agreements, "agreement")
    for name, release in definition.releases.items():
        yield from unknown(f"releases.{name}", release.datasets, "dataset")
        yield from unknown(f"releases.{name}", [release.at, release.until], "milestone")
        yield from unknown(f"releases.{name}", release.agreements, "agreement")
    for name, task in definition.tasks.items():
        yield from unknown(f"tasks.{name}", task.datasets, "dataset")
        yield from unknown(f"tasks.{name}", [task.opens, task.due, task.results], "milestone")
    for name, ranking in definition.rankings.items():
        yield from unknown(f"rankings.{name}", ranking.tasks, "task")
        yield from weight_faults(ranking, f"rankings.{name}")


def parse_when(when: datetime | str, names: Mapping[str, object]) -> datetime | Follows:
    """Read a milestone's `at` as a time, or as a reference such as "test-data + 24h".

    `names` has the milestones' names as its keys. The base that is returned need not be one of them.
    """
    if isinstance(when, datetime):
        return when
    when = when.strip()
    if when in names:
        return Follows(when, "")
    try:
        return datetime.fromisoformat(when)
    except ValueError:
        pass
    # Names may hold hyphens and digits, so the longest known name wins over the general pattern.
    for name in sorted(names, key=len, reverse=True):
        if re.match(rf"{re.escape(name)}(\s*\+|\s+-|-\d+\s*[smhd]$)", when):
            spaced_offset = when.removeprefix(name).strip()
            offset = re.sub(r"([+-])\s+", r"\1", spaced_offset)  # "+ 24h" becomes "+24h".
            return Follows(name, offset)
    match = _NAME_AND_OFFSET.fullmatch(when)
    if match:
        return Follows(base=match[1], offset=match[2])
    return Follows(when, "")
