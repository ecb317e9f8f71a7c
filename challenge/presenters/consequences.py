"""What an organizer is shown, and must confirm, before a change with wide effects is saved."""

from collections.abc import Sequence
from datetime import datetime

from challenge.models import Challenge, Task, User
from challenge.policy.access import headcount
from challenge.policy.tasks import last_deadline
from challenge.presenters.timeline import moments
from challenge.services.effects import Effects, Shift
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


def of_effects(challenge: Challenge, effects: Effects, now: datetime) -> list[Consequence]:
    """What an edit changes for participants: dates, the data that is out, who must sign, and runs' answers."""
    consequences: list[Consequence] = []
    for shift in effects.shifts:
        consequences.append((str(shift.event), _shift_lines(challenge, shift, now)))
    for release in effects.refilled:
        datasets = ", ".join(map(str, release.datasets.all())) or "no dataset"
        lines = [f"It now holds {', '.join(release.files) or 'no'} files of: {datasets}.", "Teams get that at once."]
        consequences.append((f"“{release}” is already out", lines))
    if effects.locked_out:
        consequences.append((f"Locked out: {headcount(effects.locked_out)}", _lockout_lines(challenge, effects, now)))
    if effects.let_in:
        items = ", ".join(f"“{item}”" for item in effects.let_in)
        consequences.append(
            (f"Let in: {headcount(effects.let_in)}", [f"No missing signature keeps them from {items}."])
        )
    if effects.lost_answers:
        advice = "They come back if you restore the question or the choice, unless a team has saved new answers."
        consequences.append(("Answers are dropped", [*effects.lost_answers, advice]))
    return consequences


def _shift_lines(challenge: Challenge, shift: Shift, now: datetime) -> list[str]:
    before = challenge.local(shift.before) if shift.before else "Not set"
    after = challenge.local(shift.after) if shift.after else "not set"
    lines = [f"{before} → {after}"]
    had_passed = shift.before is not None and shift.before <= now
    has_passed = shift.after is not None and shift.after <= now
    if has_passed and not had_passed:
        lines.append("That time has passed, so this happens at once.")
    elif had_passed and not has_passed:
        lines.append("This has already happened, and is undone at once.")
    return lines


def _lockout_lines(challenge: Challenge, effects: Effects, now: datetime) -> list[str]:
    lines = ["Until the signatures are in, they cannot download the data concerned or submit runs on it."]
    for item in effects.locked_out:
        if isinstance(item, Task) and item.opens.at <= now < last_deadline(item):
            lines.append(f"“{item}” is open now, and due {challenge.local(item.due.at)}.")
    if challenge.status == Challenge.Status.PUBLIC:
        lines.append("Each of them is mailed.")
    return lines


def of_opening(challenge: Challenge, now: datetime, reader: User) -> list[Consequence]:
    """Each readiness check that speaks against making a draft public, with its findings."""
    consequences: list[Consequence] = []
    for check in checks_against_opening(challenge, now, reader):
        title = check.title[0].lower() + check.title[1:]
        findings = [finding.text for finding in check.findings]
        consequences.append((f"Not so yet: {title}", findings))
    return consequences
