import zipfile


def add_to_zip(archive: zipfile.ZipFile, name: str, content: bytes | str, level: int | None = None) -> None:
    """With a fixed date, so that the same files always make the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, level)
