"""What organizers and site administrators do to other people's accounts."""

from datetime import datetime

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.db import transaction

from challenge.models import Challenge, User
from challenge.policy.roles import can_administer, can_become_administrator
from challenge.policy.users import is_verified
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from challenge.services.users import clean_email, create_verified_user, new_password


def account_of(email: str) -> User:
    """Return the account with this email address. Raise `Invalid` if there is none."""
    user = User.objects.filter(email__iexact=clean_email(email)).first()
    if user is None:
        raise Invalid(f"There is no account for {email}. Ask them to sign up first.", code="no_account")
    return user


def require_verified(user: User) -> None:
    """Refuse an account whose email address has not been confirmed.

    Anyone can sign up with any email address, so no power goes to an account that has not shown that it owns it.
    """
    if not is_verified(user):
        raise Conflict(
            "unverified",
            f"{user} has not confirmed their address. They can follow the link in our mail; or, if you know that "
            "the account is theirs, use “Verify an account” under Teams.",
        )


@transaction.atomic
def verify_account(actor: User, challenge: Challenge | None, user: User, now: datetime, reason: str) -> None:
    """Confirm the email address of an account whose mail never arrived.

    An organizer of `challenge` may do so or, with no challenge, a site administrator.
    """
    if challenge is None:
        can_administer(actor).require()
    else:
        lock_as_organizer(actor, challenge)
    if is_verified(user):
        raise Conflict(
            "verified", f"{user} is already verified. If they cannot sign in, they can reset their password."
        )
    email_address, _ = EmailAddress.objects.get_or_create(user=user, email=user.email.lower())
    if not email_address.set_verified():
        raise Conflict("email_taken", f"Another account has confirmed {user.email}.")
    email_address.set_as_primary()
    record(challenge, actor, "account verified", user, now, required_reason(reason))


@transaction.atomic
def add_account(actor: User, email: str, name: str, now: datetime, reason: str) -> tuple[User, str]:
    """Create a verified account with a random password, and return the account and the password."""
    can_administer(actor).require()
    password = new_password()
    user = create_verified_user(email, password, name=name)
    record(None, actor, "account added", user, now, required_reason(reason))
    return user, password


def _lock_administrators(actor: User, user: User) -> None:
    """Lock every administrator's row, then require that the actor is still one and is not acting on themselves.

    So two cannot remove each other at once, and an administrator always remains.
    """
    list(User.objects.filter(is_superuser=True).order_by("pk").select_for_update(no_key=True))
    can_administer(User.objects.get(pk=actor.pk)).require()
    if user == actor:
        raise Conflict("own_account", "This is your own account. Ask another administrator.")


@transaction.atomic
def set_administrator(actor: User, user: User, administrator: bool, now: datetime, reason: str) -> None:
    """Make the user a site administrator, or end that.

    An administrator can see every challenge's gold, so one who is removed is a former organizer of them all.
    """
    _lock_administrators(actor, user)
    if administrator:
        can_become_administrator(user).require()
        require_verified(user)
    elif user.is_superuser:
        for challenge in Challenge.objects.all():
            challenge.former_organizers.add(user)
    user.is_superuser = administrator
    user.save(update_fields=["is_superuser"])
    action = "administrator added" if administrator else "administrator removed"
    record(None, actor, action, user, now, required_reason(reason))


@transaction.atomic
def set_active(actor: User, user: User, active: bool, now: datetime, reason: str) -> None:
    """Activate or deactivate an account. A deactivated one can neither sign in nor use its tokens."""
    _lock_administrators(actor, user)
    user.is_active = active
    user.save(update_fields=["is_active"])
    action = "account activated" if active else "account deactivated"
    record(None, actor, action, user, now, required_reason(reason))


def has_second_factor(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user).exists())


@transaction.atomic
def remove_second_factor(actor: User, user: User, now: datetime, reason: str) -> None:
    """Remove all of an account's authenticators, for someone who has lost theirs."""
    _lock_administrators(actor, user)
    Authenticator.objects.filter(user=user).delete()
    record(None, actor, "second factor removed", user, now, required_reason(reason))
