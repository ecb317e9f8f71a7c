"""What a team does with its system paper, and an organizer's ruling on it."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction

from challenge.models import Role, StoredFile, Team, User
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid, required_reason
from challenge.services.audit import record
from challenge.services.files import delete_files, discard_file
from challenge.services.locks import lock_as_organizer, lock_team
from challenge.services.mail import new_occasion, queue_mail, staff_emails, team_emails
from submissions.models import Paper
from submissions.policy import papers as policy
from submissions.services.paper_files import check_code, check_pdf, store_paper_file

TEXT_FIELDS = ("title", "authors", "link")


@dataclass(frozen=True)
class PaperChanges:
    """What a team sends. Whatever is None stays as it is. Each file has a `name`."""

    title: str | None = None
    authors: str | None = None
    link: str | None = None
    may_publish: bool | None = None
    pdf: IO[bytes] | None = None
    code: IO[bytes] | None = None
    remove_pdf: bool = False
    remove_code: bool = False


def send_paper(person: Person, changes: PaperChanges, arrival: datetime) -> Paper:
    """Store the team's paper, or change it. `arrival` is when the request's last byte arrived."""
    policy.can_send_paper(person).require()
    if changes.pdf:
        check_pdf(changes.pdf)
    if changes.code:
        check_code(changes.code)
    new_files = {}
    try:
        for field, content in (("pdf", changes.pdf), ("code", changes.code)):
            if content:
                new_files[field] = store_paper_file(person.challenge, content)
        return _save(person, changes, new_files, arrival)
    except Invalid:
        for stored in new_files.values():
            discard_file(stored)
        raise


@transaction.atomic
def _save(person: Person, changes: PaperChanges, new_files: dict[str, StoredFile], arrival: datetime) -> Paper:
    assert person.team is not None
    team = lock_team(person.team)
    paper = policy.own_paper(person) or Paper(team=team, sent_at=arrival)
    old_file_ids = {pk for pk in (paper.pdf_id, paper.code_id) if pk}
    old_text = _text_of(paper)
    _apply(paper, changes, new_files)
    _require_complete(paper)

    is_new = paper.pk is None
    if not is_new and _text_of(paper) != old_text:
        paper.replaced_at = arrival
        is_new = paper.ruling == Paper.Ruling.REJECTED
    if is_new:  # What replaces a rejected paper does not inherit its time.
        paper.sent_at = arrival
        paper.replaced_at = None
        paper.ruling = Paper.Ruling.NONE
        paper.ruling_reason = ""
    paper.save()
    delete_files(StoredFile.objects.filter(pk__in=old_file_ids - {paper.pdf_id, paper.code_id}))

    _report(person.user, paper, "paper sent" if is_new else "paper changed", arrival)
    if is_new and not policy.counts(paper):
        organizers = staff_emails(person.challenge, Role.Kind.ORGANIZER)
        queue_mail(person.challenge, new_occasion("late-paper"), organizers, "paper_late", arrival, paper=paper)
    return paper


def _text_of(paper: Paper) -> tuple[str, str]:
    """Return what tells one version of the paper's text from another: its PDF's hash and its link."""
    return paper.pdf.sha256 if paper.pdf else "", paper.link


def _apply(paper: Paper, changes: PaperChanges, new_files: dict[str, StoredFile]) -> None:
    for field in TEXT_FIELDS:
        text = getattr(changes, field)
        if text is not None:
            setattr(paper, field, " ".join(text.split()))
    if changes.may_publish is not None:
        paper.may_publish = changes.may_publish
    if changes.remove_pdf:
        paper.pdf = None
    if changes.remove_code:
        paper.code = None
    for field, stored in new_files.items():
        stored.save()
        setattr(paper, field, stored)


def _require_complete(paper: Paper) -> None:
    if not paper.title or not paper.authors:
        raise Invalid("Give the paper's title and its authors.")
    if not paper.pdf and not paper.link:
        raise Invalid("Attach the paper as a PDF, or give a link to it.")
    if paper.link:
        try:
            URLValidator(["https", "http"])(paper.link)
        except ValidationError:
            raise Invalid("The link must be a web address, such as https://example.org/paper.") from None


@transaction.atomic
def take_consent_back(person: Person, now: datetime) -> Paper:
    """Make the team's paper private. Any member may, even once the challenge is archived."""
    paper = _lock_own_paper(person)
    if paper.may_publish:
        paper.may_publish = False
        paper.save(update_fields=["may_publish"])
        _report(person.user, paper, "paper made private", now)
    return paper


@transaction.atomic
def withdraw_paper(person: Person, now: datetime) -> None:
    """Delete the team's paper with its files. One that it sends afterwards has its own time of arrival."""
    policy.can_send_paper(person).require()
    paper = _lock_own_paper(person)
    record(person.challenge, person.user, "paper withdrawn", paper, now)
    _mail_team(paper.team, "paper_withdrawn", now, paper=paper, user=person.user)
    files = StoredFile.objects.filter(pk__in=[paper.pdf_id, paper.code_id])
    paper.delete()
    delete_files(files)


def _lock_own_paper(person: Person) -> Paper:
    if person.team:
        lock_team(person.team)
    paper = policy.own_paper(person)
    if paper is None:
        raise Conflict("no_paper", "Your team has sent no paper.")
    return paper


@transaction.atomic
def rule_on_paper(actor: User, paper: Paper, ruling: Paper.Ruling, now: datetime, reason: str) -> None:
    """Accept a paper, so that it counts whenever it came; or reject it, so that it neither counts nor is public."""
    lock_as_organizer(actor, paper.team.challenge)
    lock_team(paper.team)
    current = Paper.objects.with_related().filter(pk=paper.pk).first()
    if current is None:
        raise Conflict("no_paper", "Its team has just withdrawn this paper.")
    if current.ruling == ruling:
        raise Conflict("unchanged", f"This paper is already {ruling}.")
    current.ruling = ruling
    current.ruling_reason = required_reason(reason)
    current.save(update_fields=["ruling", "ruling_reason"])
    _report(actor, current, f"paper {ruling}", now, reason)


def _report(actor: User | None, paper: Paper, action: str, now: datetime, reason: str = "") -> None:
    """Write the audit entry, which outlasts a replaced version, and mail the team how its paper stands."""
    sha256, link = _text_of(paper)
    details = {"sha256": sha256, "link": link, "may_publish": paper.may_publish}
    record(paper.team.challenge, actor, action, paper, now, reason, details=details)
    verdicts = {"counts": policy.counts(paper), "is_public": policy.is_public(paper)}
    _mail_team(paper.team, "paper", now, paper=paper, action=action, **verdicts)


def _mail_team(team: Team, template: str, now: datetime, **context: Any) -> None:
    key = new_occasion(f"paper:{team.pk}")
    queue_mail(team.challenge, key, team_emails(team), template, now, **context)
