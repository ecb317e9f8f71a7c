"""Reminds the teams that have sent no system paper."""

from datetime import datetime, timedelta

from challenge.models import Challenge, Membership, Team
from challenge.services.mail import queue_mail
from submissions.models import Paper
from submissions.policy.papers import papers_due_at

#: A paper takes longer to write than a run to send, so there is a reminder well before the challenge's usual one.
FIRST_REMINDER = timedelta(days=7)


def remind_of_papers(now: datetime) -> None:
    """Queue the reminders that are due. This is a step of the sweep. A moved deadline gets new ones."""
    asking = Challenge.objects.filter(status=Challenge.Status.PUBLIC, papers_due__at__gt=now, reminder_hours__gt=0)
    for challenge in asking.select_related("papers_due"):
        due = papers_due_at(challenge)
        leads = [FIRST_REMINDER, timedelta(hours=challenge.reminder_hours)]
        reached = [lead for lead in leads if due - lead <= now]
        if reached:
            key = f"paper-reminder:{challenge.pk}:{due.timestamp()}:{min(reached).total_seconds()}"
            queue_mail(challenge, key, _emails_without_paper(challenge), "paper_reminder", now, due=due)


def _emails_without_paper(challenge: Challenge) -> list[str]:
    """Return the email addresses of the approved teams that have no paper, or only a rejected one."""
    papers = Paper.objects.filter(team__challenge=challenge).exclude(ruling=Paper.Ruling.REJECTED)
    members = Membership.objects.filter(challenge=challenge, left_at=None, team__status=Team.Status.APPROVED)
    return list(members.exclude(team__in=papers.values("team")).values_list("user__email", flat=True))
