"""Which mail an organizer can usefully send again."""

from challenge.models import Job, Mail


def needs_retry(mail: Mail) -> bool:
    """Whether the worker has given up on a mail, or is waiting to try again after an error."""
    if mail.work == Job.Work.FAILED:
        return True
    return mail.work == Job.Work.QUEUED and bool(mail.error)
