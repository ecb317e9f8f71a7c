"""What a result page is made of: sections, each with some text, tables and figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django import forms

from challenge.refusals import Invalid
from submissions.presenters.results import scopes
from submissions.presenters.results.sheets import Sheet


@dataclass
class Figure:
    """A chart. A table in the same section has its numbers."""

    name: str
    title: str
    #: Makes its plotly description. Only a page calls this, so a download never pays for it.
    draw: Callable[[], dict[str, Any]]
    #: Which edition, runs and p it holds.
    scope: Sequence[scopes.Scope] = ()

    @property
    def file_stem(self) -> str:
        """Its part of a download's name."""
        return scopes.file_stem(self.name, self.scope)

    @property
    def caption(self) -> str:
        """All that a reader needs to know of it, away from its page."""
        return scopes.caption(f"{self.title}.", self.scope)

    @property
    def data_id(self) -> str:
        """The id of the element that holds the description in the page."""
        return f"{self.name}-data"


Block = Sheet | Figure


@dataclass
class Section:
    #: Its id in the page.
    name: str
    title: str
    blocks: Sequence[Block] = ()
    #: Its finding in one sentence, set large.
    lead: str = ""
    #: Smaller paragraphs below the lead. Empty ones are passed over.
    hints: Sequence[str] = ()


@dataclass
class Page:
    sections: Sequence[Section]
    #: Chooses what the page shows.
    form: forms.Form | None = None
    #: Tables that can be downloaded, and stand in no section.
    extra_sheets: Sequence[Sheet] = field(default_factory=list)

    def _blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from section.blocks

    def describe(self, *facts: scopes.Scope) -> None:
        """Say of every table and figure what it holds, before what each says of itself."""
        for block in [*self._blocks(), *self.extra_sheets]:
            own = [fact for fact in block.scope if fact not in facts]
            block.scope = [*facts, *own]

    @property
    def sheets(self) -> list[Sheet]:
        """The tables of all sections."""
        return [block for block in self._blocks() if isinstance(block, Sheet)]

    @property
    def has_figures(self) -> bool:
        return any(isinstance(block, Figure) for block in self._blocks())

    @property
    def is_valid(self) -> bool:
        """Whether the visitor's choices, if the page offers any, are free of errors."""
        return self.form is None or not self.form.errors

    def require_valid(self) -> None:
        """Raise Invalid with every error in the visitor's choices, if there is one."""
        if self.form is None:
            return
        causes = []
        for name, errors in self.form.errors.items():
            causes += [f"{name}: {error}" for error in errors]
        if causes:
            raise Invalid(*causes)
