"""Hands an organizer's request to the worker, and goes on to the page of its progress."""

from typing import IO, Any

from django.http import HttpResponse
from django.shortcuts import redirect

from challenge.admin.operations import OperationRequest
from challenge.admin.scope import admin_url
from challenge.models import Challenge
from challenge.services.dataset_jobs import queue_dataset_job


def hand_to_worker(
    request: OperationRequest,
    challenge: Challenge,
    title: str,
    action: str,
    arguments: dict[str, Any],
    upload: tuple[str, IO[bytes]] | None = None,
) -> HttpResponse:
    """Queue a job, as `queue_dataset_job` describes, and redirect to its page."""
    job = queue_dataset_job(request.actor, challenge, title, action, arguments, request.now, upload)
    return redirect(admin_url("dataset-job", challenge, job.pk))
