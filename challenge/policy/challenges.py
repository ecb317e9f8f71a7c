"""Who may see a challenge, organize it and take part in it."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from challenge.models import Announcement, Challenge, Role, Team, User
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict

SIGN_IN = Verdict("sign_in", "Sign in first.")


def managed_challenges(user: AbstractBaseUser | AnonymousUser, *roles: str) -> QuerySet[Challenge]:
    """The challenges in which the person has one of these roles; by default, that of an organizer."""
    if not isinstance(user, User) or not user.is_active:
        return Challenge.objects.none()
    if user.is_superuser:
        return Challenge.objects.all()
    held = user.roles.filter(kind__in=roles or [Role.Kind.ORGANIZER])
    return Challenge.objects.filter(pk__in=held.values("challenge"))


def visible_challenges(user: AbstractBaseUser | AnonymousUser) -> QuerySet[Challenge]:
    """Return the challenges that the user may see: all but the drafts in which they have no role."""
    own = managed_challenges(user, *Role.Kind.values)
    return Challenge.objects.filter(~Q(status=Challenge.Status.DRAFT) | Q(pk__in=own))


def can_see_challenge(person: Person) -> bool:
    """Whether the person's challenge is among their `visible_challenges`."""
    return person.challenge.status != Challenge.Status.DRAFT or person.role is not None


def can_organize(person: Person) -> Verdict:
    if person.is_organizer:
        return ALLOWED
    return Verdict("not_organizer", "Only this challenge's organizers can do that.")


def can_take_part(person: Person) -> Verdict:
    """Whether the person is signed in and the challenge is public, which every change by a participant needs."""
    if person.user is None:
        return SIGN_IN
    if person.challenge.status == Challenge.Status.DRAFT:
        return Verdict("draft", "This challenge is still a draft. It starts when its organizers make it public.")
    if person.challenge.status == Challenge.Status.ARCHIVED:
        return Verdict("archived", "This challenge is archived, so it can only be read.")
    return ALLOWED


def is_participant(person: Person) -> bool:
    """Whether the person is in an approved team."""
    return person.team is not None and person.team.status == Team.Status.APPROVED


def visible_announcements(person: Person) -> QuerySet[Announcement]:
    """Return all announcements for staff and participants, and the public ones for anyone else."""
    announcements = person.challenge.announcements.all()
    if person.role or is_participant(person):
        return announcements
    return announcements.filter(audience=Announcement.Audience.PUBLIC)
