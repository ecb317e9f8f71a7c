"""The base class of the BRAT formats."""

from collections.abc import Mapping
from typing import Any, ClassVar

from scoring.format import StandoffFormat
from scoring.formats.readers.brat.details import Scored
from scoring.formats.readers.brat.file import BratFile
from scoring.formats.readers.brat.scheme import Scheme, load_scheme, parse_scheme
from scoring.formats.readers.brat.syntax import TABBED_SPAN
from scoring.formats.span_options import FRAGMENTS, IGNORE_REPEATS
from scoring.options import Option
from scoring.reading import Reading, Vocabulary
from scoring.text import BOM, fold_label

SCHEME = Option("scheme", "an annotation.conf, or sdoh (default: the one beside the gold)", changes_scores=False)


class BratFormat(StandoffFormat):
    """What the BRAT formats share: the kind of file, the scheme and the reader."""

    run_kind = "ann"
    scheme_file = "annotation.conf"
    accepts: ClassVar[tuple[Option, ...]] = (SCHEME, IGNORE_REPEATS, FRAGMENTS)
    #: Whether the values of a span's attributes are its subtype.
    has_subtypes: ClassVar[bool] = False

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(options)
        self.scheme: Scheme | None = None
        if self.options["scheme"]:
            self.scheme = load_scheme(self.options["scheme"])
        attributes = None
        if "attributes" in self.options:
            attributes = {fold_label(name) for name in self.options["attributes"]}
        self._scored = Scored(
            fragments=self.options.get("fragments") == "exact",
            attributes=attributes,
            codes=self.options.get("codes", False),
            subtypes=self.has_subtypes,
        )

    def parse(self, content: str, text: str, reading: Reading) -> BratFile:
        """Return the spans, events and relations of a file, read under this task's scheme and options."""
        aliases = self.scheme.aliases if self.scheme else {}
        return BratFile(content, text, reading, self._scored, aliases)

    @property
    def vocabulary(self) -> Vocabulary:
        if self.scheme is None:
            return {}
        return self.scheme.vocabulary()

    def use_scheme(self, content: str, reading: Reading) -> None:
        """Take the scheme from an annotation.conf beside the gold, unless the option `scheme` has named one."""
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
        """Return the note with or without its byte order mark and carriage returns, whichever fits most gold spans.

        Tools disagree on whether those count, and files get converted.
        """
        if "\r" not in text and not text.startswith(BOM):
            return text
        spans = []
        for line in gold.split("\n"):
            found = TABBED_SPAN.fullmatch(line)
            if found:
                _id, _type, start, end, _more, quote = found.groups()
                spans.append((int(start), int(end), quote))

        def fitting_spans(variant: str) -> int:
            return sum(variant[start:end] == quote for start, end, quote in spans)

        without_mark = text.removeprefix(BOM)
        variants = (text, without_mark, text.replace("\r\n", "\n"), without_mark.replace("\r\n", "\n"))
        best = max(variants, key=fitting_spans)
        return best.ljust(len(text))
