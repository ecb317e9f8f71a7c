from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenge.policy.agreements import holds
from challenge.policy.challenges import visible_announcements
from challenge.policy.users import Person
from challenge.presenters.offers import offers
from challenge.presenters.requests import now_of, person_in
from challenge.presenters.timeline import moments
from challenge.views.rendering import render_page
from submissions.views.next_step import next_step
from submissions.views.progress import Progress


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    person = person_in(request, slug)
    return render_page(request, "submissions/overview.html", person, overview_context(person, now_of(request)))


def overview_context(person: Person, now: datetime) -> dict[str, Any]:
    """All that `submissions/overview_body.html` shows, for any person at any moment."""
    challenge = person.challenge
    tasks = [Progress.of(person, task, now) for task in person.tasks]
    releases, timeline = offers(person, now), moments(challenge)
    upcoming = next((moment for moment in timeline if moment.milestone.at > now), None)
    changes = [each.deadline for each in tasks] + [moment.milestone.at for moment in timeline]
    return {
        "challenge": challenge,
        "person": person,
        "now": now,
        "step": next_step(person, tasks, releases, now),
        "windows": sorted((each for each in tasks if each.is_open and not each.task.practice), key=_deadline),
        "tasks": tasks,
        "offers": releases,
        "agreements": [(agreement, holds(person, agreement)) for agreement in challenge.agreements.all()],
        "announcements": visible_announcements(person).filter(created_at__lte=now),
        "timeline": timeline,
        "upcoming": upcoming,
        "next_change": min((instant for instant in changes if instant > now), default=None),
    }


def _deadline(progress: Progress) -> datetime:
    return progress.deadline
