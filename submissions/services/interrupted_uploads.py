"""The worker's recovery of uploads whose request died after storing them."""

import logging
from datetime import datetime, timedelta

import scoring
from challenge.outages import outage_behind
from challenge.policy.contact import with_contact
from submissions.models import Run
from submissions.policy.inboxes import settled_until
from submissions.services.checks import check_stored_run
from submissions.services.receipts import mail_receipt
from submissions.services.run_status import decide_status

logger = logging.getLogger(__name__)
Status = Run.Status

# Few live requests take this long between storing an upload and checking it, and deciding twice is harmless.
INTERRUPTED_AFTER = timedelta(seconds=30)
# A file that cannot be checked must not hold the results back for ever.
GIVE_UP_AFTER = timedelta(minutes=10)
COULD_NOT_CHECK = "The site could not check this file. Tell the organizers, who can upload it for you."


def finish_interrupted_uploads(now: datetime) -> None:
    """Check every interrupted upload and give it a status. It keeps its time of arrival."""
    unchecked = Run.objects.filter(status=Status.RECEIVED)
    if not unchecked.exists():
        return
    before = min(now - INTERRUPTED_AFTER, settled_until(now))  # A later one may be in a settler's hands.
    interrupted = unchecked.filter(received_at__lt=before)
    for run in interrupted.select_related("file", "team", "task__challenge"):
        check = _try_check(run, now)
        if check is None:
            continue
        receipt = decide_status(run, check, now)
        # Its sender saw no answer, so even a refusal is mailed.
        if receipt.run.status in (Status.INVALID, Status.OVER_LIMIT):
            mail_receipt(receipt.run, now)


def _try_check(run: Run, now: datetime) -> scoring.Check | None:
    """Return the run's check, or None if it should be tried again later.

    A check that still breaks after `GIVE_UP_AFTER` counts as failed, unless the cause is an outage that passes.
    """
    try:
        return check_stored_run(run)
    except Exception as error:
        logger.warning("Run %s could not be checked: %s", run.pk, type(error).__name__)
        outage = outage_behind(error)
        if (outage and outage.passes) or now < run.received_at + GIVE_UP_AFTER:
            return None
    message = with_contact(COULD_NOT_CHECK, run.task.challenge)
    problem = scoring.Problem("error", None, None, message, "not-checked")
    return scoring.Check([problem], 0)
