"""What a result page is built from."""

from dataclasses import dataclass
from datetime import datetime

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from challenge.policy.users import Person
from submissions.services.results.board import Board, Track


@dataclass(frozen=True)
class Visit:
    """`which` is the edition that the address names, if it names one."""

    person: Person
    board: Board
    now: datetime
    query: QueryDict
    which: str | None = None

    def url(self, page: str, **query: str) -> str:
        """Another page of the same edition."""
        task = self.board.task
        address = reverse(page, args=[task.challenge.slug, task.name, *([self.which] if self.which else [])])
        return f"{address}?{urlencode(query)}" if query else address

    def titled(self, title: str, track: Track) -> str:
        """A table's title has to stand alone in a paper."""
        within = f", {track.title.lower()}" if len(self.board.tracks) > 1 else ""
        return f"{title} ({self.board.task}{within})"

    def heading(self, title: str, track: Track) -> str:
        return f"{title}: {track.title.lower()}" if len(self.board.tracks) > 1 else title
