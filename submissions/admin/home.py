"""A challenge's first page in the admin, and its readiness."""

from datetime import datetime

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.site import OrganizerSite
from challenge.admin.timeline_picture import picture
from challenge.models import Challenge, Job, Signature, Task, Team
from challenge.policy.tasks import last_deadline
from challenge.policy.timeline import can_still_compete
from challenge.policy.users import Person
from challenge.presenters.requests import now_of
from challenge.services.jobs import worker_is_alive
from challenge.services.readiness import readiness
from submissions.models import Rescore, Run
from submissions.policy.results import can_publish, results_are_public


def home(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    challenge, now = challenge_of(request), now_of(request)
    if not Person.of(request.user, challenge).is_organizer:
        return redirect(admin_url("signature-list", challenge))
    parts = [
        ("milestone", "Milestones", "The dates that everything else points at", challenge.milestones.count()),
        ("agreement", "Agreements", "What people sign before they get data", challenge.agreements.count()),
        ("dataset", "Datasets", "Documents and their annotations", challenge.datasets.count()),
        ("release", "Releases", "Which files teams get, and when", challenge.releases.count()),
        ("task", "Tasks", "What is scored, and its deadline", challenge.tasks.count()),
    ]
    context = {
        "title": "Home",
        "waiting": _waiting(challenge, now),
        "worker_is_alive": worker_is_alive(now),
        "picture": picture(challenge, now),
        "parts": [(admin_url(f"{key}-list", challenge), *rest) for key, *rest in parts],
        "tasks": _tasks(challenge, now),
    }
    return site.page(request, "admin/home.html", context)


def _waiting(challenge: Challenge, now: datetime) -> list[tuple[str, int, str]]:
    """What needs an organizer: its label, how many, and where."""
    runs = Run.objects.filter(task__challenge=challenge)
    signatures = Signature.objects.filter(version__agreement__challenge=challenge)
    corrections = Rescore.objects.filter(dataset__challenge=challenge)
    queues = [
        ("Teams to approve", challenge.teams.filter(status=Team.Status.PENDING), "team", "?status=pending"),
        ("Signatures to review", signatures.filter(status=Signature.Status.PENDING), "signature", "?status=pending"),
        ("Late uploads, not counted", _admissible(runs), "run", "?status=late"),
        ("Runs that could not be scored", runs.scorable().filter(work=Job.Work.FAILED), "run", "?scoring=failed"),
        ("Gold corrections to inspect", corrections.filter(status=Rescore.Status.OPEN), "rescore", ""),
        ("Mails that failed", challenge.mails.filter(work=Job.Work.FAILED), "mail", "?state=failed"),
        ("Mails held up", challenge.mails.filter(work=Job.Work.QUEUED).exclude(error=""), "mail", "?state=queued"),
    ]
    waiting = [
        (label, count, admin_url(f"{key}-list", challenge) + query)
        for label, rows, key, query in queues
        if (count := rows.count())
    ]
    return waiting + [
        (f"Edition of “{task}” to publish", 1, reverse("publishing", args=[challenge.slug, task.name]))
        for task in challenge.tasks.with_parts()
        if can_publish(task, now)
    ]


def _admissible(runs: QuerySet[Run]) -> QuerySet[Run]:
    """The late runs that an organizer could still count. The others need no decision."""
    late = runs.filter(status=Run.Status.LATE).exclude(task__challenge__status=Challenge.Status.ARCHIVED)
    candidates = late.select_related("team").prefetch_related(Prefetch("task", Task.objects.with_parts()))
    return late.filter(
        pk__in=[run.pk for run in candidates if run.team and can_still_compete(run.task, run.team, run.received_at)]
    )


def _tasks(challenge: Challenge, now: datetime) -> list[dict[str, object]]:
    return [
        {
            "task": task,
            "is_open": task.opens.at <= now < last_deadline(task),
            "is_over": now >= last_deadline(task),
            "until": last_deadline(task),
            "published": bool(results_are_public(task, now)),
            "runs": task.runs.filter(status=Run.Status.COUNTED).count(),
        }
        for task in challenge.tasks.with_parts()
    ]


def readiness_page(site: OrganizerSite, request: HttpRequest) -> HttpResponse:
    checks = readiness(challenge_of(request), now_of(request))
    return site.page(request, "admin/readiness.html", {"title": "Readiness", "checks": checks})
