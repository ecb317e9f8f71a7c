"""The readiness report: checks that find beforehand what would go wrong on the day."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from django.conf import settings
from django.contrib.auth.models import AnonymousUser

from challenge.models import Challenge, Download, Job, Release, Role, Task, User
from challenge.models.setup_items import SetupItem
from challenge.policy.answers import INPUTS, text_hashes
from challenge.policy.leaks import background_leaks, feedback_leaks, partial_leaks
from challenge.policy.other_challenges import leaks_across_challenges
from challenge.policy.release_faults import content_faults, early_answers
from challenge.policy.samples import SAMPLE_CONTACT, holds_sample_data, sample_phrase
from challenge.policy.setup_checks import content_warnings
from challenge.policy.tasks import last_deadline
from challenge.refusals import Invalid
from challenge.services.datasets import LISTED_PROBLEMS, gold_versions, ignored_by_options, load_gold
from challenge.services.gold_checks import faults_of_self_score, remembered_findings
from challenge.services.heartbeats import worker_is_alive
from challenge.services.large_datasets import is_large
from challenge.services.mail import staff_emails
from challenge.services.mail_server import mail_server_fault
from challenge.services.stored_datasets import WITHDRAWN

#: The title of the first check.
COMPLETE = "The set-up is complete"


class Finding(NamedTuple):
    """One thing that a check found wrong, with any further lines that explain it.

    `unread_gold` is a task whose large gold the worker would have to read to say more.
    """

    severity: Literal["error", "warning"]
    text: str
    details: Sequence[str] = ()
    unread_gold: Task | None = None


@dataclass(frozen=True)
class Check:
    """One line of the report: what should be true, and the findings against it. With none, it has passed."""

    title: str
    findings: list[Finding]

    @property
    def severity(self) -> str:
        """The worst severity among the findings, or "" if there are none."""
        if not self.findings:
            return ""
        if any(finding.severity == "error" for finding in self.findings):
            return "error"
        return "warning"


def readiness(challenge: Challenge, now: datetime, reader: User | None = None) -> list[Check]:
    """Run every check on the challenge, and return them in the order in which they are shown.

    Other challenges are named only if `reader` may see them. Without one, only public ones are.
    """
    tasks = list(challenge.tasks.with_related())
    releases = list(challenge.releases.with_related())
    checks = {
        COMPLETE: _check_completeness(challenge, tasks),
        "The gold passes its checks and is perfect against itself": _check_gold(challenge, tasks),
        "Every task's texts are released in time": _check_texts(challenge, tasks, releases),
        "Every release holds what it promises": _check_contents(challenge, releases),
        "No test document stands in training data": _check_overlap(challenge, tasks, releases, reader, now),
        "No live or practice task scores a blind task's documents": _check_feedback(tasks),
        "Teams can reach the organizers": _check_contact(challenge),
        "Mail goes out": _check_mail(challenge),
        "A worker is running": _check_worker(now),
    }
    return [Check(title, list(findings)) for title, findings in checks.items()]


def _check_completeness(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[Finding]:
    """Find what an organizer has yet to add, and what is left of a template's samples."""
    if not tasks:
        yield Finding("error", "There is no task yet. Add one under Tasks.")
    unprotected = challenge.datasets.filter(agreements=None)
    if unprotected:
        names = _names(unprotected)
        yield Finding("warning", f"These datasets need no agreement, so every approved team gets them: {names}.")
    retracted = challenge.releases.exclude(retracted_at=None)
    if retracted:
        yield Finding("warning", f"These releases are retracted, so nobody gets them: {_names(retracted)}.")
    yield from _check_samples(challenge)


def _check_contact(challenge: Challenge) -> Iterator[Finding]:
    if not challenge.contact and not challenge.take_inquiries:
        yield Finding("warning", "A team whose upload is late cannot reach you. Give a contact address in Settings.")


def _check_samples(challenge: Challenge) -> Iterator[Finding]:
    """Find a template's data that is still in use, and its texts, which would call real notes invented."""
    datasets = [dataset for dataset in challenge.datasets.all() if holds_sample_data(dataset)]
    if datasets:
        names = _names(datasets)
        yield Finding("warning", f"These datasets still hold invented sample data: {names}. Upload a new version.")
    agreements = [agreement for agreement in challenge.agreements.all() if sample_phrase(agreement.current.text)]
    if agreements:
        names = _names(agreements)
        yield Finding("warning", f"These agreements still have their sample text: {names}. Write your own.")
    for place, text in [("description", challenge.description), ("rules", challenge.rules)]:
        if phrase := sample_phrase(text):
            yield Finding("warning", f"The public reads “{phrase}” in the {place}. Write your own in Settings.")
    pages = [page for page in challenge.pages.all() if sample_phrase(page.text)]
    if pages:
        yield Finding("warning", f"These pages still have their sample text: {_names(pages)}. Rewrite or delete them.")
    if challenge.contact == SAMPLE_CONTACT:
        yield Finding("warning", f"Nobody reads the sample contact address, {SAMPLE_CONTACT}. Give yours in Settings.")
    if sample_phrase(challenge.citation_title):
        yield Finding("warning", "The citation is still the sample. Write your own in Settings, or empty it.")


def _names(items: Iterable[SetupItem]) -> str:
    return ", ".join(item.name for item in items)


