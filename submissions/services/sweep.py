"""The worker's regular round. Every step can be repeated, skipped or run on two machines at once."""

import logging
from collections.abc import Callable
from datetime import datetime

from django.utils import timezone

from challenge.services.jobs import beat
from challenge.services.mail import SENDING
from submissions.services.evaluations import SCORING
from submissions.services.reminders import send_timed_mail
from submissions.services.rescoring import RESCORING
from submissions.services.results import BUILDING, prepare_editions
from submissions.services.unsettled import count_no_longer_late, settle_interrupted

logger = logging.getLogger(__name__)

STEPS: list[Callable[[datetime], None]] = [
    beat,
    settle_interrupted,
    count_no_longer_late,
    SCORING.recover,
    RESCORING.recover,
    BUILDING.recover,
    prepare_editions,
    SENDING.recover,
    send_timed_mail,
]


def sweep() -> None:
    now = timezone.now()
    for step in STEPS:
        try:
            step(now)
        except Exception:
            logger.exception("A step of the worker's round failed; the others go on.")
