"""Looking after mail that did not go out."""

from datetime import datetime

from django.db import transaction

from challenge.models import Job, Mail, User
from challenge.policy.roles import can_administer
from challenge.refusals import Conflict
from challenge.services.audit import record
from challenge.services.locks import lock_as_organizer
from challenge.services.mail import SENDING


@transaction.atomic
def retry_mail(actor: User, mail: Mail, now: datetime) -> None:
    """Queue a failed or waiting mail again at once, with a fresh count of tries."""
    if mail.challenge is None:
        can_administer(actor).require()
    else:
        lock_as_organizer(actor, mail.challenge)
    mail = Mail.objects.select_for_update().get(pk=mail.pk)
    if mail.work not in (Job.Work.FAILED, Job.Work.QUEUED):
        raise Conflict("sent", "This mail has gone out, or is going out now.")
    SENDING.enqueue(mail, now)
    record(mail.challenge, actor, "mail retried", mail, now)
