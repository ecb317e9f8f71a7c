"""A person as one challenge knows them."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from allauth.account.models import EmailAddress
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Membership, Release, Role, Signature, Task, Team, User


@dataclass
class Person:
    """A user, or an anonymous visitor, with their role, team and signatures in one challenge.

    Facts are read on first use and then cached, so make a new one for each request and after taking a lock.
    """

    user: User | None
    challenge: Challenge

    @classmethod
    def of(cls, user: AbstractBaseUser | AnonymousUser | None, challenge: Challenge) -> "Person":
        """Make the person for a request's user. A deactivated account counts as an anonymous visitor."""
        if isinstance(user, User) and user.is_active:
            return cls(user, challenge)
        return cls(None, challenge)

    @cached_property
    def role(self) -> str | None:
        """The person's `Role.Kind`, if any. A site administrator is an organizer of every challenge."""
        if self.user is None:
            return None
        if self.user.is_superuser:
            return Role.Kind.ORGANIZER
        return self.challenge.roles.filter(user=self.user).values_list("kind", flat=True).first()

    @property
    def is_organizer(self) -> bool:
        return self.role == Role.Kind.ORGANIZER

    @cached_property
    def membership(self) -> Membership | None:
        """The person's place in their present team, if any."""
        if self.user is None:
            return None
        return self.challenge.memberships.filter(user=self.user, left_at=None).select_related("team").first()

    @property
    def team(self) -> Team | None:
        return self.membership.team if self.membership else None

    @cached_property
    def teams_ever(self) -> list[Team]:
        """The present team and any former ones."""
        if self.user is None:
            return []
        return list(self.challenge.teams.filter(memberships__user=self.user))

    @property
    def latest_team_name(self) -> str:
        """The name of the present team, or else of the one that the person left last. Empty if they never had one."""
        if self.user is None:
            return ""
        return self.challenge.memberships.filter(user=self.user).values_list("team__name", flat=True).last() or ""

    @property
    def is_lead(self) -> bool:
        return bool(self.membership and self.membership.is_lead)

    @cached_property
    def teammates(self) -> list[User]:
        """The whole team, this person included."""
        if self.team is None:
            return []
        return [member.user for member in self.team.members]

    @cached_property
    def signatures(self) -> list[Signature]:
        """The signatures of this person and their teammates, oldest first."""
        people = self.teammates
        if not people and self.user:
            people = [self.user]
        signatures = Signature.objects.filter(user__in=people, version__agreement__challenge=self.challenge)
        return list(signatures.select_related("version").defer("version__text"))

    @cached_property
    def instants(self) -> dict[int, datetime]:
        """The instant of each of the challenge's milestones, by its id."""
        return dict(self.challenge.milestones.values_list("pk", "at"))

    @cached_property
    def tasks(self) -> list[Task]:
        """All the challenge's tasks, loaded once for the rules that go through them."""
        return list(self.challenge.tasks.with_related())

    @cached_property
    def releases(self) -> list[Release]:
        """All the challenge's releases, in the order in which they open."""
        return list(self.challenge.releases.with_related().order_by("at__at", "pk"))


def is_verified(user: User) -> bool:
    """Whether the account's email address has been confirmed."""
    return bool(EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True).exists())
