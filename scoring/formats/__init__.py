"""The formats that come with the engine, and those that installed packages add."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from scoring.format import Format, OneFileFormat, StandoffFormat
from scoring.formats.brat_entities import BratEntities
from scoring.formats.brat_events import BratEvents
from scoring.formats.brat_relations import BratRelations
from scoring.formats.conll import Conll
from scoring.formats.i2b2_assertions import I2b2Assertions
from scoring.formats.i2b2_concepts import I2b2Concepts
from scoring.formats.i2b2_relations import I2b2Relations
from scoring.formats.labels import Labels
from scoring.problems import UsageError

ENTRY_POINT_GROUP = "sharedtask.formats"

_CLASSES: tuple[type[Format], ...] = (
    BratEvents,
    I2b2Concepts,
    I2b2Assertions,
    I2b2Relations,
    BratEntities,
    BratRelations,
    Labels,
    Conll,
)
BUILT_IN = {format.name: format for format in _CLASSES}


def available_formats() -> dict[str, type[Format]]:
    """Every format that can be used, by name."""
    return BUILT_IN | _plug_ins()[0]


def format_class(name: str) -> type[Format]:
    if name in BUILT_IN:
        return BUILT_IN[name]
    working, broken = _plug_ins()
    if name in working:
        return working[name]
    if name in broken:
        raise UsageError(broken[name])
    raise UsageError(f"There is no format {name!r}. Choose from: {', '.join(available_formats())}.")


def get_format(name: str, options: Mapping[str, Any] | None = None) -> Format:
    """A format with its options, which are named like its flags."""
    return format_class(name)(options)


@cache
def _plug_ins() -> tuple[dict[str, type[Format]], dict[str, str]]:
    """The installed formats, and why any could not be loaded. A broken package must not stop the others."""
    import logging
    from importlib.metadata import entry_points

    working: dict[str, type[Format]] = {}
    broken: dict[str, str] = {}
    for point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            format = point.load()
            if not (isinstance(format, type) and issubclass(format, StandoffFormat | OneFileFormat)):
                raise TypeError("it is not a subclass of StandoffFormat or OneFileFormat")
            if format.name != point.name:
                raise ValueError(f"its class is named {format.name!r}; give the entry point the same name")
            if point.name in BUILT_IN or point.name in working:
                raise ValueError("another format has that name")
            format()
            working[point.name] = format
        except Exception as error:
            broken[point.name] = f"The format {point.name} ({point.value}) cannot be loaded: {error}."
            logging.getLogger(__name__).warning(broken[point.name])
    return working, broken
