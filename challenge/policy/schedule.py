"""What happens at a challenge's milestones."""

from typing import NamedTuple

from challenge.models import Agreement, Challenge, Release, Task


class Event(NamedTuple):
    """Something that a milestone causes, such as "Due" for a task. Without an `item` it concerns the challenge."""

    kind: str
    item: Agreement | Release | Task | None

    def __str__(self) -> str:
        if self.item is None:
            return self.kind
        return f"{self.kind}: {self.item}"


def schedule(challenge: Challenge) -> dict[Event, int | None]:
    """Return each event with the id of its milestone, or None if it has none. Those of one instant are in order."""
    tasks = list(challenge.tasks.all())
    events = {
        Event("Registration opens", None): challenge.registration_opens_id,
        Event("Registration closes", None): challenge.registration_closes_id,
        Event("Cut-off for public resources", None): challenge.resources_due_id,
        Event("Papers due", None): challenge.papers_due_id,
    }
    for task in tasks:
        events[Event("Due", task)] = task.due_id
    for release in challenge.releases.filter(retracted_at=None):
        events[Event("Released", release)] = release.at_id
        events[Event("Last download", release)] = release.until_id
    for task in tasks:
        events[Event("Opens", task)] = task.opens_id
    for task in tasks:
        events[Event("Results", task)] = task.results_id
    for agreement in challenge.agreements.all():
        events[Event("Copies destroyed", agreement)] = agreement.destroy_by_id
    return events