def _check_gold(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[Finding]:
    """Find gold that cannot be read, that has warnings, or on which no run could be perfect."""
    if challenge.purged_at:
        return
    for task in tasks:
        try:
            if is_large(gold_versions(task)):
                yield from _recall_large_gold(task)
            else:
                yield from findings_in_gold(task)
        except OSError:
            yield Finding("error", f"The gold of task “{task.name}” cannot be read from storage. Tell the site's host.")


def _recall_large_gold(task: Task) -> Iterator[Finding]:
    """Say what the last reading of a large gold found. No page can wait for another."""
    subject = f"The gold of task “{task.name}”"
    findings = remembered_findings(task, gold_versions(task))
    if findings is None:
        yield Finding("warning", f"{subject} is large, and no check of it is on record.", unread_gold=task)
        return
    for text in findings.self_score_faults:
        yield Finding("error", text)
    for text in findings.size_warnings:
        yield Finding("warning", text)
    if findings.warning_count:
        yield Finding("warning", f"{subject} has warnings ({findings.warning_count}).", unread_gold=task)


def findings_in_gold(task: Task) -> Iterator[Finding]:
    """Read a task's gold, however long that takes, and yield what is wrong with it."""
    try:
        gold = load_gold(task)
    except Invalid as error:
        yield Finding("error", f"The gold of task “{task.name}” fails its checks. Correct it.", error.causes)
        return
    for text in faults_of_self_score(task, gold):
        yield Finding("error", text)
    ignored = ignored_by_options(gold.problems)
    if ignored:
        details = [str(problem) for problem in ignored[:LISTED_PROBLEMS]]
        yield Finding("warning", f"The gold of task “{task.name}” holds things that its options ignore.", details)
    others = [problem for problem in gold.problems if problem not in ignored]
    if others:
        details = [str(problem) for problem in others[:LISTED_PROBLEMS]]
        yield Finding("warning", f"The gold of task “{task.name}” has warnings ({len(others)}).", details)


def _check_texts(challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[Finding]:
    """Find tasks whose texts are not all released by their deadline (an error) or by their opening (a warning)."""
    offers = []
    for release in releases:
        is_releasable = not any(version.faults_of(release.files) for version in release.versions)
        if INPUTS in release.files and is_releasable and not release.retracted_at:
            offers.append((release, text_hashes(release.datasets.all())))

    for task in tasks:
        needed = text_hashes(task.datasets.all())
        missing_when_due = set(needed)
        missing_at_opening = set(needed)
        missing_at_the_end = set(needed)
        for release, hashes in offers:
            if release.at.at >= task.due.at:
                continue
            missing_when_due -= hashes
            if release.at.at <= task.opens.at:
                missing_at_opening -= hashes
            if release.until is None or release.until.at >= last_deadline(task):
                missing_at_the_end -= hashes
        if missing_when_due:
            texts = f"{len(missing_when_due)} of the {len(needed)} texts of task “{task.name}”"
            cure = f"Add or restore a release of its datasets' txt files at “{task.opens.name}”."
            yield Finding("error", f"{texts} are not released before it is due. {cure}")
        elif missing_at_opening:
            opens = challenge.local(task.opens.at)
            yield Finding("warning", f"Task “{task.name}” opens {opens}, before all its texts are released.")
        elif missing_at_the_end:
            yield Finding("warning", f"The texts of task “{task.name}” close while teams can still submit.")


def _check_contents(challenge: Challenge, releases: Sequence[Release]) -> Iterator[Finding]:
    """Find releases that are empty, cannot be built or hold less than they seem to, and zips that were withdrawn."""
    if challenge.purged_at:
        return
    for fault in content_faults(releases):
        yield Finding("error", fault.held_text)
    for text in content_warnings(releases):
        yield Finding("warning", text)
    withdrawn = Download.objects.filter(package__key__startswith=WITHDRAWN)
    for release in releases:
        count = withdrawn.filter(package__release=release).count()
        if count:
            cause = f"An earlier zip of release “{release.name}” may have held answers, and is no longer served."
            yield Finding("warning", f"{cause} Downloads of it: {count}. The audit log names its files.")


def _check_overlap(
    challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release], reader: User | None, now: datetime
) -> Iterator[Finding]:
    for fault in early_answers(tasks, releases, challenge):
        yield Finding("error", fault.held_text if fault.holds_at(now) else fault.text)
    across = leaks_across_challenges(challenge, tasks, releases, reader or AnonymousUser(), now)
    for text in [*partial_leaks(tasks, releases), *background_leaks(tasks, releases), *across]:
        yield Finding("warning", text)


def _check_feedback(tasks: Sequence[Task]) -> Iterator[Finding]:
    for text in feedback_leaks(tasks):
        yield Finding("warning", text)


def _check_mail(challenge: Challenge) -> Iterator[Finding]:
    if settings.MAIL_FOLDER:
        cure = "Mail is saved in the site's “mail” folder. Ask its host to set EMAIL_URL."
        yield Finding("warning", f"The site has no mail server, so nobody gets receipts or reminders. {cure}")
    else:
        organizers = staff_emails(challenge, Role.Kind.ORGANIZER)
        fault = mail_server_fault(min(organizers, default=""))
        if fault:
            cure = "Ask the site's host to check EMAIL_URL and DEFAULT_FROM_EMAIL."
            yield Finding("error", f"Mail cannot be sent. {cure}", [fault])
    failed = challenge.mails.filter(work=Job.Work.FAILED).count()
    if failed:
        yield Finding("warning", f"Mails that could not be sent: {failed}. Retry them in the Outbox.")


def _check_worker(now: datetime) -> Iterator[Finding]:
    if not worker_is_alive(now):
        cure = "Ask the site's host to start `sharedtask serve` or `sharedtask worker`."
        yield Finding("error", f"No worker is running: uploads are taken, but not scored, and no mail is sent. {cure}")
