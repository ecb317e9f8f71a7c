"""What an organizer says about a dataset: which files and columns are inputs, and which are answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from scoring.formats.readers.table.columns import plain_heading
from scoring.problems import UsageError
from scoring.wording import clip


@dataclass(frozen=True)
class Declaration:
    """The parts of a dataset; see docs/datasets.md. Raises UsageError if they contradict each other.

    `inputs`, `answers` and `background` are patterns of paths. `formats` names the only formats that may be asked what
    a file is, so that one that is installed later changes nothing; `describe_dataset` fills it in.
    """

    inputs: Sequence[str] = ()
    answers: Sequence[str] = ()
    background: Sequence[str] = ()
    id_column: str = ""
    input_columns: Sequence[str] = ()
    answer_columns: Sequence[str] = ()
    slice_columns: Sequence[str] = ()
    group_column: str = ""
    lines: bool = False
    formats: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _checked_value(field.name, getattr(self, field.name), field.default)
            object.__setattr__(self, field.name, value)
        if self.lines and self.columns:
            raise UsageError("Parallel lines have no columns. Declare either lines or columns.")
        if self.lines and self.background:
            raise UsageError("Parallel lines have no background files. Leave a background line's answer empty instead.")
        released = {plain_heading(name) for name in (self.id_column, *self.input_columns)}
        for name in self.answer_columns:
            if plain_heading(name) in released:
                raise UsageError(f"The column {clip(name)} is an answer, so it cannot also be the id or an input.")

    @property
    def columns(self) -> list[str]:
        """Every column that it names."""
        names = [self.id_column, *self.input_columns, *self.answer_columns, *self.slice_columns, self.group_column]
        return [name for name in dict.fromkeys(names) if name]

    @property
    def is_empty(self) -> bool:
        """Whether it names no part, which leaves them to be recognized."""
        return not (self.inputs or self.answers or self.background or self.columns or self.lines)

    def to_json(self) -> dict[str, Any]:
        """Return the keys that are set, as JSON and TOML hold them."""
        data = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if value:
                data[field.name] = list(value) if isinstance(value, tuple) else value
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Declaration":
        keys = [field.name for field in fields(cls)]
        for key in data:
            if key not in keys:
                raise UsageError(f"A declaration has no key {key!r}. Its keys are: {', '.join(keys)}.")
        return cls(**data)


def _checked_value(key: str, value: object, default: object) -> object:
    """Return a value in the type of its default. One word may stand for a list of one."""
    if value is None:
        return default
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise UsageError(f"{key} must be true or false, not {value!r}.")
        return value
    if isinstance(default, str):
        if not isinstance(value, str):
            raise UsageError(f"{key} must be the heading of one column, not {value!r}.")
        return value.strip()
    words = [value] if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise UsageError(f"{key} must be a list of names, not {value!r}.")
    return tuple(dict.fromkeys(word.strip() for word in words if word.strip()))
