"""The formats that come with the engine, and those that installed packages add."""

from collections import UserDict
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from scoring.format import Format, OneFileFormat, StandoffFormat
from scoring.formats.files import Files
from scoring.problems import UsageError

ENTRY_POINT_GROUP = "sharedtask.formats"


class _LazyFormats(UserDict[str, Any]):
    """Format classes by name. One that is given as `module:Class` is imported when it is asked for.

    A command needs one format, and importing them all would take a twentieth of its time.
    """

    def __getitem__(self, name: str) -> type[Format]:
        format = self.data[name]
        if isinstance(format, str):
            module, class_name = format.split(":")
            format = getattr(import_module(f"{__name__}.{module}"), class_name)
        return cast("type[Format]", format)


BUILT_IN: Mapping[str, type[Format]] = _LazyFormats(
    {
        "brat-events": "brat_events:BratEvents",
        "i2b2-concepts": "i2b2_concepts:I2b2Concepts",
        "i2b2-assertions": "i2b2_assertions:I2b2Assertions",
        "i2b2-relations": "i2b2_relations:I2b2Relations",
        "brat-entities": "brat_entities:BratEntities",
        "brat-relations": "brat_relations:BratRelations",
        "labels": "labels:Labels",
        "conll": "conll:Conll",
        "xml-entities": "xml_entities:XmlEntities",
        "numbers": "numbers:Numbers",
        "texts": "texts:GeneratedTexts",
        "tuples": "tuples:Tuples",
        "rankings": "rankings:Rankings",
    }
)
#: The kinds of file that the built-in standoff formats read.
STANDOFF_KINDS = frozenset({"ann", "con", "ast", "rel"})

# Type checkers would accept any misspelt name of a module that has a `__getattr__`.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> type[Format]:
        """Return a built-in format by its class's name, as in `from scoring.formats import Labels`."""
        for format_name, path in BUILT_IN.data.items():
            if str(path).endswith(f":{name}"):
                return BUILT_IN[format_name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def available_formats() -> dict[str, type[Format]]:
    """Return the class of every format that scores runs, by name."""
    working, _broken = _load_plug_ins()
    return {**BUILT_IN, **working}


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
