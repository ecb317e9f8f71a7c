"""Attaching files and folders to a release, and reading them back."""

import zipfile
from collections.abc import Iterator
from typing import IO

from django.conf import settings
from django.utils import timezone

from challenge.models import Attachment, Download, Release, StoredFile
from challenge.refusals import Invalid
from challenge.services.files import sha256_of, write_file
from challenge.services.mail import new_occasion, queue_mail
from challenge.services.recipients import still_entitled_to_release
from scoring.inputs.files import safe_path
from scoring.wording import size_in_words


def attach(release: Release, name: str, content: IO[bytes], *, is_folder: bool = False) -> Attachment:
    """Attach a file, or a zipped folder, in place of any attachment of that name. Call inside `editing`."""
    name = attachment_name(name)
    limit = settings.LIMITS.dataset_bytes
    if content.seek(0, 2) > limit:
        raise Invalid(f"The attachment “{name}” is larger than the limit of {size_in_words(limit)}. Link to it.")
    same_content = release.attachments.filter(name=name, is_folder=is_folder, file__sha256=sha256_of(content)).first()
    if same_content:
        return same_content
    stored = write_file(release.challenge, StoredFile.Purpose.ATTACHMENT, name, content)
    stored.save()
    replaced_file_ids = list(release.attachments.filter(name=name).values_list("file", flat=True))
    attachment, _ = release.attachments.update_or_create(name=name, defaults={"file": stored, "is_folder": is_folder})
    if replaced_file_ids and not release.retracted_at:
        _mail_holders(attachment, replaced_file_ids)
    return attachment


def _mail_holders(attachment: Attachment, replaced_file_ids: list[int]) -> None:
    """Tell those who have downloaded the file that this attachment replaces."""
    release = attachment.release
    downloads = Download.objects.filter(package__release=release, package__attachments__in=replaced_file_ids)
    holders = still_entitled_to_release(downloads.values_list("user__email", flat=True), release)
    key = new_occasion(f"attachment:{attachment.pk}")
    queue_mail(release.challenge, key, holders, "attachment_replaced", timezone.now(), attachment=attachment)


def attachment_name(name: str) -> str:
    """Return a name that stays inside the folder into which a release is unpacked."""
    safe_name = safe_path(name).rpartition("/")[2]
    if not safe_name:
        raise Invalid(f"“{name}” cannot be the name of an attachment. Rename it.")
    return safe_name[-255:]


def attached_files(attachment: Attachment) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each of an attachment's files, as a release holds them."""
    with attachment.file.open() as content:
        if not attachment.is_folder:
            yield attachment.name, content.read()
            return
        with zipfile.ZipFile(content) as folder:
            for path in folder.namelist():
                yield f"{attachment.name}/{safe_path(path)}", folder.read(path)
