"""Taking a slot, which is the only way for a run to become counted."""

from submissions.models import Run
from submissions.policy.slots import free_slots


def take_slot(run: Run) -> bool:
    """Make the run counted, in its team's lowest free slot. Return False, and change nothing, if none is free.

    The caller holds the lock on the team, and saves the run before releasing it.
    """
    assert run.team is not None
    slots = free_slots(run.task, run.team)
    if not slots:
        return False
    run.status = Run.Status.COUNTED
    run.slot = slots[0]
    return True
