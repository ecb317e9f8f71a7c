"""How participants reach a challenge's organizers, in words for messages and mail."""

from django.conf import settings
from django.urls import reverse

from challenge.models import Challenge


def how_to_reach(challenge: Challenge) -> str:
    """Return a sentence with the organizers' address and the page on which teams ask. Empty if there is neither."""
    ways = []
    if challenge.contact:
        ways.append(f"by mail at {challenge.contact}")
    if challenge.is_taking_inquiries:
        ways.append(f"at {settings.SITE_URL}{reverse('inquiries', args=[challenge.slug])}")
    if not ways:
        return ""
    return f"You can reach the organizers {' or '.join(ways)}"


def with_contact(message: str, challenge: Challenge) -> str:
    """Add the way to reach the organizers to a message that sends someone to them."""
    return f"{message} {how_to_reach(challenge)}".strip()
