"""Reads the scores that a script wrote into its output folder."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from scoring.formats.readers.table.table import possible_tables
from scoring.limits import MB, Limits
from scoring.measures.outside import OutsideScore, score_fault
from scoring.problems import ProblemCollector
from scoring.reading import Reading
from scoring.text import decode
from scoring.wording import clip, listing, size_in_words

DOCUMENTS = "documents.csv"
LARGEST_FILE = 30 * MB
_LINE_END = re.compile(r"\r\n?")


class NotScored(Exception):
    """The script gave no usable scores for a run. The message names the cause."""


def read_scores(folder: Path, measures: Sequence[str]) -> tuple[dict[str, OutsideScore], list[str]]:
    """Return the score under each of these measures, and the other names that the script wrote."""
    file_name, totals = _read_totals(folder)
    columns = _read_documents(folder / DOCUMENTS)
    scores = {}
    for name in measures:
        if name not in totals:
            found = listing(totals) or "nothing"
            cure = "If the script is not meant to give it, mark the measure as imported, or pass --measures."
            raise NotScored(f"{file_name} has no score for {name}. It has: {found}. {cure}")
        values = {}
        for document, (line, cell) in columns.get(name.lower(), {}).items():
            values[document] = _number(cell, f"{DOCUMENTS}:{line}", name)
        scores[name] = OutsideScore(_number(totals[name], file_name, name), values)
        if fault := score_fault(name, scores[name]):
            raise NotScored(fault)
    known = {name.lower() for name in measures}
    others = [name for name in totals | columns if name.lower() not in known]
    return scores, others


def _read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise NotScored(f"{path.name} is larger than the limit of {size_in_words(LARGEST_FILE)}.")
    text = decode(path.read_bytes()).removeprefix("\N{BYTE ORDER MARK}")
    return _LINE_END.sub("\n", text)


def _read_totals(folder: Path) -> tuple[str, dict[str, object]]:
    """Return the name of the file of totals, and what it gives for each name. As in CodaLab, JSON comes first."""
    if (folder / "scores.json").is_file():
        return "scores.json", _totals_in_json(_read_text(folder / "scores.json"))
    if (folder / "scores.txt").is_file():
        return "scores.txt", _totals_in_lines(_read_text(folder / "scores.txt"))
    raise NotScored("The script wrote neither scores.json nor scores.txt into OUTPUT, which is its last argument.")


def _totals_in_json(text: str) -> dict[str, object]:
    try:
        totals = json.loads(text, object_pairs_hook=lambda pairs: _each_name_once(pairs, "scores.json"))
    except (ValueError, RecursionError) as error:
        raise NotScored(f"scores.json is not JSON: {error}.") from None
    if not isinstance(totals, dict):
        raise NotScored('scores.json must give a number for each name, as {"accuracy": 0.5} does.')
    return totals


def _totals_in_lines(text: str) -> dict[str, object]:
    pairs: list[tuple[str, object]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        name, colon, value = line.partition(":")
        if not colon:
            raise NotScored(f"scores.txt:{number}: Write each line as “name: number”.")
        pairs.append((name.strip(), value.strip()))
    return _each_name_once(pairs, "scores.txt")


def _each_name_once(pairs: list[tuple[str, object]], file_name: str) -> dict[str, object]:
    by_name = {}
    for name, value in pairs:
        if name in by_name:
            raise NotScored(f"{file_name} has “{clip(name)}” twice. Give each name once.")
        by_name[name] = value
    return by_name


def _read_documents(path: Path) -> dict[str, dict[str, tuple[int, str]]]:
    """Return each filled cell with its line, by column in lower case and then by document."""
    if not path.is_file():
        return {}
    for table in possible_tables(_read_text(path)):
        lowered = [name.lower() for name in table.names]
        if table.is_at_top and "id" in lowered:
            break
    else:
        raise NotScored(f"{DOCUMENTS} needs a header with the column “id”, and a column for each measure.")
    _each_name_once([(name, None) for name in lowered if name], DOCUMENTS)
    id_column = lowered.index("id")
    problems = ProblemCollector()
    reading = Reading(problems, Limits(), {})
    reading.file = DOCUMENTS

    columns: dict[str, dict[str, tuple[int, str]]] = {}
    seen = set()
    for line, cells in table.rows(id_column, reading):
        document = cells[id_column]
        if document in seen:
            raise NotScored(f"{DOCUMENTS}:{line}: “{clip(document)}” has a second row. Give each document one.")
        seen.add(document)
        for position, name in enumerate(lowered):
            if name and position != id_column and cells[position]:
                columns.setdefault(name, {})[document] = (line, cells[position])
    if problems.errors:
        raise NotScored(str(problems.as_list()[0]))
    return columns


def _number(written: object, place: str, name: str) -> float:
    fault = NotScored(f"{place}: {name} is “{clip(str(written))}”. Write a number such as 0.5.")
    if isinstance(written, bool) or not isinstance(written, int | float | str):
        raise fault
    try:
        return float(written)
    except (ValueError, OverflowError):
        raise fault from None
