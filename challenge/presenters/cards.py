"""The cards on the site's first page, one for each challenge."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Membership, Milestone, Task, Team
from challenge.policy.challenges import visible_challenges
from challenge.policy.tasks import deadline, is_open


@dataclass(frozen=True)
class Card:
    """A challenge in brief, with the viewer's team in it. Practice tasks are left out."""

    challenge: Challenge
    team: Team | None
    tasks: list[Task]
    open_task: Task | None
    next_milestone: Milestone | None
    last_due: datetime | None
    #: When the card will next say something else.
    changes_at: datetime | None

    @property
    def closes_at(self) -> datetime | None:
        """The open task's deadline for the viewer's team."""
        return deadline(self.open_task, self.team) if self.open_task else None

    @property
    def is_extended(self) -> bool:
        return self.open_task is not None and self.closes_at != self.open_task.due.at

    @property
    def is_past(self) -> bool:
        """Whether the challenge is archived, or has tasks and no milestone or extension still to come."""
        if self.challenge.status == Challenge.Status.ARCHIVED:
            return True
        return bool(self.tasks) and self.changes_at is None


def challenge_cards(user: AbstractBaseUser | AnonymousUser, now: datetime) -> list[Card]:
    """A card for each challenge that the user may see, newest first."""
    memberships = Membership.objects.filter(user_id=user.pk or 0, left_at=None).select_related("team")
    teams = {membership.challenge_id: membership.team for membership in memberships}
    challenges = visible_challenges(user)
    challenges = challenges.prefetch_related(
        "milestones", "tasks__opens", "tasks__due", "tasks__extensions", "agreements"
    )
    return [_card(challenge, teams.get(challenge.pk), now) for challenge in challenges]


def _own_milestones(challenge: Challenge) -> list[Milestone]:
    """Return the milestones without agreements' ends, which may come years after the challenge is over."""
    end_ids = {agreement.destroy_by_id for agreement in challenge.agreements.all()}
    end_ids -= {task.results_id for task in challenge.tasks.all()}
    return [milestone for milestone in challenge.milestones.all() if milestone.pk not in end_ids]


def _card(challenge: Challenge, team: Team | None, now: datetime) -> Card:
    tasks = [task for task in challenge.tasks.all() if not task.practice]
    deadlines = [deadline(task, team) for task in tasks]
    milestones = _own_milestones(challenge)
    instants = deadlines + [milestone.at for milestone in milestones]
    open_tasks = (task for task in tasks if is_open(task, team, now))
    coming_milestones = (milestone for milestone in milestones if milestone.at > now)
    return Card(
        challenge=challenge,
        team=team,
        tasks=tasks,
        open_task=next(open_tasks, None),
        next_milestone=next(coming_milestones, None),
        last_due=max(deadlines, default=None),
        changes_at=min((instant for instant in instants if instant > now), default=None),
    )
