"""Who may read the organizers' pages."""

from django.db.models import QuerySet

from challenge.models import Page
from challenge.models.pages import Audience
from challenge.policy.challenges import SIGN_IN, is_participant
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict


def can_read_as_participant(person: Person) -> Verdict:
    """Whether the person may read what is for participants only, as staff and members of approved teams may."""
    if person.user is None:
        return SIGN_IN
    if person.role or is_participant(person):
        return ALLOWED
    return Verdict("not_participant", "You can read this once you are in an approved team.")


def can_read_page(person: Person, page: Page) -> Verdict:
    """Whether the person may read the page and see its images."""
    if page.is_public:
        return ALLOWED
    return can_read_as_participant(person)


def readable_pages(person: Person) -> QuerySet[Page]:
    """Return the pages that the person may read, in their order."""
    pages = person.challenge.pages.all()
    if can_read_as_participant(person):
        return pages
    return pages.filter(audience=Audience.PUBLIC)
