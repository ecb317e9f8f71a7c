"""Who may send and read a system paper, when it counts, and which teams are unofficial for want of one."""

from datetime import datetime

from challenge.models import Challenge, Team
from challenge.policy.challenges import can_take_part
from challenge.policy.teams import in_approved_team
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict
from submissions.models import Paper

NO_PAPERS = Verdict("no_papers", "This challenge does not ask for papers.")


def papers_due_at(challenge: Challenge) -> datetime:
    """Return the deadline of a challenge that asks for papers."""
    assert challenge.papers_due is not None
    return challenge.papers_due.at


def own_paper(person: Person) -> Paper | None:
    """Return the paper of the person's team, if it has sent one and the challenge still asks for papers."""
    if person.team is None or not person.challenge.has_papers:
        return None
    return Paper.objects.with_related().filter(team=person.team).first()


def papers_of(challenge: Challenge) -> list[Paper]:
    """Return all the challenge's papers, or none if it no longer asks for them."""
    if not challenge.has_papers:
        return []
    return list(Paper.objects.with_related().filter(team__challenge=challenge))


def can_send_paper(person: Person) -> Verdict:
    """Whether the person may send, replace or withdraw their team's paper. A late one is taken too."""
    if not person.challenge.has_papers:
        return NO_PAPERS
    return can_take_part(person) and in_approved_team(person)


def counts(paper: Paper) -> Verdict:
    """Whether the paper counts: its first version came in time, unless an organizer has ruled otherwise."""
    challenge = paper.team.challenge
    if not challenge.has_papers:
        return NO_PAPERS
    if paper.ruling == Paper.Ruling.REJECTED:
        return Verdict("rejected", f"The organizers rejected it: {paper.ruling_reason}")
    if paper.ruling == Paper.Ruling.ACCEPTED or paper.sent_at < papers_due_at(challenge):
        return ALLOWED
    due = challenge.local(papers_due_at(challenge))
    return Verdict("late", f"It arrived after the deadline, {due}, and counts only if the organizers accept it.")


def is_public(paper: Paper) -> Verdict:
    """Whether anyone may see the paper's title, authors, PDF and link. Its code is never public."""
    if not paper.may_publish:
        return Verdict("no_consent", "Its team has not agreed to make it public.")
    if paper.team.pseudonym:
        return Verdict("pseudonym", "It would give away its team's pseudonym, so it stays private while there is one.")
    if paper.team.status != Team.Status.APPROVED:
        return Verdict("not_approved", "Its team does not take part.")
    if not counts(paper):
        return Verdict("not_counted", "Only a paper that counts is public.")
    return ALLOWED


def public_papers(challenge: Challenge) -> list[Paper]:
    return [paper for paper in papers_of(challenge) if is_public(paper)]


def can_read_paper(person: Person, paper: Paper) -> Verdict:
    """Whether the person may download the paper's PDF."""
    if person.is_organizer or person.team == paper.team:
        return ALLOWED
    return is_public(paper)


def missing_paper_is_unofficial(challenge: Challenge, now: datetime) -> bool:
    """Whether results show a team as unofficial if it has no paper that counts."""
    return challenge.has_papers and challenge.papers_required and now >= papers_due_at(challenge)
