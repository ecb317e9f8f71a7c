"""The cards on the site's first page, one for each challenge."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Membership, Milestone, Task, Team
from challenge.policy.challenges import visible_challenges


@dataclass(frozen=True)
class Card:
    """A challenge in brief, with the viewer's team in it. Practice tasks are left out."""

    challenge: Challenge
    team: Team | None
    tasks: list[Task]
    open_task: Task | None
    next_milestone: Milestone | None
    last_due: datetime | None

    @property
    def is_past(self) -> bool:
        """Whether the challenge is archived, or has tasks and no milestone still to come."""
        if self.challenge.status == Challenge.Status.ARCHIVED:
            return True
        return bool(self.tasks) and self.next_milestone is None


def challenge_cards(user: AbstractBaseUser | AnonymousUser, now: datetime) -> list[Card]:
    """A card for each challenge that the user may see, newest first."""
    memberships = Membership.objects.filter(user_id=user.pk or 0, left_at=None).select_related("team")
    teams = {membership.challenge_id: membership.team for membership in memberships}
    challenges = visible_challenges(user).prefetch_related("milestones", "tasks__opens", "tasks__due")
    return [_card(challenge, teams.get(challenge.pk), now) for challenge in challenges]


def _card(challenge: Challenge, team: Team | None, now: datetime) -> Card:
    tasks = [task for task in challenge.tasks.all() if not task.practice]
    open_tasks = (task for task in tasks if task.opens.at <= now < task.due.at)
    coming_milestones = (milestone for milestone in challenge.milestones.all() if milestone.at > now)
    return Card(
        challenge=challenge,
        team=team,
        tasks=tasks,
        open_task=next(open_tasks, None),
        next_milestone=next(coming_milestones, None),
        last_due=max((task.due.at for task in tasks), default=None),
    )
