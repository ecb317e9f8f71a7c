"""The formats that come with the engine, and those that installed packages add."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from scoring.format import Format, OneFileFormat, StandoffFormat
from scoring.formats.brat_entities import BratEntities
from scoring.formats.brat_events import BratEvents
from scoring.formats.brat_relations import BratRelations
from scoring.formats.conll import Conll
from scoring.formats.files import Files
from scoring.formats.i2b2_assertions import I2b2Assertions
from scoring.formats.i2b2_concepts import I2b2Concepts
from scoring.formats.i2b2_relations import I2b2Relations
from scoring.formats.labels import Labels
from scoring.formats.numbers import Numbers
from scoring.formats.rankings import Rankings
from scoring.formats.texts import GeneratedTexts
from scoring.formats.tuples import Tuples
from scoring.formats.xml_entities import XmlEntities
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
    XmlEntities,
    Numbers,
    GeneratedTexts,
    Tuples,
    Rankings,
)
BUILT_IN = {format.name: format for format in _CLASSES}


def available_formats() -> dict[str, type[Format]]:
    """Return the class of every format that scores runs, by name."""
    working, _broken = _load_plug_ins()
    return BUILT_IN | working


def task_formats() -> dict[str, type[Format]]:
    """Return the class of every format that a task can have: those that score, and `files`."""
    return {**available_formats(), Files.name: available_formats().get(Files.name, Files)}


def format_class(name: str) -> type[Format]:
    """Return the class of the format with this name. Raises UsageError if there is none, or it failed to load."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    working, broken = _load_plug_ins()
    if name in working:
        return working[name]
    if name == Files.name:  # After the plug-ins, since one for an earlier release may have this name.
        return Files
    if name in broken:
        raise UsageError(broken[name])
    raise UsageError(f"There is no format {name!r}. Choose from: {', '.join(task_formats())}.")


def get_format(name: str, options: Mapping[str, Any] | None = None) -> Format:
    """Return a format with its options, which are named like its flags."""
    format = format_class(name)(options)
    format.check_options()
    return format


@cache
def _load_plug_ins() -> tuple[dict[str, type[Format]], dict[str, str]]:
    """Return the installed formats by name, and by name the reason why each other one could not be loaded.

    A broken package is logged, and must not stop the others.
    """
    import logging
    from importlib.metadata import entry_points

    working: dict[str, type[Format]] = {}
    broken: dict[str, str] = {}
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            format = entry_point.load()
            if not (isinstance(format, type) and issubclass(format, StandoffFormat | OneFileFormat)):
                raise TypeError("it is not a subclass of StandoffFormat or OneFileFormat")
            if format.name != entry_point.name:
                raise ValueError(f"its class is named {format.name!r}; give the entry point the same name")
            if entry_point.name in BUILT_IN or entry_point.name in working:
                raise ValueError("another format has that name")
            # It must work with its default options, as datasets are described with those.
            format()
            working[entry_point.name] = format
        except Exception as error:
            broken[entry_point.name] = f"The format {entry_point.name} ({entry_point.value}) cannot be loaded: {error}."
            logging.getLogger(__name__).warning(broken[entry_point.name])
    return working, broken
