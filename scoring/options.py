"""The options of a format: the same names on the command line, in Python and in a challenge's definition."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scoring.problems import UsageError


@dataclass(frozen=True)
class Option:
    """The default's type says what it takes: False for a switch, () for a list of words, else one word."""

    name: str
    help: str
    default: str | bool | tuple[str, ...] = ""
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    changes_scores: bool = True

    def parse(self, value: object) -> str | bool | tuple[str, ...]:
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise UsageError(f"The option {self.name} must be true or false, not {value!r}.")
            return value
        if isinstance(self.default, tuple):
            words = value.split(",") if isinstance(value, str) else value
            if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
                raise UsageError(f"The option {self.name} must be a list of names, such as A,B, not {value!r}.")
            return tuple(sorted({word.strip() for word in words} - {""}))
        if self.choices and value not in self.choices:
            raise UsageError(f"The option {self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        if not isinstance(value, str | os.PathLike):
            raise UsageError(f"The option {self.name} must be text, not {value!r}.")
        return str(value)


def parse_options(format_name: str, options: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value by its name. Dashes and underscores are alike, and None means the default."""
    if not isinstance(given, Mapping):
        raise UsageError(f"Options must be a table of names and values, not {given!r}.")
    by_name = {_plain(name): option for option in options for name in (option.name, *option.aliases)}
    values: dict[str, Any] = {option.name: option.default for option in options}
    for name, value in given.items():
        option = by_name.get(_plain(name))
        if option is None:
            known = f"Its options are: {', '.join(values)}." if values else "It has no options."
            raise UsageError(f"The format {format_name} has no option {name!r}. {known}")
        if value is not None:
            values[option.name] = option.parse(value)
    return values


def as_word(value: str | bool | tuple[str, ...]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else ",".join(value)


def _plain(name: str) -> str:
    return str(name).lstrip("-").replace("_", "-")
