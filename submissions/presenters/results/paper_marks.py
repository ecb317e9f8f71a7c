"""What result tables say of the teams' papers. It is read afresh, and changes no rank."""

from datetime import datetime
from functools import cached_property

from django.urls import reverse

from challenge.models import Challenge
from submissions.models import Paper
from submissions.policy import papers as policy
from submissions.presenters.results.cells import Cell, Column


class PaperMarks:
    """The marks of one challenge at one moment. Where it asks for no papers, there are none."""

    def __init__(self, challenge: Challenge, now: datetime) -> None:
        self.challenge = challenge
        self.now = now

    @cached_property
    def _counted(self) -> dict[int, Paper]:
        """The papers that count, by their teams' ids."""
        return {paper.team_id: paper for paper in policy.papers_of(self.challenge) if policy.counts(paper)}

    @property
    def columns(self) -> list[Column]:
        return [Column("system_paper", "Paper")] if self.challenge.has_papers else []

    def cells(self, team_id: int | None, *, pseudonymous: bool) -> list[Cell]:
        """Return a team's cells under `columns`. A row under a pseudonym never links to a paper."""
        if not self.challenge.has_papers:
            return []
        if team_id is None:
            return [Cell(None)]
        paper = self._counted.get(team_id)
        if paper is None:
            return [Cell("No (unofficial)" if self.is_unofficial(team_id) else "No")]
        if pseudonymous or not policy.is_public(paper):
            return [Cell("Yes")]
        return [Cell("Yes", href=f"{reverse('papers', args=[self.challenge.slug])}#paper-{paper.pk}")]

    def is_unofficial(self, team_id: int | None) -> bool:
        """Whether the team lacks a paper that is required and due. A baseline has no team, and needs none."""
        if team_id is None or not policy.missing_paper_is_unofficial(self.challenge, self.now):
            return False
        return team_id not in self._counted

    def team_mark(self, team_id: int | None) -> str:
        """Return what follows a team's name in a ranking."""
        return " (unofficial)" if self.is_unofficial(team_id) else ""

    def fields(self, team_id: int | None) -> dict[str, bool]:
        """Return what the API adds to a team's row."""
        if not self.challenge.papers_required:
            return {}
        return {"lacks_paper": self.is_unofficial(team_id)}

    def note(self, team_ids: list[int | None]) -> str:
        """Return the sentence that explains the mark under a table of these teams, or "" if none has it."""
        if any(self.is_unofficial(team_id) for team_id in team_ids):
            return "Unofficial: the team has no paper on its system, which the challenge requires."
        return ""
