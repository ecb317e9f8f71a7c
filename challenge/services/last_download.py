"""The id of the site's newest download, kept on this machine's disk.

An upload notes it on arriving. That tells which downloads came before the upload, without a clock or the database.
"""

from contextlib import suppress

from challenge.local_files import file_lock, inbox_path, replace_file
from challenge.models import Download

FILE_NAME = "last-download"


def last_download() -> int:
    """Return the id that was last noted here, or 0."""
    with suppress(OSError, ValueError):
        return int(inbox_path(FILE_NAME).read_text())
    return 0


def note_last_download() -> None:
    """Bring the id up to date, if this machine has an inbox and room to write."""
    with suppress(OSError), file_lock(FILE_NAME):
        newest = Download.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        if newest != last_download():
            replace_file(inbox_path(FILE_NAME), str(newest).encode())
