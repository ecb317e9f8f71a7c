"""The timeline, for a page and for calendars."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpResponse

from challenge.models import Challenge, Milestone


@dataclass(frozen=True)
class Moment:
    milestone: Milestone
    happenings: list[str]


def moments(challenge: Challenge) -> list[Moment]:
    """Each milestone with what happens at it."""
    tasks, releases = list(challenge.tasks.all()), challenge.releases.filter(retracted_at=None)
    events = [
        (challenge.registration_opens_id, "Registration opens"),
        (challenge.registration_closes_id, "Registration closes"),
        (challenge.resources_due_id, "Cut-off for public resources"),
        *((task.due_id, f"Due: {task}") for task in tasks),
        *((release.at_id, f"Released: {release}") for release in releases),
        *((task.opens_id, f"Opens: {task}") for task in tasks),
        *((task.results_id, f"Results: {task}") for task in tasks),
    ]
    return [Moment(each, [text for pk, text in events if pk == each.pk]) for each in challenge.milestones.all()]


def calendar_response(challenge: Challenge, now: datetime) -> HttpResponse:
    import icalendar

    feed = icalendar.Calendar()
    for key, value in [
        ("prodid", "-//sharedtask//timeline//EN"),
        ("version", "2.0"),
        ("x-wr-calname", challenge.title),
    ]:
        feed.add(key, value)
    for moment in moments(challenge):
        event = icalendar.Event()
        # A stable UID with a rising SEQUENCE makes calendars move the event instead of adding another.
        event.add("uid", f"{moment.milestone.name}.{challenge.slug}@{urlsplit(settings.SITE_URL).hostname}")
        event.add("sequence", moment.milestone.moves)
        event.add("dtstamp", now)
        event.add("dtstart", moment.milestone.at)
        event.add("summary", f"{challenge.slug}: {moment.milestone}")
        event.add("description", "\n".join([challenge.title, *moment.happenings]))
        event.add("url", settings.SITE_URL + challenge.get_absolute_url())
        feed.add_component(event)
    return HttpResponse(feed.to_ical(), content_type="text/calendar; charset=utf-8")
