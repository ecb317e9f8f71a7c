"""The outbox. Mail is queued with the change that causes it and sent by a worker, so a dead server fails nothing."""

import secrets
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string

from challenge.models import Challenge, Mail, Membership, Team, User
from challenge.policy.contact import how_to_reach
from challenge.services.jobs import RECOVERED_AT_ONCE, JobKind
from challenge.services.lanes import Lane
from challenge.services.mail_server import LONGEST_SENDING_SECONDS, send_message


def new_occasion(name: str) -> str:
    """Return a key that no mail has yet, for mail that a person's action causes: each time, it goes out."""
    return f"{name}:{secrets.token_hex(8)}"


def queue_mail(
    challenge: Challenge,
    key: str,
    to: Iterable[str],
    template: str,
    now: datetime,
    *,
    secret: bool = False,
    **context: object,
) -> int:
    """Render `mail/TEMPLATE.txt`, whose first line is the subject, and queue it for each email address in `to`.

    It ends with the way to reach the organizers, if there is one.

    Return how many are queued. `key` names the occasion, and nobody gets two mails with the same key. A fixed one,
    such as "release:7", suits what the worker may find many times; whatever can happen again needs `new_occasion`.

    A `secret` mail holds a personal link, so its body is never shown and is erased once sent. It is meant for an
    address, whether or not that has an account. No other mail goes to a deactivated account.
    """
    recipients = set(to)
    if recipients:
        recipients -= set(Mail.objects.filter(key=key).values_list("to", flat=True))
    if recipients and not secret:
        recipients -= set(User.objects.filter(is_active=False).values_list("email", flat=True))
    if not recipients:
        return 0
    text = render_to_string(f"mail/{template}.txt", {"challenge": challenge, "site": settings.SITE_URL, **context})
    subject, _, body = text.strip().partition("\n")
    body = body.strip() + "\n"
    if contact := how_to_reach(challenge):
        body += f"\n-- \n{contact}\n"
    queue_text(challenge, key, recipients, f"[{challenge.slug}] {subject}", body, now, secret=secret)
    return len(recipients)


@transaction.atomic(savepoint=False)
def queue_text(
    challenge: Challenge | None, key: str, to: set[str], subject: str, body: str, now: datetime, *, secret: bool = False
) -> None:
    """Queue a finished mail for each of these email addresses that has no mail with this key yet."""
    one_line = " ".join(subject.split())[:255]
    fields = {"challenge": challenge, "subject": one_line, "body": body, "secret": secret, "created_at": now}
    mails = [Mail(key=key, to=email, work=Mail.Work.QUEUED, held_until=now, **fields) for email in sorted(to)]
    Mail.objects.bulk_create(mails, ignore_conflicts=True)
    # The sweep wakes the rest. A message for each of thousands would hold the write lock for seconds.
    first_recipients = sorted(to)[:RECOVERED_AT_ONCE]
    for pk in Mail.objects.filter(key=key, to__in=first_recipients).order_by("pk").values_list("pk", flat=True):
        SENDING.wake(pk)


def team_emails(team: Team) -> list[str]:
    """Return the email addresses of the team's present members."""
    return list(team.members.values_list("user__email", flat=True))


def participant_emails(challenge: Challenge) -> list[str]:
    """Return the email addresses of everyone in an approved team."""
    members = Membership.objects.filter(challenge=challenge, left_at=None, team__status=Team.Status.APPROVED)
    return list(members.values_list("user__email", flat=True))


def staff_emails(challenge: Challenge, *roles: str) -> list[str]:
    """Return the email addresses of the active accounts that have one of these roles in the challenge."""
    return list(challenge.roles.filter(kind__in=roles, user__is_active=True).values_list("user__email", flat=True))


def _send(mail: Mail) -> Callable[[], None]:
    """Hand a mail to the mail server, and return the step that follows once it is marked as sent."""
    message = EmailMessage(mail.subject, mail.body, to=[mail.to])
    # A reply would quote a secret mail's personal link.
    if mail.challenge and mail.challenge.contact and not mail.secret:
        message.reply_to = [mail.challenge.contact]
    send_message(message)

    def erase_secret() -> None:
        if mail.secret:
            Mail.objects.filter(pk=mail.pk).update(body="")

    return erase_secret


# Pauses double from half a minute, so ten tries span about four hours.
SENDING = JobKind(
    "challenge.services.mail.SENDING",
    Mail,
    _send,
    tries=10,
    first_pause=timedelta(seconds=30),
    lane=Lane.MAIL,
    seconds=LONGEST_SENDING_SECONDS,
)
