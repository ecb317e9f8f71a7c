"""The readiness report: checks that find beforehand what would go wrong on the day."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from django.conf import settings

from challenge.models import Challenge, Job, Release, Role, Task
from challenge.models.setup_items import SetupItem
from challenge.policy.answers import text_hashes
from challenge.policy.leaks import early_answers, feedback_leaks
from challenge.policy.setup_checks import release_warnings
from challenge.refusals import Invalid
from challenge.services.datasets import LISTED_PROBLEMS, load_gold
from challenge.services.heartbeats import worker_is_alive
from challenge.services.mail import staff_emails
from challenge.services.mail_server import mail_server_fault

#: The change note of a dataset that came with a template.
SAMPLE_NOTE = "Invented sample data."
#: What the templates' agreements say of themselves.
SAMPLE_TEXT = "this agreement is a sample"
#: The title of the first check.
COMPLETE = "The set-up is complete"


class Finding(NamedTuple):
    """One thing that a check found wrong, with any further lines that explain it."""

    severity: Literal["error", "warning"]
    text: str
    details: Sequence[str] = ()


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


def readiness(challenge: Challenge, now: datetime) -> list[Check]:
    """Run every check on the challenge, and return them in the order in which they are shown."""
    tasks = list(challenge.tasks.with_related())
    releases = list(challenge.releases.with_related())
    checks = {
        COMPLETE: _check_completeness(challenge, tasks),
        "The gold passes its checks and is perfect against itself": _check_gold(challenge, tasks),
        "Every task's texts are released in time": _check_texts(challenge, tasks, releases),
        "No test document stands in training data": _check_overlap(challenge, tasks, releases),
        "No live or practice task scores a blind task's documents": _check_feedback(tasks),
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
    sample_datasets = challenge.datasets.filter(current__note=SAMPLE_NOTE)
    if sample_datasets:
        names = _names(sample_datasets)
        yield Finding("warning", f"These datasets still hold invented sample data: {names}. Upload a new version.")
    sample_agreements = [agreement for agreement in challenge.agreements.all() if SAMPLE_TEXT in agreement.current.text]
    if sample_agreements:
        names = _names(sample_agreements)
        yield Finding("warning", f"These agreements still have their sample text: {names}. Write your own.")


def _names(items: Iterable[SetupItem]) -> str:
    return ", ".join(item.name for item in items)


def _check_gold(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[Finding]:
    """Find gold that cannot be read, that has warnings, or on which no run could be perfect."""
    if challenge.purged_at:
        return
    for task in tasks:
        try:
            gold = load_gold(task)
        except Invalid as error:
            yield Finding("error", f"The gold of task “{task.name}” fails its checks. Correct it.", error.causes)
            continue
        except OSError:
            yield Finding("error", f"The gold of task “{task.name}” cannot be read from storage. Tell the site's host.")
            continue
        self_score = gold.score_itself().overall
        if not self_score.gold:
            yield Finding("error", f"The gold of task “{task.name}” has nothing to find. Check its format and dataset.")
        elif self_score.f1 != 1:
            cause = f"scores F1 {self_score.f1:.4f} against itself, so no run can be perfect"
            yield Finding("error", f"The gold of task “{task.name}” {cause}. Correct it, or check the task's options.")
        if gold.problems:
            details = [str(problem) for problem in gold.problems[:LISTED_PROBLEMS]]
            yield Finding("warning", f"The gold of task “{task.name}” has warnings ({len(gold.problems)}).", details)


def _check_texts(challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[Finding]:
    """Find tasks whose texts are not all released by their deadline (an error) or by their opening (a warning)."""
    offers = []
    for release in releases:
        if "txt" in release.files and not release.retracted_at:
            offers.append((release.at.at, text_hashes(release.datasets.all())))

    for task in tasks:
        needed = text_hashes(task.datasets.all())
        missing_when_due = set(needed)
        missing_at_opening = set(needed)
        for released_at, hashes in offers:
            if released_at < task.due.at:
                missing_when_due -= hashes
            if released_at <= task.opens.at:
                missing_at_opening -= hashes
        if missing_when_due:
            texts = f"{len(missing_when_due)} of the {len(needed)} texts of task “{task.name}”"
            cure = f"Add or restore a release of its datasets' txt files at “{task.opens.name}”."
            yield Finding("error", f"{texts} are not released before it is due. {cure}")
        elif missing_at_opening:
            opens = challenge.local(task.opens.at)
            yield Finding("warning", f"Task “{task.name}” opens {opens}, before all its texts are released.")


def _check_overlap(challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[Finding]:
    for text in early_answers(tasks, releases, challenge):
        yield Finding("error", text)
    for text in release_warnings(tasks, releases):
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
