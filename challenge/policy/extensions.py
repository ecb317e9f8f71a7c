"""When a team may be given more time: only while it has seen neither the answers nor the scores."""

from datetime import datetime

from challenge.models import Challenge, Extension, Task, Team
from challenge.policy.answers import team_answer_downloads
from challenge.policy.tasks import blind_scores_are_out, deadline
from challenge.refusals import ALLOWED, Verdict


def can_extend(task: Task, team: Team, until: datetime, now: datetime) -> Verdict:
    """Whether the team's deadline for the task may be set to `until`. An extension may always be shortened."""
    if task.challenge.status == Challenge.Status.ARCHIVED:
        return Verdict("archived", "This challenge is archived, so it takes no runs. Reopen it in Settings first.")
    earliest = max(task.due.at, now)
    if until <= earliest:
        when = task.challenge.local(earliest)
        return Verdict("too_early", f"An extension must end after {when}. Choose a later time.")
    if until <= deadline(task, team):
        return ALLOWED
    # Both checks look past `now`: a request that read the clock later may have taken the lock earlier.
    latest_known = max(now, task.scores_shown_at or now)
    return _lacks_answers(task, team, until) and _scores_are_hidden(task, latest_known)


def can_cancel(extension: Extension, now: datetime) -> Verdict:
    """Whether the extension may be cancelled: not once it has run out, since time that a team has had stays its own."""
    if extension.task.due.at < extension.until <= now:
        return Verdict("extension_over", "This extension has already ended. To take a run out, disqualify it.")
    return ALLOWED


def can_still_compete(task: Task, team: Team, arrival: datetime) -> Verdict:
    """Whether an organizer may count a run that the team had ready at `arrival`, whatever its deadline."""
    return _lacks_answers(task, team, arrival) and _scores_are_hidden(task, arrival)


def _lacks_answers(task: Task, team: Team, until: datetime) -> Verdict:
    download = team_answer_downloads(task, team).filter(at__lte=until).first()
    if download:
        return Verdict(
            "has_answers",
            f"Team “{team}” has had the answers to “{task}” since {task.challenge.local(download.at)}. "
            "So it cannot be extended, and only runs that arrived before then can count.",
        )
    return ALLOWED


def _scores_are_hidden(task: Task, instant: datetime) -> Verdict:
    if blind_scores_are_out(task, instant):
        return Verdict("scores_out", f"The scores of “{task}” were out by then. Allow unofficial runs instead.")
    return ALLOWED
