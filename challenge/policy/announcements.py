"""Which announcements a person may read at a given moment."""

from datetime import datetime

from django.db.models import QuerySet

from challenge.models import Announcement
from challenge.policy.challenges import visible_announcements
from challenge.policy.users import Person


def posted_announcements(person: Person, now: datetime) -> QuerySet[Announcement]:
    """The announcements that are meant for this person and had been posted by `now`."""
    return visible_announcements(person).filter(created_at__lte=now)
