"""What an organizer is shown, and must confirm, before a change with wide effects is saved."""

from collections.abc import Sequence
from datetime import datetime

from challenge.models import Challenge, Release, Team, User
from challenge.presenters.timeline import moments
from challenge.services.opening import checks_against_opening
from challenge.services.timeline import Edit

# A heading and the lines under it.
Consequence = tuple[str, Sequence[str]]


def of_edit(challenge: Challenge, edit: Edit, now: datetime) -> list[Consequence]:
    """Each milestone that an edit moves, with what happens at it, and then the warnings. Empty if nothing moves."""
    if not edit.moves:
        return []
    edited = Challenge.objects.get(pk=challenge.pk)
    happenings = {moment.milestone.pk: moment.happenings for moment in moments(edited)}
    consequences: list[Consequence] = []
    for move in edit.moves:
        lines = [f"{edited.local(move.before)} → {edited.local(move.after)}"]
        lines += happenings[move.milestone.pk]
        if move.after <= now < move.before:
            lines.append("That time has passed, so all this happens at once.")
        consequences.append((str(move.milestone), lines))
    if edit.warnings:
        consequences.append(("Warnings", edit.warnings))
    return consequences


def of_opening(challenge: Challenge, now: datetime, reader: User) -> list[Consequence]:
    """Each readiness check that speaks against making a draft public, with its findings."""
    consequences: list[Consequence] = []
    for check in checks_against_opening(challenge, now, reader):
        title = check.title[0].lower() + check.title[1:]
        findings = [finding.text for finding in check.findings]
        consequences.append((f"Not so yet: {title}", findings))
    return consequences


def of_extension(challenge: Challenge, team: Team, until: datetime, held: Sequence[Release]) -> list[Consequence]:
    """Each release with answers that is held back from an extended team while the others have it."""
    consequences: list[Consequence] = []
    for release in held:
        lines = [
            f"Other teams get it {challenge.local(release.at.at)}.",
            f"{team} waits until {challenge.local(until)}.",
        ]
        consequences.append((str(release), lines))
    return consequences
