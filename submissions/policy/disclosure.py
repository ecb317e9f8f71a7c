"""What public results may say about a team: which teams are listed, under what name, and with which of their words."""

import statistics
from collections.abc import Mapping, Sequence

from challenge.models import Question, Task
from scoring.ranking import TOLERANCE
from submissions.models import Run
from submissions.policy.ranking import TeamRank


def listed_teams(task: Task, ranking: Sequence[TeamRank]) -> set[int | None] | None:
    """Return the ids of the teams that the public sees in a track, or None if it sees all.

    Where only teams above the mean are listed, a team that has no rank is not.
    """
    if not task.above_mean_only:
        return None
    merits = {ranked.run.team_id: ranked.score.merit for ranked in ranking}
    return set(merits) - teams_below_mean(merits)


def teams_below_mean(merits: Mapping[int | None, float]) -> set[int | None]:
    """Return the ids of the teams that did worse than the mean. `merits` are by team id, and larger is better."""
    if not merits:
        return set()
    mean = statistics.fmean(merits.values())
    margin = TOLERANCE * max(1, abs(mean))
    return {team_id for team_id, merit in merits.items() if merit < mean - margin}


def has_pseudonym(run: Run) -> bool:
    return bool(run.team and run.team.pseudonym)


def public_team_name(run: Run) -> str:
    """Return what stands in a leaderboard's Team column. A baseline has no team, so its own name stands there."""
    if run.team:
        return run.team.public_name
    return run.name or "Baseline"


def public_run_name(run: Run) -> str:
    """Return the name that a team gave its run, or "" if the team has a pseudonym, which that name could betray."""
    if run.team is None or has_pseudonym(run):
        return ""
    return run.name


def public_description(run: Run, *, pseudonymous: bool) -> str | None:
    """Return the run's description, or None if it has none that may be shown."""
    return _public_free_text(run.description, pseudonymous)


def public_answer(run: Run, question: Question, *, pseudonymous: bool) -> str | None:
    """Return the run's answer to a question about its system, or None if it has none that may be shown.

    Choices are the organizers' words, so they are shown for every team.
    """
    if question.choices:
        return ", ".join(public_choices(run, question)) or None
    return _public_free_text(", ".join(map(str, _given_answers(run, question))), pseudonymous)


def public_choices(run: Run, question: Question) -> list[str]:
    """Return those of the question's choices that the run has as its answer."""
    given = _given_answers(run, question)
    return [choice for choice in question.choices if choice in given]


def _given_answers(run: Run, question: Question) -> list[object]:
    given = run.answers.get(question.name) or []
    return given if isinstance(given, list) else [given]


def _public_free_text(text: str, pseudonymous: bool) -> str | None:
    """Return what a team typed, unless it has a pseudonym: its own words could give it away."""
    if pseudonymous:
        return None
    return text.strip() or None
