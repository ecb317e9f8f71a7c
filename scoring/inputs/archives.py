"""Lists a zip, a tar or a single file within limits. Members are read in place, never unpacked onto disk."""

import gzip
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, cast

from scoring.inputs.files import ARCHIVE_EXTENSIONS, SourceFile, check_count, check_size, safe_path, skip_link
from scoring.limits import MB, Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.wording import size_in_words

_REPACK = "Pack the files again as an ordinary zip."
_UNREAD_ARCHIVES = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7z", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2"}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
    RecursionError,
)


def list_file(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    """What the file holds, by its content and not its name. A file that is no archive holds itself."""
    try:
        return _list_file(name, file, limits, problems)
    except _DAMAGE as error:
        raise _damaged(name) from error


def _guarded(path: str, read: Callable[..., bytes], *arguments: Any) -> bytes:
    try:
        return read(*arguments)
    except _DAMAGE as error:
        raise FatalProblem(path, "damaged-archive", f"This file is damaged and cannot be read. {_REPACK}") from error


def _list_file(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    file.seek(0, os.SEEK_END)
    size = file.tell()
    if size > limits.upload_bytes:
        message = f"This file is larger than the limit of {size_in_words(limits.upload_bytes)}."
        raise FatalProblem(name, "too-large", f"{message} Leave out everything that is not asked for.")
    head = _read_start(file, 512)
    for magic, kind in _UNREAD_ARCHIVES.items():
        if head.startswith(magic):
            raise FatalProblem(name, "unsupported-archive", f"This is a {kind} archive, which is not read. {_REPACK}")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _list_zip(name, file, size, limits, problems)
    if head.startswith(b"\x1f\x8b"):
        file.seek(0)
        file = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
        head = _read_start(file, 512)
        size = _measure_stream(name, file, limits)
        if not _is_tar(head):
            name = re.sub(r"(?i)\.gz$", "", name)
    elif _is_tar(head):
        _measure_stream(name, file, limits)
    if _is_tar(head):
        return _list_tar(name, file, limits, problems)
    if name.rpartition(".")[2].lower() in ARCHIVE_EXTENSIONS:
        raise _damaged(name)
    check_size(name, size, limits)
    return [SourceFile(name, size, partial(_guarded, name, _read_start, file, size))]


def _read_start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, MB), b"")


def _list_zip(name: str, file: IO[bytes], size: int, limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    # zipfile loads the whole directory at once, so its records, of 46 bytes or more, are counted first.
    if size > 46 * limits.files:
        check_count(name, sum(chunk.count(b"PK\x01\x02") for chunk in _chunks(file)) // 2, limits)
    archive = zipfile.ZipFile(file)
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & {member.filename for member in members}:
        raise FatalProblem(name, "office-file", "This is an Office document. Save it as plain text, or a sheet as CSV.")
    check_count(name, len(members), limits)
    check_size(name, sum(member.file_size for member in members), limits)
    entries = []
    for member in members:
        path = safe_path(_zip_name(member))
        if member.flag_bits & 1:
            raise FatalProblem(
                name, "encrypted-archive", "This zip is encrypted. Pack the files again without a password."
            )
        # zipfile cannot bound how far the other methods expand.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = "This zip uses a rare kind of compression. Pack the files again with the usual one, Deflate."
            raise FatalProblem(name, "unsupported-archive", message)
        if stat.S_ISLNK(member.external_attr >> 16):
            skip_link(path, problems)
        else:
            entries.append(
                SourceFile(path, member.file_size, partial(_guarded, path, _read_zip_member, archive, member))
            )
    return entries


def _read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        # A bounded read inflates no more than was declared; a false size then fails the checksum.
        return file.read(member.file_size + 1)


def _zip_name(member: zipfile.ZipInfo) -> str:
    # macOS writes UTF-8 names without the flag that says so.
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\x00", b"ustar ")


def _measure_stream(name: str, file: IO[bytes], limits: Limits) -> int:
    """The unpacked size. Walking a tar with tarfile is too slow for a quick refusal, so headers are counted here."""
    size = files = headers = 0
    for chunk in _chunks(file):
        size += len(chunk)
        for start in range(0, len(chunk), tarfile.BLOCKSIZE):
            if chunk.startswith(b"ustar", start + 257):
                headers += 1
                kind = chunk[start + 156 : start + 157]
                files += kind == tarfile.REGTYPE
                # tarfile reads these into memory whole; a real one holds a name and a few dates.
                if kind in b"xgXLK" and not chunk.startswith(b"00000", start + 124):
                    raise _damaged(name)
        check_count(name, max(files, headers // 4), limits)
        check_size(name, size - 2 * tarfile.BLOCKSIZE * headers - tarfile.RECORDSIZE, limits)
    return size


def _list_tar(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    entries = []
    for member in archive:
        if member.issym() or member.islnk():
            skip_link(safe_path(member.name), problems)
        elif member.isfile():
            path = safe_path(member.name)
            entries.append(SourceFile(path, member.size, partial(_guarded, path, _read_tar_member, archive, member)))
            check_count(name, len(entries), limits)
    check_size(name, sum(entry.size for entry in entries), limits)
    return entries


def _read_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return cast(IO[bytes], archive.extractfile(member)).read()


def _damaged(name: str) -> FatalProblem:
    return FatalProblem(name, "damaged-archive", f"This archive is damaged or incomplete. {_REPACK}")
