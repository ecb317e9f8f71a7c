"""Finds the document that an id in a table names, and reports the ids that name none."""

from collections.abc import Collection, Mapping
from functools import cached_property

from scoring.reading import Reading
from scoring.text import fold
from scoring.wording import clip, listing, pluralize


class DocumentIds:
    """The ids of some documents. Letter case may differ, unless that alone tells two documents apart."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def find(self, written_id: str) -> str | None:
        if written_id in self._names:
            return written_id
        return self._by_folded.get(fold(written_id))

    @cached_property
    def _by_folded(self) -> dict[str, str | None]:
        by_folded: dict[str, str | None] = {}
        for name in self._names:
            folded = fold(name)
            by_folded[folded] = None if folded in by_folded else name
        return by_folded


def report_unknown_ids(unknown_ids: Mapping[str, int], unanswered: Collection[str], reading: Reading) -> None:
    """Report the ids that name no document, each given with its first line.

    One that a spreadsheet has evidently altered, such as 7 or 7.0 for an unanswered 007, is an error. The rest share
    one warning.
    """
    unanswered_by_number = {name.lstrip("0"): name for name in unanswered if name.isdecimal()}
    ignored = []
    for written_id, line in unknown_ids.items():
        number = written_id.removesuffix(".0").lstrip("0")
        meant = unanswered_by_number.get(number)
        if meant:
            message = f"The id {clip(written_id)} looks like {clip(meant)} turned into a number. Keep ids as text."
            reading.error(line, "altered-id", message)
        else:
            ignored.append(written_id)
    if ignored:
        first_line = unknown_ids[ignored[0]]
        message = f"Ignored {pluralize(len(ignored), 'row')} for no known document: {listing(ignored)}."
        reading.warning(first_line, "unknown-documents", f"{message} Check the ids and the test set.")
