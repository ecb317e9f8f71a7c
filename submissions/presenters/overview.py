"""A challenge's overview, which its page, the API and the admin's preview all show."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from challenge.models import Agreement
from challenge.policy.agreements import holds, is_in_force
from challenge.policy.challenges import visible_announcements
from challenge.policy.users import Person
from challenge.presenters.offers import offers
from challenge.presenters.timeline import moments
from challenge.refusals import Verdict
from submissions.presenters.next_step import next_step
from submissions.presenters.progress import Progress


def overview_context(person: Person, now: datetime) -> dict[str, Any]:
    """Return all that `submissions/overview_body.html` shows, for any person at any moment."""
    challenge = person.challenge
    tasks = [Progress.of(person, task, now) for task in person.tasks]
    open_tasks = [progress for progress in tasks if progress.is_open and not progress.task.practice]
    release_offers = offers(person, now)
    timeline = moments(challenge)
    upcoming = next((moment for moment in timeline if moment.milestone.at > now), None)
    deadlines = [progress.deadline for progress in tasks]
    milestone_times = [moment.milestone.at for moment in timeline]
    return {
        "challenge": challenge,
        "person": person,
        "now": now,
        "step": next_step(person, tasks, release_offers, now),
        "windows": sorted(open_tasks, key=lambda progress: progress.deadline),
        "tasks": tasks,
        "offers": release_offers,
        "agreements": [
            (agreement, _agreement_state(person, agreement, now)) for agreement in challenge.agreements.all()
        ],
        "announcements": visible_announcements(person).filter(created_at__lte=now),
        "timeline": timeline,
        "upcoming": upcoming,
        "next_change": next_change(deadlines + milestone_times, now),
    }


def _agreement_state(person: Person, agreement: Agreement, now: datetime) -> Verdict:
    """Whether the person holds the agreement. Once it has ended, that is all there is to say."""
    return is_in_force(person, agreement, now) and holds(person, agreement)


def next_change(instants: Iterable[datetime], now: datetime) -> datetime | None:
    """Return the first of these instants that is still to come. A page refreshes itself then."""
    return min((instant for instant in instants if instant > now), default=None)
