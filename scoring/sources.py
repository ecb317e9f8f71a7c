"""Lists and reads the files of a folder, an archive or a single file, within limits. Nothing is unpacked onto disk."""

import gzip
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple, cast

from scoring.limits import MB, Limits, size_in_words
from scoring.problems import Problems, Refusal, clip
from scoring.text import decode


class NamedFile(NamedTuple):
    """An open, seekable binary file, such as an upload. It is read from its start and left open."""

    name: str
    file: IO[bytes]


Source = str | os.PathLike[str] | NamedFile

ARCHIVE_EXTENSIONS = ("zip", "tar", "tgz", "gz", "bz2", "xz", "rar", "7z")

_REPACK = "Pack the files again as an ordinary zip."
_UNREAD_ARCHIVES = {b"Rar!\x1a": "RAR", b"7z\xbc\xaf": "7z", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2"}
_LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git"}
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
_UNSAFE_IN_NAMES = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(slots=True, eq=False)
class Entry:
    """A file of a source. Its path is relative and safe, with forward slashes."""

    path: str
    size: int
    _read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @property
    def extension(self) -> str:
        stem, _, extension = self.name.rpartition(".")
        return extension.lower() if stem else ""

    def read(self) -> bytes:
        try:
            return self._read()
        except PermissionError as error:
            raise Refusal(self.path, "unreadable-file", "This file may not be read. Check its permissions.") from error
        except _DAMAGE as error:
            raise Refusal(
                self.path, "damaged-archive", f"This file is damaged and cannot be read. {_REPACK}"
            ) from error

    def text(self) -> str:
        return decode(self.read())


def source_name(source: Source) -> str:
    path = source.name if isinstance(source, NamedFile) else os.path.abspath(source)
    return _safe_path(path).rpartition("/")[2]


@contextmanager
def open_source(
    source: Source, limits: Limits, problems: Problems, extensions: Collection[str]
) -> Iterator[list[Entry]]:
    """The files of a source without the litter of operating systems, in the order that is quickest to read.

    In a folder only files with one of `extensions` count against the size limit, since no other is ever read.
    """
    name = source_name(source)
    with ExitStack() as stack:
        try:
            if isinstance(source, NamedFile):
                entries = _list_file(name, source.file, limits, problems)
            elif os.path.isdir(source):
                entries = _list_folder(name, os.fspath(source), limits, problems)
                _check_size(name, sum(entry.size for entry in entries if entry.extension in extensions), limits)
            elif os.path.isfile(source):
                entries = _list_file(name, stack.enter_context(open(source, "rb")), limits, problems)
            else:
                raise Refusal(name, "not-found", "There is no such file or folder. Check the path.")
        except PermissionError as error:
            raise Refusal(name, "unreadable-file", "This may not be read. Check its permissions.") from error
        except _DAMAGE as error:
            raise _damaged(name) from error
        yield [entry for entry in entries if entry.path and not _is_litter(entry.path)]


def _list_folder(name: str, root: str, limits: Limits, problems: Problems) -> list[Entry]:
    entries = []
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as children:
            for child in children:
                path = _safe_path(prefix + child.name)
                if child.is_symlink():
                    _skip_link(path, problems)
                elif child.is_dir() and not _is_litter(path):
                    pending.append((child.path, path + "/"))
                elif child.is_file():
                    entries.append(Entry(path, child.stat().st_size, partial(_read_path, child.path)))
                    _check_count(name, len(entries), limits)
    return sorted(entries, key=lambda entry: entry.path)


def _read_path(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _list_file(name: str, file: IO[bytes], limits: Limits, problems: Problems) -> list[Entry]:
    file.seek(0, os.SEEK_END)
    size = file.tell()
    if size > limits.upload_bytes:
        message = f"This file is larger than the limit of {size_in_words(limits.upload_bytes)}."
        raise Refusal(name, "too-large", f"{message} Leave out everything that is not asked for.")
    head = _read_start(file, 512)
    for magic, kind in _UNREAD_ARCHIVES.items():
        if head.startswith(magic):
            raise Refusal(name, "unsupported-archive", f"This is a {kind} archive, which is not read. {_REPACK}")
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
    _check_size(name, size, limits)
    return [Entry(name, size, partial(_read_start, file, size))]


def _read_start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, MB), b"")


def _list_zip(name: str, file: IO[bytes], size: int, limits: Limits, problems: Problems) -> list[Entry]:
    # zipfile loads the whole directory at once, so its records, of 46 bytes or more, are counted first.
    if size > 46 * limits.files:
        _check_count(name, sum(chunk.count(b"PK\x01\x02") for chunk in _chunks(file)) // 2, limits)
    archive = zipfile.ZipFile(file)
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & {member.filename for member in members}:
        raise Refusal(name, "office-file", "This is an Office document. Save it as plain text, or a sheet as CSV.")
    _check_count(name, len(members), limits)
    _check_size(name, sum(member.file_size for member in members), limits)
    entries = []
    for member in members:
        path = _safe_path(_zip_name(member))
        if member.flag_bits & 1:
            raise Refusal(name, "encrypted-archive", "This zip is encrypted. Pack the files again without a password.")
        # zipfile cannot bound how far the other methods expand.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = "This zip uses a rare kind of compression. Pack the files again with the usual one, Deflate."
            raise Refusal(name, "unsupported-archive", message)
        if stat.S_ISLNK(member.external_attr >> 16):
            _skip_link(path, problems)
        else:
            entries.append(Entry(path, member.file_size, partial(_read_zip_member, archive, member)))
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
        _check_count(name, max(files, headers // 4), limits)
        _check_size(name, size - 2 * tarfile.BLOCKSIZE * headers - tarfile.RECORDSIZE, limits)
    return size


def _list_tar(name: str, file: IO[bytes], limits: Limits, problems: Problems) -> list[Entry]:
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    entries = []
    for member in archive:
        if member.issym() or member.islnk():
            _skip_link(_safe_path(member.name), problems)
        elif member.isfile():
            entries.append(Entry(_safe_path(member.name), member.size, partial(_read_tar_member, archive, member)))
            _check_count(name, len(entries), limits)
    _check_size(name, sum(entry.size for entry in entries), limits)
    return entries


def _read_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    return cast(IO[bytes], archive.extractfile(member)).read()


def _safe_path(path: str) -> str:
    path = unicodedata.normalize("NFC", _UNSAFE_IN_NAMES.sub("_", path))
    parts = path.replace("\\", "/").split("/")
    return "/".join([part for part in parts if part not in ("", ".", "..") and not part.endswith(":")])


def _is_litter(path: str) -> bool:
    parts = path.lower().split("/")
    return parts[-1].startswith(("._", "~$", ".~lock")) or not _LITTER.isdisjoint(parts)


def _skip_link(path: str, problems: Problems) -> None:
    problems.warning(clip(path, 200), "link", "This is a link, and links are not followed. Put a copy in its place.")


def _damaged(name: str) -> Refusal:
    return Refusal(name, "damaged-archive", f"This archive is damaged or incomplete. {_REPACK}")


def _check_count(name: str, files: int, limits: Limits) -> None:
    if files > limits.files:
        message = f"This holds more than the limit of {limits.files:,} files. Leave out all that are not asked for."
        raise Refusal(name, "too-many-files", message)


def _check_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        message = f"Unpacked, this is larger than the limit of {size_in_words(limits.unpacked_bytes)}."
        raise Refusal(name, "too-large", f"{message} Leave out everything that is not asked for.")
