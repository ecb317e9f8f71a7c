"""What a result page is built from."""

from dataclasses import dataclass
from datetime import datetime

from django.http import Http404, QueryDict
from django.urls import reverse

from challenge.models import Task
from challenge.policy.users import Person
from submissions.services.results.board import Board
from submissions.services.results.rows import Track
from submissions.services.results.viewing import PREVIEW, NoSuchEdition, open_board


@dataclass(frozen=True)
class ResultsContext:
    """Who looks at which edition of a task's results, when, and with what choices in the query string."""

    person: Person
    board: Board
    now: datetime
    query: QueryDict
    #: The edition that the URL asks for: a number, "preview", or None for the current one.
    asked_edition: str | None = None

    @classmethod
    def open(
        cls, person: Person, task: Task, now: datetime, query: QueryDict, asked_edition: str | None = None
    ) -> "ResultsContext":
        """Open the task's results for a request. Raises Refusal, or Http404 for an edition that does not exist."""
        try:
            board = open_board(person, task, now, asked_edition)
        except NoSuchEdition as error:
            raise Http404(str(error)) from None
        return cls(person, board, now, query, asked_edition)

    @property
    def is_preview(self) -> bool:
        return self.asked_edition == PREVIEW

    def url(self, url_name: str) -> str:
        """Return the URL of another page of the same edition."""
        task = self.board.task
        arguments = [task.challenge.slug, task.name]
        if self.asked_edition:
            arguments.append(self.asked_edition)
        return reverse(url_name, args=arguments)

    def table_title(self, title: str, track: Track) -> str:
        """Add the task to a title, and the track if there are several, so that the table can stand alone in a paper."""
        if len(self.board.tracks) > 1:
            return f"{title} ({self.board.task}, {track.title.lower()})"
        return f"{title} ({self.board.task})"

    def section_title(self, title: str, track: Track) -> str:
        """Add the track to a title, if there are several."""
        if len(self.board.tracks) > 1:
            return f"{title}: {track.title.lower()}"
        return title
