"""What would go wrong on the day, found beforehand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from django.conf import settings

from challenge.models import Challenge, Job, Release, Task
from challenge.policy.answers import text_hashes
from challenge.policy.leaks import early_answers, feedback_leaks
from challenge.policy.setup_checks import release_warnings
from challenge.refusals import Invalid
from challenge.services.datasets import LISTED_PROBLEMS, load_gold
from challenge.services.jobs import worker_is_alive
from challenge.services.mail_failures import mail_server_fault

#: The change note of a dataset that came with a template.
SAMPLE_NOTE = "Invented sample data."
#: What the templates' agreements say of themselves.
SAMPLE_TEXT = "this agreement is a sample"
COMPLETE = "The set-up is complete"


class Finding(NamedTuple):
    severity: Literal["error", "warning"]
    text: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Check:
    title: str
    findings: list[Finding]

    @property
    def severity(self) -> str:
        return min((finding.severity for finding in self.findings), default="")


def readiness(challenge: Challenge, now: datetime) -> list[Check]:
    tasks, releases = list(challenge.tasks.with_parts()), list(challenge.releases.with_parts())
    checks = {
        COMPLETE: _completeness(challenge, tasks),
        "The gold passes its checks and is perfect against itself": () if challenge.purged_at else _gold(tasks),
        "Every task's texts are released in time": _texts(challenge, tasks, releases),
        "No test document stands in training data": _overlap(challenge, tasks, releases),
        "No live or practice task scores a blind task's documents": (
            Finding("warning", text) for text in feedback_leaks(tasks)
        ),
        "Mail goes out": _mail(challenge),
        "A worker is running": _worker(now),
    }
    return [Check(title, list(findings)) for title, findings in checks.items()]


def _completeness(challenge: Challenge, tasks: Sequence[Task]) -> Iterator[Finding]:
    if not tasks:
        yield Finding("error", "There is no task yet. Add one under Tasks.")
    datasets = challenge.datasets.all()
    if names := ", ".join(dataset.name for dataset in datasets.filter(agreements=None)):
        yield Finding("warning", f"These datasets need no agreement, so every approved team gets them: {names}.")
    if names := ", ".join(dataset.name for dataset in datasets.filter(current__note=SAMPLE_NOTE)):
        yield Finding("warning", f"These datasets still hold invented sample data: {names}. Upload a new version.")
    if names := ", ".join(each.name for each in challenge.agreements.all() if SAMPLE_TEXT in each.current.text):
        yield Finding("warning", f"These agreements still have their sample text: {names}. Write your own.")


def _gold(tasks: Sequence[Task]) -> Iterator[Finding]:
    for task in tasks:
        try:
            gold = load_gold(task)
        except Invalid as error:
            yield Finding("error", f"The gold of task “{task.name}” fails its checks. Correct it.", error.causes)
            continue
        except OSError:
            yield Finding("error", f"The gold of task “{task.name}” cannot be read from storage. Tell the site's host.")
            continue
        own = gold.score_itself().overall
        if not own.gold:
            yield Finding("error", f"The gold of task “{task.name}” has nothing to find. Check its format and dataset.")
        elif own.f1 != 1:
            cause = f"scores F1 {own.f1:.4f} against itself, so no run can be perfect"
            yield Finding("error", f"The gold of task “{task.name}” {cause}. Correct it, or check the task's options.")
        if gold.problems:
            details = [str(problem) for problem in gold.problems[:LISTED_PROBLEMS]]
            yield Finding("warning", f"The gold of task “{task.name}” has warnings ({len(gold.problems)}).", details)


def _texts(challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[Finding]:
    offered = [(r.at.at, text_hashes(r.datasets.all())) for r in releases if "txt" in r.files and not r.retracted_at]
    for task in tasks:
        needed = text_hashes(task.datasets.all())
        if missing := needed.difference(*(hashes for at, hashes in offered if at < task.due.at)):
            cause = f"{len(missing)} of the {len(needed)} texts of task “{task.name}” are not released before it is due"
            yield Finding(
                "error", f"{cause}. Add or restore a release of its datasets' txt files at “{task.opens.name}”."
            )
        elif needed.difference(*(hashes for at, hashes in offered if at <= task.opens.at)):
            opens = challenge.local(task.opens.at)
            yield Finding("warning", f"Task “{task.name}” opens {opens}, before all its texts are released.")


def _overlap(challenge: Challenge, tasks: Sequence[Task], releases: Sequence[Release]) -> Iterator[Finding]:
    yield from (Finding("error", text) for text in early_answers(tasks, releases, challenge))
    yield from (Finding("warning", text) for text in release_warnings(tasks, releases))


def _mail(challenge: Challenge) -> Iterator[Finding]:
    if settings.MAIL_FOLDER:
        cure = "Mail is saved in the site's “mail” folder. Ask its host to set EMAIL_URL."
        yield Finding("warning", f"The site has no mail server, so nobody gets receipts or reminders. {cure}")
    elif fault := mail_server_fault():
        yield Finding("error", "The mail server cannot be reached. Ask the site's host to check EMAIL_URL.", [fault])
    if failed := challenge.mails.filter(work=Job.Work.FAILED).count():
        yield Finding("warning", f"Mails that could not be sent: {failed}. Retry them in the Outbox.")


def _worker(now: datetime) -> Iterator[Finding]:
    if not worker_is_alive(now):
        cure = "Ask the site's host to start `sharedtask serve` or `sharedtask worker`."
        yield Finding("error", f"No worker is running: uploads are taken, but not scored, and no mail is sent. {cure}")
