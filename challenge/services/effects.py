"""What an edit of the set-up does to participants, found by comparing the challenge before and after it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from challenge.models import Challenge, Question, Release
from challenge.policy.access import Access, headcount, lost_access, signed_access
from challenge.policy.schedule import Event, schedule
from challenge.services.mail import new_occasion, queue_mail


class Shift(NamedTuple):
    """An event that was pointed at another milestone, with its instants before and after. None means none."""

    event: Event
    before: datetime | None
    after: datetime | None


@dataclass
class Effects:
    """What an edit changes for participants, beyond the milestones that it moves."""

    shifts: list[Shift] = field(default_factory=list)
    #: The releases that are out and get other datasets or kinds of file.
    refilled: list[Release] = field(default_factory=list)
    locked_out: Access = field(default_factory=dict)
    let_in: Access = field(default_factory=dict)
    #: A sentence for each question of which runs' answers are no longer shown.
    lost_answers: list[str] = field(default_factory=list)

    def warnings(self) -> list[str]:
        """Return what participants lose, in sentences, for an edit that nobody is asked to confirm."""
        if not self.locked_out:
            return self.lost_answers
        return [f"Locked out until new signatures are in: {headcount(self.locked_out)}.", *self.lost_answers]


class Snapshot:
    """The challenge as participants find it. Take one inside `editing`, before the change is written."""

    def __init__(self, challenge: Challenge) -> None:
        self.challenge = Challenge.objects.get(pk=challenge.pk)
        self.instants = dict(self.challenge.milestones.values_list("pk", "at"))
        self.schedule = schedule(self.challenge)
        self.access = signed_access(self.challenge)
        self.questions = {question.name: question for question in self.challenge.questions.all()}
        self.contents = {}
        releases = self.challenge.releases.filter(retracted_at=None)
        for release in releases.select_related("at").prefetch_related("datasets"):
            self.contents[release] = (set(release.files), set(release.datasets.all()))

    def instant(self, event: Event) -> datetime | None:
        milestone_id = self.schedule.get(event)
        return self.instants[milestone_id] if milestone_id else None


def take_effect(before: Snapshot, now: datetime, reason: str = "") -> Effects:
    """Return what has changed since the snapshot, and mail those who must now sign. Call once `editing` has ended."""
    after = Snapshot(before.challenge)
    effects = Effects(
        locked_out=lost_access(before.access, after.access),
        let_in=lost_access(after.access, before.access),
        lost_answers=_lost_answers(before, after),
    )
    if after.challenge.status != Challenge.Status.DRAFT:
        effects.shifts = _shifts(before, after, now)
        for release, contents in after.contents.items():
            if release.at.at <= now and before.contents.get(release, contents) != contents:
                effects.refilled.append(release)
    _mail_locked_out(after.challenge, effects.locked_out, now, reason)
    return effects


def _shifts(before: Snapshot, after: Snapshot, now: datetime) -> list[Shift]:
    """Return the events that have another milestone, and those of a new item that lie in the past."""
    shifts = []
    for event, milestone_id in after.schedule.items():
        if milestone_id == before.schedule.get(event):
            continue
        instant = after.instant(event)
        has_passed = instant is not None and instant <= now
        if event in before.schedule or has_passed:
            shifts.append(Shift(event, before.instant(event), instant))
    return shifts


def _lost_answers(before: Snapshot, after: Snapshot) -> list[str]:
    """Say, for each question, how many runs gave an answer that it showed before and shows no longer."""
    sentences = []
    for name, old in before.questions.items():
        new = after.questions.get(name)
        if new is not None and (not new.choices or new.choices == old.choices):
            continue
        lost: Counter[str] = Counter()
        for answers in after.challenge.tasks.values_list("runs__answers", flat=True):
            given = (answers or {}).get(name) or []
            for answer in _shown(old, given) - _shown(new, given):
                lost[f"“{answer}”" if old.choices else "free text"] += 1
        if lost:
            counts = ", ".join(f"{answer} ({count})" for answer, count in sorted(lost.items()))
            sentences.append(f"Runs' answers to “{old}” that the results no longer show: {counts}.")
    return sentences


def _shown(question: Question | None, given: list[str] | str) -> set[str]:
    """Return the parts of a stored answer that the question shows: its choices, or anything if it has none."""
    if question is None:
        return set()
    parts = set(given) if isinstance(given, list) else {given}
    if question.choices:
        return parts.intersection(question.choices)
    return parts


def _mail_locked_out(challenge: Challenge, locked_out: Access, now: datetime, reason: str) -> None:
    if challenge.status != Challenge.Status.PUBLIC:  # Nobody can sign then.
        return
    emails: set[str] = set()
    for members in locked_out.values():
        emails.update(member.user.email for member in members)
    queue_mail(challenge, new_occasion("signatures-needed"), emails, "signatures_needed", now, reason=reason)
