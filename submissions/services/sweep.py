"""The sweep: what the worker does every few seconds to recover work, prepare results and send timed mail.

Every step can be repeated, skipped or run on two machines at once.
"""

import logging
from collections.abc import Callable
from datetime import datetime

from django.utils import timezone

from challenge.services.attestations import ask_for_attestations
from challenge.services.dataset_jobs import READING, forget_old_jobs
from challenge.services.document_sets import delete_unused_documents
from challenge.services.heartbeats import record_heartbeat
from challenge.services.mail import SENDING
from submissions.services.evaluations import SCORING
from submissions.services.interrupted_uploads import finish_interrupted_uploads
from submissions.services.late_runs import count_runs_no_longer_late
from submissions.services.paper_reminders import remind_of_papers
from submissions.services.reminders import send_timed_mail
from submissions.services.rescoring import RESCORING
from submissions.services.results import BUILDING, prepare_editions
from submissions.services.results.note_files import WRITING_NOTES
from submissions.services.scorer_corrections import correct_to_new_scorer_versions

logger = logging.getLogger(__name__)

STEPS: list[Callable[[datetime], None]] = [
    record_heartbeat,
    finish_interrupted_uploads,
    count_runs_no_longer_late,
    SCORING.recover,
    correct_to_new_scorer_versions,
    RESCORING.recover,
    BUILDING.recover,
    prepare_editions,
    READING.recover,
    forget_old_jobs,
    delete_unused_documents,
    WRITING_NOTES.recover,
    SENDING.recover,
    send_timed_mail,
    ask_for_attestations,
    remind_of_papers,
]


def sweep() -> None:
    """Run every step, even if one fails. Stored queue messages hold this function's path, so it must not move."""
    now = timezone.now()
    for step in STEPS:
        try:
            step(now)
        except Exception:
            logger.exception("A step of the worker's sweep failed; the others go on.")
