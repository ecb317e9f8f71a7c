"""The timeline, for a page and for calendars."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpResponse

from challenge.models import Challenge, Milestone
from challenge.policy.schedule import schedule


@dataclass(frozen=True)
class Moment:
    """A milestone and what happens at it, in words such as "Due: Concepts"."""

    milestone: Milestone
    happenings: list[str]


def moments(challenge: Challenge) -> list[Moment]:
    """Each milestone with what happens at it."""
    # By the milestone's id. What has no milestone lands under None, and is never read.
    happenings: defaultdict[int | None, list[str]] = defaultdict(list)
    for event, milestone_id in schedule(challenge).items():
        happenings[milestone_id].append(str(event))
    return [Moment(milestone, happenings[milestone.pk]) for milestone in challenge.milestones.all()]


def calendar_response(challenge: Challenge, now: datetime) -> HttpResponse:
    """The timeline as an iCalendar feed, with one event for each milestone."""
    import icalendar

    feed = icalendar.Calendar()
    feed.add("prodid", "-//sharedtask//timeline//EN")
    feed.add("version", "2.0")
    feed.add("x-wr-calname", challenge.title)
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
