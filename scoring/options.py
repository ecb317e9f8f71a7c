"""The options of a format: the same names on the command line, in Python and in a challenge's definition."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scoring.problems import UsageError


@dataclass(frozen=True)
class Option:
    """One setting of a format.

    The type of `default` says what it takes: False for a switch, () for a list of words, and text for one word.
    `aliases` are other names for it. It is part of the signature if it `changes_scores`. An option that is added
    to a released format is not `signed_at_default`, so that the format's old signatures stay as they are.
    """

    name: str
    help: str
    default: str | bool | tuple[str, ...] = ""
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    changes_scores: bool = True
    signed_at_default: bool = True

    def parse(self, value: object) -> str | bool | tuple[str, ...]:
        """Return a given value in the type of the default. Raises UsageError if it does not fit."""
        if isinstance(self.default, bool):
            return self._parse_switch(value)
        if isinstance(self.default, tuple):
            return self._parse_list(value)
        return self._parse_word(value)

    def _parse_switch(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise UsageError(f"The option {self.name} must be true or false, not {value!r}.")
        return value

    def _parse_list(self, value: object) -> tuple[str, ...]:
        words = value.split(",") if isinstance(value, str) else value
        if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
            raise UsageError(f"The option {self.name} must be a list of names, such as A,B, not {value!r}.")
        names = {word.strip() for word in words}
        names.discard("")
        return tuple(sorted(names))

    def _parse_word(self, value: object) -> str:
        if self.choices and value not in self.choices:
            raise UsageError(f"The option {self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        if not isinstance(value, str | os.PathLike):
            raise UsageError(f"The option {self.name} must be text, not {value!r}.")
        return str(value)


#: The options that every format has, beside its own.
RANK_BY = Option("rank-by", "the measure that ranks (default: the format's first)")
MEAN_OVER = Option("mean-over", "average the score over these", choices=("documents", "datasets"))


def take_option(option: Option, given: dict[str, Any]) -> Any:
    """Remove an option from those given, however it is spelt, and return its value or None."""
    value = None
    for name in list(given):
        if _normalize_name(name) == option.name:
            value = given.pop(name)
    return value


def parse_options(format_name: str, options: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return every option's value by its name. Dashes and underscores are alike, and None means the default."""
    if not isinstance(given, Mapping):
        raise UsageError(f"Options must be a table of names and values, not {given!r}.")
    by_name = {}
    for declared in options:
        for name in (declared.name, *declared.aliases):
            by_name[_normalize_name(name)] = declared
    values: dict[str, Any] = {option.name: option.default for option in options}
    for name, value in given.items():
        option = by_name.get(_normalize_name(name))
        if option is None:
            known = f"Its options are: {', '.join(values)}." if values else "It has no options."
            raise UsageError(f"The format {format_name} has no option {name!r}. {known}")
        if value is not None:
            values[option.name] = option.parse(value)
    return values


def as_word(value: str | bool | tuple[str, ...]) -> str:
    """Return an option's value as it is written in a flag or a signature."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    return ",".join(value)


def _normalize_name(name: str) -> str:
    return str(name).lstrip("-").replace("_", "-")
