"""Write a starter's definition file and its sample data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Template

from challenge.starters.discharge_summaries import discharge_summaries
from challenge.starters.social_histories import social_histories
from challenge.starters.visits import conversations, smoking_notes


@dataclass(frozen=True)
class Starter:
    """A ready-made challenge, whose definition is the TOML file of the same name in this folder.

    `sizes` gives the number of sample documents in each dataset, before scaling and rounding.
    """

    description: str
    # Takes a dataset's name and size, and yields each file's name and content.
    generate: Callable[[str, int], Iterator[tuple[str, str]]]
    sizes: dict[str, float]


# The numbers of notes in the real challenge. The sample has a twentieth of them.
_N2C2_SIZES = {
    "mimic-train": 1316,
    "mimic-dev": 188,
    "mimic-test": 373,
    "uw-train": 1751,
    "uw-dev": 259,
    "uw-test": 518,
}

_STARTERS = {
    "i2b2-2010": Starter(
        "Concepts, assertions and relations in discharge summaries, in three chained 24-hour windows",
        discharge_summaries,
        {"training-1": 20, "training-2": 20, "test": 48},
    ),
    "n2c2-2022": Starter(
        "Social determinants of health as BRAT events, with two sources of data and three subtasks",
        social_histories,
        {dataset: size / 20 for dataset, size in _N2C2_SIZES.items()},
    ),
    "classification": Starter(
        "A label for each note in a table, in one task that is ranked by macro F1",
        smoking_notes,
        {"training": 120, "test": 60},
    ),
    "generation": Starter(
        "A summary of each conversation in a table, in one task that is ranked by ROUGE",
        conversations,
        {"training": 120, "test": 60},
    ),
}

# Each starter's description, by name.
STARTERS: dict[str, str] = {name: starter.description for name, starter in _STARTERS.items()}


def write_starter(name: str, directory: Path, start: date, *, notes: float = 1.0) -> Path:
    """Write `challenge.toml` and `data/` into `directory`, and return the definition's path.

    `start` is the day of the first training release, and `notes` scales the number of documents.
    The same arguments always give the same bytes.
    """
    if name not in _STARTERS:
        raise ValueError(f"There is no starter named {name!r}. Choose one of: {', '.join(_STARTERS)}.")
    if not notes > 0:
        raise ValueError(f"notes scales the number of documents, so it must be above 0, not {notes}.")
    definition = directory / "challenge.toml"
    data = directory / "data"
    # These may by now be an organizer's edits and real notes.
    for path in (definition, data):
        if path.exists():
            raise FileExistsError(f"{path} already exists. Move it away, or choose another folder.")

    starter = _STARTERS[name]
    for dataset, size in starter.sizes.items():
        folder = data / dataset
        folder.mkdir(parents=True)
        count = max(1, round(size * notes))
        for filename, content in starter.generate(dataset, count):
            # Bytes, since translated line ends would move every offset.
            (folder / filename).write_bytes(content.encode())

    template = Template(files("challenge.starters").joinpath(f"{name}.toml").read_text(encoding="utf-8"))
    definition.write_bytes(template.substitute(start=f"{start:%Y-%m-%d}").encode())
    return definition
