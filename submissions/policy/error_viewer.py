"""Who may open the error viewer, which shows a run's mistakes in the notes themselves."""

from datetime import datetime

from challenge.policy.challenges import can_organize
from challenge.policy.releases import PURGED, can_read_gold, can_read_texts
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Run
from submissions.policy.runs import can_read_run, can_see_score


def can_see_errors(person: Person, run: Run, now: datetime) -> Verdict:
    """Whether the person may open the run in the error viewer.

    It shows notes with their gold, so a team gets no more there than it may download.
    """
    sees_score = can_see_score(person, run, now)
    if not sees_score:
        return sees_score
    if person.challenge.purged_at:
        return PURGED
    if person.is_organizer:
        return ALLOWED
    reads_gold = (
        can_read_run(person, run, now)
        and can_read_gold(person, run.task, now)
        and can_read_texts(person, run.task, now)
    )
    if reads_gold:
        return reads_gold
    return Verdict(reads_gold.code, f"You can see a run’s errors once you may download its gold. {reads_gold.reason}")


def can_see_hardest_cases(person: Person) -> Verdict:
    """Whether the person may see what all of the top teams missed, which quotes the notes and several teams' runs."""
    if person.is_organizer and person.challenge.purged_at:
        return PURGED
    return can_organize(person)
