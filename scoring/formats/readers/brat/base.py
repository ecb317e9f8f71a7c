"""The base class of the BRAT formats."""

from collections.abc import Mapping
from typing import Any, ClassVar

from scoring.format import StandoffFormat
from scoring.formats.readers.brat.scheme import Scheme, load_scheme, parse_scheme
from scoring.formats.readers.brat.syntax import TABBED_SPAN
from scoring.options import Option
from scoring.reading import Reading, Vocabulary
from scoring.text import BOM

SCHEME = Option("scheme", "an annotation.conf, or sdoh (default: the one beside the gold)", changes_scores=False)


class BratFormat(StandoffFormat):
    """What the BRAT formats share: the kind of file and the scheme."""

    run_kind = "ann"
    scheme_file = "annotation.conf"
    accepts: ClassVar[tuple[Option, ...]] = (SCHEME,)

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(options)
        self.scheme: Scheme | None = None
        if self.options["scheme"]:
            self.scheme = load_scheme(self.options["scheme"])

    @property
    def vocabulary(self) -> Vocabulary:
        return self.scheme.vocabulary() if self.scheme else {}

    def use_scheme(self, content: str, reading: Reading) -> None:
        if self.options["scheme"]:
            return
        scheme = parse_scheme(content)
        if not scheme.types:
            message = "This defines no types, so any label is accepted. List them under [entities] or [events]."
            reading.warning(None, "empty-scheme", message)
        elif self.scheme and self.scheme != scheme:
            message = "This scheme differs from another annotation.conf of the same task. Make them equal."
            reading.error(None, "conflicting-schemes", message)
        else:
            self.scheme = scheme

    def fit_text(self, text: str, gold: str) -> str:
        # Tools disagree on whether a byte order mark and carriage returns count, and files get converted.
        if "\r" not in text and not text.startswith(BOM):
            return text
        unmarked = text.removeprefix(BOM)
        readings = (text, unmarked, text.replace("\r\n", "\n"), unmarked.replace("\r\n", "\n"))
        spans = [found for line in gold.split("\n") if (found := TABBED_SPAN.fullmatch(line))]
        best = max(readings, key=lambda note: sum(note[int(span[3]) : int(span[4])] == span[6] for span in spans))
        return best.ljust(len(text))
