"""Reads the arguments that several commands take."""

from django.core.management import CommandError

from challenge.definition.reading import suggestion
from challenge.models import Challenge


def challenge_named(slug: str) -> Challenge:
    """Return the challenge with this slug, or stop the command and suggest another."""
    challenges = {challenge.slug: challenge for challenge in Challenge.objects.all()}
    if slug not in challenges:
        raise CommandError(f"There is no challenge “{slug}”. {suggestion(slug, list(challenges))}")
    return challenges[slug]
