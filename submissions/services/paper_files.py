"""The files of system papers: checking, storing and handing them out. No archive of code is ever opened."""

import os
import shutil
import tempfile
import zipfile
from datetime import datetime
from typing import IO

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.text import slugify

from challenge.models import Challenge, StoredFile
from challenge.policy.challenges import can_organize
from challenge.policy.users import Person
from challenge.refusals import Conflict, Invalid
from challenge.services.audit import record
from challenge.services.csv_reports import csv_text
from challenge.services.exports import WillSend
from challenge.services.files import is_pdf, write_file
from challenge.zips import add_to_zip
from submissions.models import Paper
from submissions.policy import papers as policy

ARCHIVE_ENDINGS = (".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar", ".7z")


def check_pdf(content: IO[bytes]) -> None:
    _check_size(content, "The PDF")
    if not is_pdf(content):
        raise Invalid("The paper is not a PDF. Save or print it as a PDF and attach that.")


def check_code(content: IO[bytes]) -> None:
    """Refuse what is not an archive. Only its name and size are looked at."""
    _check_size(content, "The archive of code")
    if not _archive_ending(content.name):
        raise Invalid(f"Pack the code into one archive, whose name ends in one of: {' '.join(ARCHIVE_ENDINGS)}")


def _check_size(content: IO[bytes], what: str) -> None:
    limit = settings.LIMITS.upload_bytes
    if content.seek(0, os.SEEK_END) > limit:
        raise Invalid(f"{what} is larger than {filesizeformat(limit)}. Send a smaller one.", code="too_large")


def _archive_ending(name: str) -> str:
    for ending in ARCHIVE_ENDINGS:
        if name.lower().endswith(ending):
            return ending
    return ""


def store_paper_file(challenge: Challenge, content: IO[bytes]) -> StoredFile:
    """Write a PDF or an archive to storage, and return its row unsaved."""
    return write_file(challenge, StoredFile.Purpose.PAPER, content.name, content)


def fetch_code(person: Person, paper: Paper, now: datetime, will_send: WillSend) -> StoredFile:
    """Return a paper's archive for an organizer, and log that. Nobody else gets it, since it may hold notes."""
    can_organize(person).require()
    assert paper.code is not None
    if will_send(paper.code):
        record(person.challenge, person.user, "code downloaded", paper, now)
    return paper.code


def pack_papers(person: Person, now: datetime) -> IO[bytes]:
    """Return a temporary zip with a folder for each team's files, and a table of all papers. This is logged."""
    can_organize(person).require()
    papers = policy.papers_of(person.challenge)
    if not papers:
        raise Conflict("no_papers", "No team has sent a paper.")
    packed = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
    try:
        with zipfile.ZipFile(packed, "w") as archive:
            rows = [_add_paper(archive, paper) for paper in papers]
            table = csv_text(list(rows[0]), rows)
            # The byte order mark makes spreadsheets read names as UTF-8.
            add_to_zip(archive, "papers.csv", table.encode("utf-8-sig"))
        record(person.challenge, person.user, "papers downloaded", f"{len(papers)} in all", now)
    except BaseException:
        packed.close()
        raise
    packed.seek(0)
    return packed


def _add_paper(archive: zipfile.ZipFile, paper: Paper) -> dict[str, object]:
    """Add the paper's files under names of the site's making, and return its row of the table."""
    team = paper.team
    folder = f"{team.pk}-{slugify(team.name) or 'team'}"
    pdf_path = _add_file(archive, paper.pdf, f"{folder}/paper.pdf")
    code_ending = _archive_ending(paper.code.name) if paper.code else ""
    code_path = _add_file(archive, paper.code, f"{folder}/code{code_ending}")
    return {
        "team": team.name,
        "pseudonym": team.pseudonym,
        "title": paper.title,
        "authors": paper.authors,
        "link": paper.link,
        "pdf": pdf_path,
        "code": code_path,
        "sent_utc": paper.sent_at,
        "replaced_utc": paper.replaced_at,
        "counts": policy.counts(paper).code or "yes",
        "public": "yes" if policy.is_public(paper) else "no",
    }


def _add_file(archive: zipfile.ZipFile, stored: StoredFile | None, path: str) -> str:
    """Copy a file into the zip, and return what the table says of it."""
    if stored is None:
        return ""
    if stored.purged_at:
        return "erased"
    with stored.open() as content, archive.open(path, "w", force_zip64=True) as entry:
        shutil.copyfileobj(content, entry)
    return path
