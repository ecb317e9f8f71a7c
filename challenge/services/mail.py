"""The outbox. Mail is queued with the change that causes it and sent by a worker, so a dead server fails nothing."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from challenge.models import Challenge, Mail, Membership, Team
from challenge.services.jobs import JobFailure, JobKind


def queue_mail(
    challenge: Challenge,
    key: str,
    to: Iterable[str],
    template: str,
    now: datetime,
    *,
    secret: bool = False,
    **context: object,
) -> None:
    """Queue `mail/TEMPLATE.txt`, whose first line is the subject, for those who have not had occasion `key` yet."""
    recipients = set(to) - set(Mail.objects.filter(key=key).values_list("to", flat=True))
    if not recipients:
        return
    text = render_to_string(f"mail/{template}.txt", {"challenge": challenge, "site": settings.SITE_URL, **context})
    subject, _, body = text.strip().partition("\n")
    for address in sorted(recipients):
        queue_text(challenge, key, address, f"[{challenge.slug}] {subject}", body.strip() + "\n", now, secret=secret)


def queue_text(
    challenge: Challenge | None, key: str, to: str, subject: str, body: str, now: datetime, *, secret: bool = False
) -> None:
    one_line = " ".join(subject.split())[:255]
    fields = {"challenge": challenge, "subject": one_line, "body": body, "secret": secret, "created_at": now}
    mail, created = Mail.objects.get_or_create(key=key, to=to, defaults=fields)
    if created:
        SENDING.enqueue(mail, now)


def team_emails(team: Team) -> list[str]:
    return list(team.members.values_list("user__email", flat=True))


def participant_emails(challenge: Challenge) -> list[str]:
    members = Membership.objects.filter(challenge=challenge, left_at=None, team__status=Team.Status.APPROVED)
    return list(members.values_list("user__email", flat=True))


def staff_emails(challenge: Challenge, *roles: str) -> list[str]:
    return list(challenge.roles.filter(kind__in=roles).values_list("user__email", flat=True))


def _send(mail: Mail) -> Callable[[], None]:
    try:
        EmailMessage(mail.subject, mail.body, to=[mail.to]).send()
    except OSError as error:
        raise JobFailure(f"The mail server did not take it: {error}") from error

    def erase_secret() -> None:
        Mail.objects.filter(pk=mail.pk, secret=True).update(body="")

    return erase_secret


# Pauses double from half a minute, so ten tries span about four hours.
SENDING = JobKind("challenge.services.mail.SENDING", Mail, _send, tries=10, first_pause=timedelta(seconds=30))
