"""Lists a zip, a tar or a single file within limits. Members are read in place, never unpacked onto disk."""

import gzip
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, cast

from scoring.inputs.files import (
    ARCHIVE_EXTENSIONS,
    WORKBOOK,
    SourceFile,
    check_file_count,
    check_unpacked_size,
    office_file_error,
    safe_path,
    warn_of_link,
)
from scoring.limits import MB, Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.wording import size_in_words

_REPACK = "Pack the files again as an ordinary zip."

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP_MAGIC = b"\x1f\x8b"
_UNSUPPORTED_MAGIC = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7z", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2"}

_ZIP_RECORD_MAGIC = b"PK\x01\x02"
_ZIP_RECORD_BYTES = 46
_ZIP_ENCRYPTED_FLAG = 0x1
_ZIP_UTF8_FLAG = 0x800
_ZIP_UNICODE_PATH_FIELD = 0x7075
# Word, Excel and OpenDocument files are zips that hold one of these.
_OFFICE_MEMBERS = ("[Content_Types].xml", "META-INF/manifest.xml")

# Where fields start in a tar header.
_TAR_SIZE_AT = 124
_TAR_TYPE_AT = 156
_TAR_MAGIC_AT = 257
# The types of header whose content is a long name or further fields for the next member.
_TAR_EXTENDED_TYPES = b"xgXLK"

