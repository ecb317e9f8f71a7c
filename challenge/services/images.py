"""Checking and storing uploaded images. Only formats that cannot hold a script are taken, so SVG is not."""

import re
from typing import IO

from challenge.models import Challenge, StoredFile
from challenge.refusals import Invalid
from challenge.services.files import sha256_of, write_file
from scoring.inputs.files import safe_path
from scoring.limits import MB
from scoring.wording import size_in_words

LARGEST_IMAGE = 5 * MB
LARGEST_LOGO = MB // 2  # Every page of the challenge loads it.
# How a file of each type begins.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
MEDIA_TYPES = list(_SIGNATURES)


def media_type(content: IO[bytes]) -> str:
    """Return an image's media type, judged by its first bytes and never by its name. Empty for any other file."""
    content.seek(0)
    start = content.read(12)
    content.seek(0)
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    return ""


def checked_image_name(name: str, content: IO[bytes], limit: int = LARGEST_IMAGE) -> str:
    """Return the name under which an upload is stored. Raise `Invalid` if it is no image, or is too large."""
    if content.seek(0, 2) > limit:
        raise Invalid(f"“{name}” is larger than the limit of {size_in_words(limit)}. Scale it down.")
    if not media_type(content):
        raise Invalid(f"“{name}” is not a PNG, JPEG, GIF or WebP image. Save it as one of those.")
    safe_name = safe_path(name).rpartition("/")[2]
    if not safe_name:
        raise Invalid(f"“{name}” cannot be the name of an image. Rename it.")
    return safe_name[-255:]


def store_image(challenge: Challenge, name: str, content: IO[bytes], former: StoredFile | None) -> StoredFile:
    """Store a checked image in place of `former`. If that is the same image, it is returned."""
    if former and former.name == name and former.sha256 == sha256_of(content):
        return former
    stored = write_file(challenge, StoredFile.Purpose.IMAGE, name, content)
    stored.save()
    return stored


def set_logo(challenge: Challenge, name: str, content: IO[bytes]) -> None:
    """Make an image the challenge's logo. Call inside `editing`."""
    name = checked_image_name(name, content, LARGEST_LOGO)
    former = challenge.files.filter(pk=challenge.logo_id or 0).first()
    challenge.logo = store_image(challenge, name, content, former)
    challenge.save(update_fields=["logo"])


def remove_logo(challenge: Challenge) -> None:
    """Leave the challenge without a logo. Call inside `editing`."""
    challenge.logo = None
    challenge.save(update_fields=["logo"])
