"""Packs all of a task's counted runs into one zip with a manifest: as they were sent, or under blind codes."""

import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from datetime import datetime
from posixpath import commonpath, dirname
from typing import IO

from django.conf import settings
from django.db import transaction

import scoring
from challenge.models import Task, User
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.refusals import Conflict
from challenge.services.csv_reports import csv_text
from challenge.services.locks import lock_as_organizer
from challenge.zips import add_to_zip
from scoring.inputs.files import WORKBOOK, SourceFile, safe_path
from scoring.inputs.sources import open_source
from scoring.problems import FatalProblem, ProblemCollector
from submissions.models import BlindCode, Run
from submissions.policy.ranking import eligible_runs
from submissions.policy.tracks import track_of
from submissions.services.runs import start_run_download

# With no digits and no vowels, a code is neither a word nor anything that a spreadsheet would convert.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
CODE_LENGTH = 6
MANIFEST = "manifest.csv"
COLUMNS = ["run", "code", "name", "team", "status", "slot", "track", "received_utc", "file", "sha256"]


def pack_runs(actor: User, task: Task, now: datetime, *, blind: bool) -> IO[bytes]:
    """Return a temporary file with the counted runs and the baselines, and log a download of each."""
    person = Person.of(actor, task.challenge)
    can_organize(person).require()
    if task.challenge.purged_at:
        raise Conflict("erased", "The runs were erased when the challenge was archived.")
    runs = list(eligible_runs(task).select_related("team", "file").prefetch_related("resources").defer("problems"))
    if not runs:
        raise Conflict("no_runs", f"“{task}” has no counted run.")
    codes = _blind_codes(actor, task, runs)

    packed = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    try:
        with zipfile.ZipFile(packed, "w") as archive:
            if blind:
                _add_under_codes(archive, runs, codes)
            else:
                _add_as_sent(archive, runs, codes)
        with transaction.atomic():
            for run in runs:
                start_run_download(person, run, now)
    except BaseException:
        packed.close()
        raise
    packed.seek(0)
    return packed


@transaction.atomic
def _blind_codes(actor: User, task: Task, runs: Sequence[Run]) -> dict[int, str]:
    """Return each run's code by its id. A run keeps the code that it is first given."""
    lock_as_organizer(actor, task.challenge)
    codes = dict(BlindCode.objects.filter(run__task=task).values_list("run", "code"))
    for run in runs:
        while run.pk not in codes:
            code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            if not BlindCode.objects.filter(code=code).exists():
                codes[run.pk] = BlindCode.objects.create(run=run, code=code).code
    return codes


def _add_as_sent(archive: zipfile.ZipFile, runs: Sequence[Run], codes: dict[int, str]) -> None:
    rows = []
    for run in runs:
        path = f"{run.pk}/{safe_path(run.file.name) or 'run'}"
        with run.file.open() as content, archive.open(path, "w", force_zip64=True) as entry:
            shutil.copyfileobj(content, entry)
        rows.append(_manifest_row(run, codes[run.pk], path))
    add_to_zip(archive, MANIFEST, csv_text(COLUMNS, rows))


def _manifest_row(run: Run, code: str, path: str) -> dict[str, object]:
    return {
        "run": run.pk,
        "code": code,
        "name": run.name,
        "team": run.team,
        "status": run.status,
        "slot": run.slot,
        "track": track_of(run, run.task.challenge),
        "received_utc": run.received_at,
        "file": path,
        "sha256": run.file.sha256,
    }


def _add_under_codes(archive: zipfile.ZipFile, runs: Sequence[Run], codes: dict[int, str]) -> None:
    """Add each run unpacked, in the order of the codes, so that neither its place, names nor dates tell its team."""
    rows = []
    for run in sorted(runs, key=lambda run: codes[run.pk]):
        code = codes[run.pk]
        try:
            _add_unpacked(archive, run, code)
        except FatalProblem as fatal:
            raise Conflict("unreadable_run", f"{run} cannot be unpacked. {fatal.problem}") from None
        rows.append({"run": code, "folder": f"{code}/"})
    add_to_zip(archive, MANIFEST, csv_text(["run", "folder"], rows))


def _add_unpacked(archive: zipfile.ZipFile, run: Run, folder: str) -> None:
    with run.file.open() as content:
        source = scoring.NamedFile(run.file.name, content)
        with open_source(source, settings.LIMITS, ProblemCollector(), [WORKBOOK]) as files:
            for file, path in zip(files, _neutral_paths(files), strict=True):
                add_to_zip(archive, f"{folder}/{path}", file.read())


def _neutral_paths(files: Sequence[SourceFile]) -> list[str]:
    """Return the files' paths without the names that their team could choose: a lone file's, or outer folders'."""
    if len(files) == 1:
        return [f"run.{files[0].extension}".rstrip(".")]
    outer_folders = commonpath([dirname(file.path) for file in files] or [""])
    return [file.path.removeprefix(outer_folders).lstrip("/") for file in files]