# What the standard library raises on a damaged archive.
_DAMAGE_ERRORS = (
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
    """Return the files in an archive, which is recognized by its content. A file that is no archive holds itself."""
    try:
        return _list_file(name, file, limits, problems)
    except _DAMAGE_ERRORS as error:
        raise _damaged_error(name) from error


def _read_or_report_damage(path: str, read: Callable[..., bytes], *arguments: Any) -> bytes:
    try:
        return read(*arguments)
    except _DAMAGE_ERRORS as error:
        raise FatalProblem(path, "damaged-archive", f"This file is damaged and cannot be read. {_REPACK}") from error


def _list_file(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    file.seek(0, os.SEEK_END)
    size = file.tell()
    if size > limits.upload_bytes:
        message = f"This file is larger than the limit of {size_in_words(limits.upload_bytes)}."
        raise FatalProblem(name, "too-large", f"{message} Leave out everything that is not asked for.")
    head = _read_start(file, tarfile.BLOCKSIZE)
    for magic, kind in _UNSUPPORTED_MAGIC.items():
        if head.startswith(magic):
            raise FatalProblem(name, "unsupported-archive", f"This is a {kind} archive, which is not read. {_REPACK}")
    if head.startswith(_ZIP_MAGIC):
        return _list_zip(name, file, size, limits, problems)
    if head.startswith(_GZIP_MAGIC):
        return _list_gzip(name, file, limits, problems)
    if _is_tar(head):
        _check_stream(name, file, limits)
        return _list_tar(name, file, limits, problems)
    return _list_single_file(name, file, size, limits)


def _list_gzip(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    """List a compressed tar, or a single compressed file."""
    file.seek(0)
    unpacked = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
    head = _read_start(unpacked, tarfile.BLOCKSIZE)
    size = _check_stream(name, unpacked, limits)
    if _is_tar(head):
        return _list_tar(name, unpacked, limits, problems)
    inner_name = re.sub(r"(?i)\.gz$", "", name)
    return _list_single_file(inner_name, unpacked, size, limits)


def _list_single_file(name: str, file: IO[bytes], size: int, limits: Limits) -> list[SourceFile]:
    extension = name.rpartition(".")[2].lower()
    if extension in ARCHIVE_EXTENSIONS:
        # It is named like an archive, but does not start like one.
        raise _damaged_error(name)
    check_unpacked_size(name, size, limits)
    read = partial(_read_or_report_damage, name, _read_start, file, size)
    return [SourceFile(name, size, read)]


def _read_start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, MB), b"")


def _list_zip(name: str, file: IO[bytes], size: int, limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    # zipfile loads the whole directory at once, so if there is room for too many records they are counted first.
    if size > _ZIP_RECORD_BYTES * limits.files:
        records = sum(chunk.count(_ZIP_RECORD_MAGIC) for chunk in _chunks(file))
        # Folders have records too, so this first check allows twice the limit.
        check_file_count(name, records // 2, limits)
    archive = zipfile.ZipFile(file)
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if any(member.filename in _OFFICE_MEMBERS for member in members):
        if name.lower().endswith(f".{WORKBOOK}"):
            return _list_single_file(name, file, size, limits)
        raise office_file_error(name)
    check_file_count(name, len(members), limits)
    check_unpacked_size(name, sum(member.file_size for member in members), limits)
    files = []
    for member in members:
        _check_zip_member(name, member)
        written_path, raw_path = _zip_name(member)
        path = safe_path(written_path)
        unix_mode = member.external_attr >> 16
        if stat.S_ISLNK(unix_mode):
            warn_of_link(path, problems)
            continue
        read = partial(_read_or_report_damage, path, _read_zip_member, archive, member)
        files.append(SourceFile(path, member.file_size, read, raw_path))
    return files


def _check_zip_member(name: str, member: zipfile.ZipInfo) -> None:
    """Refuse the zip if this member cannot be read safely."""
    if member.flag_bits & _ZIP_ENCRYPTED_FLAG:
        raise FatalProblem(name, "encrypted-archive", "This zip is encrypted. Pack the files again without a password.")
    # zipfile cannot bound how far the other methods expand.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "This zip uses a rare kind of compression. Pack the files again with the usual one, Deflate."
        raise FatalProblem(name, "unsupported-archive", message)


def _read_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        # A bounded read inflates no more than was declared; a false size then fails the checksum.
        return file.read(member.file_size + 1)


def _zip_name(member: zipfile.ZipInfo) -> tuple[str, bytes]:
    """Return a member's name, and its bytes too if their encoding is unknown.

    It is read as UTF-8 if it can be: macOS writes such names without the flag that says so.
    """
    if member.flag_bits & _ZIP_UTF8_FLAG:
        return member.filename, b""
    raw_name = member.orig_filename.encode("cp437")
    with suppress(UnicodeError):
        return (_unicode_path_field(member.extra, raw_name) or raw_name).decode(), b""
    return member.filename, raw_name


def _unicode_path_field(extra: bytes, raw_name: bytes) -> bytes:
    """Return the name in UTF-8 that some tools add to a member, if any. zipfile reads it only from Python 3.12."""
    # It starts with its version, and the checksum of the name that it was made for.
    start = struct.pack("<BI", 1, zlib.crc32(raw_name))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field = extra[4 : 4 + size]
        if kind == _ZIP_UNICODE_PATH_FIELD and field.startswith(start):
            return field.removeprefix(start)
        extra = extra[4 + size :]
    return b""


def _is_tar(head: bytes) -> bool:
    return head.startswith((b"ustar\x00", b"ustar "), _TAR_MAGIC_AT)


def _check_stream(name: str, file: IO[bytes], limits: Limits) -> int:
    """Read a tar or an unpacked gzip through, and return its size. Refuse it as soon as it passes a limit.

    Walking a tar with tarfile is too slow for a quick refusal, so its headers are counted here.
    """
    size = files = headers = 0
    for chunk in _chunks(file):
        size += len(chunk)
        for start in range(0, len(chunk), tarfile.BLOCKSIZE):
            if not chunk.startswith(b"ustar", start + _TAR_MAGIC_AT):
                continue
            headers += 1
            header_type = chunk[start + _TAR_TYPE_AT : start + _TAR_TYPE_AT + 1]
            if header_type == tarfile.REGTYPE:
                files += 1
            # tarfile reads an extended header into memory whole. A real one is small: its size starts with zeros.
            if header_type in _TAR_EXTENDED_TYPES and not chunk.startswith(b"00000", start + _TAR_SIZE_AT):
                raise _damaged_error(name)
        # Folders and extended headers are no files, but their number has to be bounded too.
        check_file_count(name, max(files, headers // 4), limits)
        headers_and_padding = 2 * tarfile.BLOCKSIZE * headers + tarfile.RECORDSIZE
        check_unpacked_size(name, size - headers_and_padding, limits)
    return size


def _list_tar(name: str, file: IO[bytes], limits: Limits, problems: ProblemCollector) -> list[SourceFile]:
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    files = []
    for member in archive:
        if member.issym() or member.islnk():
            warn_of_link(safe_path(member.name), problems)
        elif member.isfile():
            path = safe_path(member.name)
            read = partial(_read_or_report_damage, path, _read_tar_member, archive, member)
            files.append(SourceFile(path, member.size, read))
            check_file_count(name, len(files), limits)
    check_unpacked_size(name, sum(listed.size for listed in files), limits)
    return files


def _read_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return cast(IO[bytes], archive.extractfile(member)).read()


def _damaged_error(name: str) -> FatalProblem:
    return FatalProblem(name, "damaged-archive", f"This archive is damaged or incomplete. {_REPACK}")
