"""A file inside a source, and the rules on paths and limits that folders and archives share."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.text import decode
from scoring.wording import clip, size_in_words

_ACCOMPANYING_STEMS = {"readme", "license", "licence", "sha256sums", "checksums", "requirements"}
ARCHIVE_EXTENSIONS = ("zip", "tar", "tgz", "gz", "bz2", "xz", "rar", "7z")

WORKBOOK = "xlsx"

_CODE_PAGES = ("gb18030", "cp932", "cp949", "cp950", "cp850", "cp852", "cp857", "cp866", "cp737", "cp874", "cp1252")
_PLAIN_NAME = re.compile(r"\w[\w.-]*+(?:/\w[\w.-]*+)*", re.ASCII)
_UNSAFE_IN_NAMES = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class SourceFile:
    """One file of a folder or an archive, which is read only when asked. Its path comes from `safe_path`."""

    __slots__ = ("_read", "extension", "name", "path", "raw_path", "size", "stem")

    def __init__(self, path: str, size: int, read: Callable[[], bytes], raw_path: bytes = b"") -> None:
        self.path = path
        #: The bytes of the path, if a zip does not say how they are encoded.
        self.raw_path = raw_path
        self.size = size
        self.name = path.rpartition("/")[2]
        stem, _, extension = self.name.rpartition(".")
        if stem:
            self.stem = stem
            self.extension = extension.lower()
        else:
            # A name such as README or .hidden has no extension.
            self.stem = self.name
            self.extension = ""
        self._read = read

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    def read(self) -> bytes:
        try:
            return self._read()
        except OSError as error:
            raise unreadable_error(self.path, error) from error

    def text(self) -> str:
        """Return the decoded content, with its line ends and any byte order mark as they are.

        For a workbook it is the rows of its sheet, in the form that the table reader takes.
        """
        data = self.read()
        if self.extension == WORKBOOK and data.startswith(b"PK"):
            from scoring.inputs.workbooks import sheet_text

            return sheet_text(self.path, data)
        return decode(data)

    def other_stems(self) -> list[str]:
        """Return what the stem may be, if the path is in the code page of whichever Windows made the zip."""
        stems = []
        if not self.raw_path:
            return []
        for encoding in _CODE_PAGES:
            with suppress(UnicodeError):
                path = safe_path(self.raw_path.decode(encoding))
                stems.append(SourceFile(path, self.size, self._read).stem)
        return stems


def office_file_error(name: str) -> FatalProblem:
    return FatalProblem(name, "office-file", "This is an Office document. Save it as plain text, or a sheet as CSV.")


def unreadable_error(name: str, error: OSError) -> FatalProblem:
    return FatalProblem(name, "unreadable-file", f"This cannot be read: {error.strerror}. Check its permissions.")


def safe_path(path: str) -> str:
    """Return a path made relative, with forward slashes and without `..`, drive letters or control characters."""
    if _PLAIN_NAME.fullmatch(path):
        return path
    path = unicodedata.normalize("NFC", _UNSAFE_IN_NAMES.sub("_", path))
    safe_parts = []
    for part in path.replace("\\", "/").split("/"):
        is_drive = part.endswith(":")
        if part not in ("", ".", "..") and not is_drive:
            safe_parts.append(part)
    return "/".join(safe_parts)


def warn_of_link(path: str, problems: ProblemCollector) -> None:
    problems.warning(clip(path, 200), "link", "This is a link, and links are not followed. Put a copy in its place.")


def check_file_count(name: str, files: int, limits: Limits) -> None:
    """Refuse the source called `name` if that is too many files."""
    if files > limits.files:
        message = f"This holds more than the limit of {limits.files:,} files. Leave out all that are not asked for."
        raise FatalProblem(name, "too-many-files", message)


def check_unpacked_size(name: str, size: int, limits: Limits) -> None:
    """Refuse the source called `name` if that is too many bytes."""
    if size > limits.unpacked_bytes:
        message = f"Unpacked, this is larger than the limit of {size_in_words(limits.unpacked_bytes)}."
        raise FatalProblem(name, "too-large", f"{message} Leave out everything that is not asked for.")


def is_accompanying_file(file: SourceFile) -> bool:
    """Whether this is a README, a licence or the like, which is no document even if it is a .txt file."""
    return file.stem.lower() in _ACCOMPANYING_STEMS
