"""A form that waits while the worker reads a large gold. The job's page holds what was typed, and sends it again."""

import os
import tempfile
from typing import IO, Any, cast

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from challenge.admin.scope import admin_url, challenge_of
from challenge.presenters.requests import now_of, signed_in
from challenge.services.dataset_jobs import queue_dataset_job
from challenge.services.gold_jobs import CHECK_IN_WORKER, describe_golds
from challenge.services.kept_uploads import KeptUpload, pack_uploads, unpack_uploads
from challenge.services.long_checks import LongCheck
from challenge.templatetags.form_ids import FORM_ID

# The job's page adds one of these fields: the first to have the form carried out, and the second only to show it.
GOLD_IS_CHECKED = "gold_is_checked"
ONLY_SHOW = "only_show"
# It adds this one, with the job's id, if the job has kept the form's files.
FILES_OF_JOB = "files_of_job"


def wait_for_worker(request: HttpRequest, check: LongCheck) -> HttpResponse:
    """Queue the check with the posted form and its files, and redirect to the page of its progress."""
    challenge = challenge_of(request)
    subject = "attachments for answers to" if check.only_attachments else "the gold of"
    title = f"Checking {subject} " + ", ".join(f"“{task}”" for task in check.gold)
    arguments: dict[str, Any] = {
        "golds": describe_golds(check.gold),
        "only_attachments": check.only_attachments,
        "url": request.path,
        "form": _typed_values(request),
    }
    with tempfile.TemporaryFile() as packed:
        upload = None
        if request.FILES:
            arguments["uploads"] = pack_uploads(_chosen_files(request), packed)
            upload = ("uploads.zip", packed)
        job = queue_dataset_job(
            signed_in(request), challenge, title, CHECK_IN_WORKER, arguments, now_of(request), upload
        )
    return redirect(admin_url("dataset-job", challenge, job.pk))


def _typed_values(request: HttpRequest) -> list[tuple[str, str]]:
    typed = []
    for name, values in request.POST.lists():
        if name not in ("csrfmiddlewaretoken", FORM_ID):
            typed += [(name, value) for value in values]
    return typed


def _chosen_files(request: HttpRequest) -> list[KeptUpload]:
    chosen = []
    for field, files in request.FILES.lists():
        for file in files:
            chosen.append(KeptUpload(field, file.name or "", cast(IO[bytes], file.file)))
    return chosen


def restore_kept_files(request: HttpRequest) -> None:
    """If a job's page has sent the form, put the files that the job kept into the request, as if just uploaded."""
    job_id = request.POST.get(FILES_OF_JOB)
    if job_id is None:
        return
    jobs = {str(job.pk): job for job in challenge_of(request).dataset_jobs.filter(action=CHECK_IN_WORKER)}
    if job_id not in jobs:
        raise Http404("The form's files were kept for a day. Fill it in again.")
    for field, name, content in unpack_uploads(jobs[job_id]):
        size = os.fstat(content.fileno()).st_size
        request.FILES.appendlist(field, UploadedFile(content, name, size=size))
