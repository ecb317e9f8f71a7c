"""Receipts: what a team is told about its upload."""

from dataclasses import dataclass
from datetime import datetime

from challenge.models import Task, Team
from challenge.services.mail import new_occasion, queue_mail, team_emails
from submissions.models import Run
from submissions.policy.runs import is_on_time, takes_unofficial_runs
from submissions.policy.tracks import track_of

Status = Run.Status


@dataclass(frozen=True)
class Receipt:
    """The answer to an upload."""

    run: Run
    #: Whether the team had sent the same bytes before. Then `run` is that earlier one.
    repeated: bool = False
    #: Whether this repeat declared other resources than the earlier run, which keeps its own.
    declaration_ignored: bool = False


def earlier_receipt(task: Task, team: Team, sha256: str, arrival: datetime) -> Receipt | None:
    """Return the receipt of an earlier upload of the same bytes, if it answers this upload too.

    A late run's receipt does so only while the new upload would be late as well: not after an extension, for example.
    """
    statuses = [Status.COUNTED, Status.DISQUALIFIED, Status.UNOFFICIAL]
    if not is_on_time(task, team, arrival) and not takes_unofficial_runs(task, arrival):
        statuses.append(Status.LATE)
    same_bytes = Run.objects.filter(task=task, team=team, file__sha256=sha256, status__in=statuses)
    first = same_bytes.order_by("slot", "pk").first()
    if first is None:
        return None
    return Receipt(first, repeated=True)


def mail_receipt(run: Run, now: datetime, *, again: bool = False) -> None:
    """Queue the run's receipt for its team.

    It goes out once for each status and slot that the run has. With `again`, it goes out in any case: an organizer
    can bring a run back to a status that it had before.
    """
    assert run.team is not None
    challenge = run.task.challenge
    key = f"run:{run.pk}:{run.status}:{run.slot}"
    if again:
        key = new_occasion(key)
    queue_mail(challenge, key, team_emails(run.team), "receipt", now, run=run, track=track_of(run, challenge))
