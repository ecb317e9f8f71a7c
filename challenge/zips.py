"""Writes zip archives reproducibly."""

import zipfile


def add_to_zip(archive: zipfile.ZipFile, name: str, content: bytes | str, level: int | None = None) -> None:
    """Add a compressed file to an archive, with a fixed date so that the same files always make the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o100644 << 16  # A regular file with the mode rw-r--r--.
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, level)
