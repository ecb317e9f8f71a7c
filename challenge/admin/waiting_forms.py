"""A form that waits while the worker checks a large gold. The job's page holds what was typed, and sends it again."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from challenge.admin.scope import admin_url, challenge_of
from challenge.presenters.requests import now_of, signed_in
from challenge.services.dataset_jobs import queue_dataset_job
from challenge.services.gold_checks import LongCheck
from challenge.services.gold_jobs import CHECK_IN_WORKER, describe_golds
from challenge.templatetags.form_ids import FORM_ID

# The job's page adds one of these fields: the first to have the form carried out, and the second only to show it.
GOLD_IS_CHECKED = "gold_is_checked"
ONLY_SHOW = "only_show"


def wait_for_worker(request: HttpRequest, check: LongCheck) -> HttpResponse:
    """Queue the check with the posted form, and redirect to the page of its progress."""
    typed = []
    for name, values in request.POST.lists():
        if name not in ("csrfmiddlewaretoken", FORM_ID):
            typed += [(name, value) for value in values]
    challenge = challenge_of(request)
    title = "Checking the gold of " + ", ".join(f"“{task}”" for task in check.gold)
    arguments = {"golds": describe_golds(check.gold), "url": request.path, "form": typed}
    job = queue_dataset_job(signed_in(request), challenge, title, CHECK_IN_WORKER, arguments, now_of(request))
    return redirect(admin_url("dataset-job", challenge, job.pk))
