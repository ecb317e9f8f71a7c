"""Which fields of the set-up may change, and what a change needs."""

import os

from challenge.models import Challenge, RegistrationQuestion
from challenge.refusals import ALLOWED, Verdict


def edit_needs_reason(challenge: Challenge) -> bool:
    """Whether an organizer must say why they change something: yes, once the challenge has left the draft."""
    return challenge.status != Challenge.Status.DRAFT


def can_change_slug(challenge: Challenge) -> Verdict:
    """Whether the challenge's name in URLs may change."""
    if challenge.status != Challenge.Status.DRAFT:
        return Verdict("not_draft", "Participants' links hold it, so it changes only in a draft.")
    return can_rename_what_links_name(challenge)


def can_rename_what_links_name(challenge: Challenge) -> Verdict:
    """Whether tasks, releases and agreements may be renamed. Their names are in URLs."""
    if challenge.teams.exists():
        return Verdict("has_teams", "Teams' mail and scripts link to this name, so it stays. You can change the title.")
    return ALLOWED


def can_rename_what_runs_name(challenge: Challenge) -> Verdict:
    """Whether datasets and questions may be renamed. Runs refer to them by name."""
    if challenge.tasks.exclude(first_run_at=None).exists():
        return Verdict("has_runs", "Runs refer to this name, so it stays. You can change the title.")
    return ALLOWED


def can_rename_what_teams_answered(question: RegistrationQuestion) -> Verdict:
    """Whether a registration question may be renamed. Teams' answers refer to it by name."""
    for answers in question.challenge.teams.values_list("answers", flat=True):
        if question.name in answers:
            return Verdict(
                "has_answers", "Teams' answers refer to this name, so it stays. You can reword the question."
            )
    return ALLOWED


def can_set_option(value: str, stored: str | None) -> Verdict:
    """Whether an organizer may give a format's text option this value, in place of the stored one.

    On the command line an option may name a file. On the site, that would let an organizer read the server's files.
    """
    if value == stored:
        return ALLOWED
    looks_like_path = any(character in value for character in "/\\:")
    if looks_like_path or os.path.lexists(value):
        return Verdict("names_file", "This cannot name a file. Put the file into the dataset and leave this empty.")
    return ALLOWED
