"""A challenge's first page in the admin, and its readiness."""

from datetime import datetime
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.site import OrganizerSite
from challenge.admin.timeline_picture import picture
from challenge.models import Challenge, Inquiry, Job, Signature, Task, Team
from challenge.policy.release_faults import stored_faults
from challenge.policy.tasks import is_over, last_deadline
from challenge.policy.users import Person
from challenge.presenters.requests import now_of, signed_in
from challenge.services.heartbeats import worker_is_alive
from challenge.services.readiness import readiness
from submissions.models import Rescore, Run, ScoreImport
from submissions.policy.interventions import admissible_late_runs
from submissions.policy.outside import failed_run_ids, judged_measures, runs_waiting_for_a_judge
from submissions.policy.results import can_publish, results_are_public
from submissions.policy.scorers import mixes_scorers
from submissions.presenters.turned_away import incidents
from submissions.services.judge_status import check_judges, judge_warnings
from submissions.services.scorer_corrections import awaits_new_scorer


class ToDo(NamedTuple):
    """One kind of thing that waits for an organizer."""

    label: str
    number: int
    url: str


class SetupLink(NamedTuple):
    """A link to the list of one kind of set-up item."""

    url: str
    label: str
    about: str
    number: int


def home(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    """Show an organizer what waits, the tasks and the set-up. A reviewer goes straight to the signatures."""
    challenge = challenge_of(request)
    now = now_of(request)
    if not Person.of(request.user, challenge).is_organizer:
        return redirect(admin_url("signature-list", challenge))
    tasks = list(challenge.tasks.with_related())
    context = {
        "title": "Home",
        "held": [fault.held_text for fault in stored_faults(challenge, tasks) if fault.holds_at(now)],
        "judge_warnings": judge_warnings(challenge, now),
        "waiting": _to_dos(challenge, tasks, now),
        "worker_is_alive": worker_is_alive(now),
        "incidents": incidents(challenge, now),
        "picture": picture(challenge, now),
        "setup_links": _setup_links(challenge),
        "tasks": [_task_row(task, now) for task in tasks],
    }
    return site.page(request, "admin/home.html", context)


def _to_dos(challenge: Challenge, tasks: list[Task], now: datetime) -> list[ToDo]:
    """Return what waits for an organizer, leaving out the kinds of which there is none."""
    teams = challenge.teams.filter(status=Team.Status.PENDING)
    signatures = Signature.objects.filter(version__agreement__challenge=challenge, status=Signature.Status.PENDING)
    inquiries = challenge.inquiries.filter(status=Inquiry.Status.WAITING)
    late_runs = admissible_late_runs(challenge)
    failed_runs = Run.objects.scorable().filter(task__challenge=challenge, work=Job.Work.FAILED)
    corrections = Rescore.objects.of(challenge).open()
    imports = ScoreImport.objects.filter(task__challenge=challenge, status=ScoreImport.Status.OPEN)
    failed_mails = challenge.mails.filter(work=Job.Work.FAILED)
    delayed_mails = challenge.mails.filter(work=Job.Work.QUEUED).exclude(error="")

    def list_url(model_name: str, query: str = "") -> str:
        return admin_url(f"{model_name}-list", challenge) + query

    to_dos = [
        ToDo("Teams to approve", teams.count(), list_url("team", "?status=pending")),
        ToDo("Signatures to review", signatures.count(), list_url("signature", "?status=pending")),
        ToDo("Inquiries to answer", inquiries.count(), list_url("inquiry", "?status=waiting")),
        ToDo("Late uploads, not counted", len(late_runs), list_url("run", "?status=late")),
        ToDo("Runs that could not be scored", failed_runs.count(), list_url("run", "?scoring=failed")),
        ToDo("Runs that a judge failed on", len(failed_run_ids(challenge)), list_url("run", "?judging=failed")),
        ToDo("Gold corrections to inspect", corrections.filter(task=None).count(), list_url("rescore")),
        ToDo("Imports of scores to apply or drop", imports.count(), list_url("scoreimport")),
        ToDo("Mails that failed", failed_mails.count(), list_url("mail", "?state=failed")),
        ToDo("Mails held up", delayed_mails.count(), list_url("mail", "?state=queued")),
    ]
    for rescore in corrections.exclude(task=None).select_related("task"):
        label = f"Correction to the scorer of “{rescore.task}” to inspect"
        if rescore.task and mixes_scorers(rescore.task):
            label += ": its results wait"
        to_dos.append(ToDo(label, 1, admin_url("rescore", challenge, rescore.pk)))
    for task in tasks:
        if awaits_new_scorer(task):
            label = f"New version of the format of “{task}” to rescore with"
            to_dos.append(ToDo(label, 1, admin_url("task-scorer", challenge, task.pk)))
        if judged_measures(task):
            waiting = runs_waiting_for_a_judge(task).count()
            to_dos.append(ToDo(f"Runs of “{task}” that wait for a judge", waiting, list_url("run", f"?task={task.pk}")))
        if can_publish(task, now):
            url = reverse("publishing", args=[challenge.slug, task.name])
            to_dos.append(ToDo(f"Edition of “{task}” to publish", 1, url))
    return [to_do for to_do in to_dos if to_do.number]


def _setup_links(challenge: Challenge) -> list[SetupLink]:
    def link(model_name: str, label: str, about: str, number: int) -> SetupLink:
        return SetupLink(admin_url(f"{model_name}-list", challenge), label, about, number)

    return [
        link("milestone", "Milestones", "The dates that everything else points at", challenge.milestones.count()),
        link("agreement", "Agreements", "What people sign before they get data", challenge.agreements.count()),
        link("dataset", "Datasets", "Documents and their annotations", challenge.datasets.count()),
        link("release", "Releases", "Which files teams get, and when", challenge.releases.count()),
        link("task", "Tasks", "What is scored, and its deadline", challenge.tasks.count()),
    ]


def _task_row(task: Task, now: datetime) -> dict[str, object]:
    """Describe a task for the list. It is open for as long as any team can submit."""
    closes = last_deadline(task)
    has_ended = is_over(task, closes, now)
    return {
        "task": task,
        "is_open": task.opens.at <= now and not has_ended,
        "is_over": has_ended,
        "until": closes,
        "published": bool(results_are_public(task, now)),
        "runs": task.runs.filter(status=Run.Status.COUNTED).count(),
    }


def readiness_page(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    checks = readiness(challenge_of(request), now_of(request), signed_in(request))
    checks += check_judges(challenge_of(request), now_of(request))
    return site.page(request, "admin/readiness.html", {"title": "Readiness", "checks": checks})
