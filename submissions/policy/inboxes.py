"""What has to wait for uploads that have arrived on some machine and are not settled yet."""

from datetime import datetime, timedelta

from django.db.models import Min

from submissions.models import Inbox

# An inbox reports every second. One that has not for this long is not running, or cannot reach the database.
SILENT_AFTER = timedelta(seconds=30)


def uploads_may_wait(before: datetime, now: datetime) -> list[str]:
    """Return a sentence for each machine on which an upload that arrived before this instant may still wait."""
    sentences = []
    for inbox in Inbox.objects.filter(settled_until__lt=before):
        if inbox.reported_at > now - SILENT_AFTER:
            sentences.append(f"Uploads that arrived in time on {inbox.host} are still being settled.")
        else:
            sentences.append(
                f"Uploads that arrived in time may wait on {inbox.host}, which has stopped reporting. Have the site "
                f"started there again. If that machine is gone for good, run “sharedtask inboxes --forget {inbox.key}”."
            )
    return sentences


def settled_until(now: datetime) -> datetime:
    """Return the instant before which every machine that is still reporting has settled all its uploads."""
    reporting = Inbox.objects.filter(reported_at__gt=now - SILENT_AFTER)
    earliest: datetime | None = reporting.aggregate(earliest=Min("settled_until"))["earliest"]
    return earliest or now
