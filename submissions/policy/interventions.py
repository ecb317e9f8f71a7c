"""Which runs an organizer's interventions apply to."""

from django.db.models import Prefetch

from challenge.models import AuditEntry, Challenge, Task
from challenge.policy.extensions import can_still_compete
from challenge.policy.history import has_happened
from submissions.models import Run

Status = Run.Status

# The statuses that a run may have before each intervention.
CAN_BE_ADMITTED = (Status.LATE, Status.OVER_LIMIT)
CAN_BE_DISQUALIFIED = (Status.COUNTED, Status.BASELINE)
CAN_BE_REINSTATED = (Status.DISQUALIFIED, Status.WITHDRAWN)
CAN_HOLD_A_SLOT = (Status.COUNTED, Status.WITHDRAWN, Status.DISQUALIFIED)


def was_taken_out(run: Run) -> bool:
    """Whether an organizer took the run out of the results, and so may put it back. A team's withdrawal stands."""
    if run.status != Status.WITHDRAWN:
        return run.status == Status.DISQUALIFIED
    challenge = run.task.challenge
    if has_happened(challenge, AuditEntry.Key.RUN_WITHDRAWN, run):
        return False
    return has_happened(challenge, AuditEntry.Key.SLOT_GIVEN_BACK, run)


def admissible_late_runs(challenge: Challenge) -> list[Run]:
    """Return the late runs that an organizer could still count. The others need no decision."""
    if challenge.status == Challenge.Status.ARCHIVED:
        return []
    late_runs = Run.objects.filter(task__challenge=challenge, status=Status.LATE, after_answers=False)
    late_runs = late_runs.select_related("team").prefetch_related(Prefetch("task", Task.objects.with_related()))
    return [run for run in late_runs if run.team and can_still_compete(run.task, run.team, run.received_at)]
