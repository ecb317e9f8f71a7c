from datetime import datetime

from challenge.policy.releases import PURGED, can_read_datasets, can_read_texts
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Run
from submissions.policy.runs import can_read_run, can_see_score


def can_see_errors(person: Person, run: Run, now: datetime) -> Verdict:
    """The error viewer shows notes with their gold, so a team gets no more there than it may download."""
    if not (verdict := can_see_score(person, run, now)):
        return verdict
    if person.challenge.purged_at:
        return PURGED
    if person.is_organizer:
        return ALLOWED
    gold = frozenset({run.task.scoring_format.run_kind})
    verdict = (
        can_read_run(person, run)
        and can_read_datasets(person, run.task, gold, now)
        and can_read_texts(person, run.task, now)
    )
    return verdict or Verdict(
        verdict.code, f"You can see a run’s errors once you may download its gold. {verdict.reason}"
    )
