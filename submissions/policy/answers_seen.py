"""Whether a team had seen a task's answers or results when it made an upload. The clock cannot be trusted with this."""

from datetime import datetime

from django.db.models import Q

from challenge.models import Download, Task, Team
from challenge.policy.answers import team_answer_downloads

ANSWERS_SEEN = "It was sent after your team had downloaded the answers, or after the results were shown."


def had_seen_answers(task: Task, team: Team, arrival: datetime, now: datetime, last_download: int | None) -> bool:
    """Whether an upload that is on time by the clock was made after the answers or the results had reached its team.

    `last_download` is the id of the site's newest download when the upload arrived. An upload that did not wait in an
    inbox has none. For it, a download that lies in the future shows that the clock has been set back since.
    """
    if task.practice:
        return False
    # Scores are not shown while an upload that was in time still waits, so this one came after them.
    if task.scores_shown_at is not None and not task.is_live:
        return True

    since_the_deadline = Q(at__gte=task.due.at)
    if last_download is None:
        before_the_upload = Q(at__lte=arrival) | Q(at__gt=now)
    else:
        before_the_upload = Q(at__lte=arrival) | Q(pk__lte=last_download)
    if not Download.objects.filter(since_the_deadline, before_the_upload).exists():
        return False  # The usual case, in one query.
    return team_answer_downloads(task, team).filter(since_the_deadline, before_the_upload).exists()
