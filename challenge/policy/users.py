"""A person as one challenge knows them."""

from dataclasses import dataclass
from functools import cached_property

from allauth.account.models import EmailAddress
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Membership, Release, Role, Signature, Task, Team, User


@dataclass
class Person:
    """Facts are read on first use and then kept, so make a new one for each request and after taking a lock."""

    user: User | None
    challenge: Challenge

    @classmethod
    def of(cls, user: AbstractBaseUser | AnonymousUser | None, challenge: Challenge) -> "Person":
        return cls(user if isinstance(user, User) and user.is_active else None, challenge)

    @cached_property
    def role(self) -> str | None:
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
        if self.user is None:
            return None
        return self.challenge.memberships.filter(user=self.user, left_at=None).select_related("team").first()

    @property
    def team(self) -> Team | None:
        return self.membership.team if self.membership else None

    @cached_property
    def teams_ever(self) -> list[Team]:
        """The present team and any former ones."""
        return list(self.challenge.teams.filter(memberships__user=self.user)) if self.user else []

    @property
    def is_lead(self) -> bool:
        return bool(self.membership and self.membership.is_lead)

    @cached_property
    def teammates(self) -> list[User]:
        """The whole team, this person included."""
        return [member.user for member in self.team.members] if self.team else []

    @cached_property
    def signatures(self) -> list[Signature]:
        """This person's and their team's, oldest first."""
        people = self.teammates or ([self.user] if self.user else [])
        signatures = Signature.objects.filter(user__in=people, version__agreement__challenge=self.challenge)
        return list(signatures.select_related("version").defer("version__text"))

    @cached_property
    def tasks(self) -> list[Task]:
        return list(self.challenge.tasks.with_parts())

    @cached_property
    def releases(self) -> list[Release]:
        return list(self.challenge.releases.with_parts().order_by("at__at", "pk"))


def is_verified(user: User) -> bool:
    return bool(EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True).exists())
