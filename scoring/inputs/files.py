"""A file inside a source, and the rules that folders and archives share."""

import re
import unicodedata
from collections.abc import Callable

from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.text import decode
from scoring.wording import clip, size_in_words

ARCHIVE_EXTENSIONS = ("zip", "tar", "tgz", "gz", "bz2", "xz", "rar", "7z")

_PLAIN_NAME = re.compile(r"\w[\w.-]*+(?:/\w[\w.-]*+)*", re.ASCII)
_UNSAFE_IN_NAMES = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class SourceFile:
    """A file of a source. Its path is relative and safe, with forward slashes."""

    __slots__ = ("_read", "extension", "name", "path", "size", "stem")

    def __init__(self, path: str, size: int, read: Callable[[], bytes]) -> None:
        self.path = path
        self.size = size
        self.name = path.rpartition("/")[2]
        stem, _, extension = self.name.rpartition(".")
        self.stem, self.extension = (stem, extension.lower()) if stem else (self.name, "")
        self._read = read

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    def read(self) -> bytes:
        try:
            return self._read()
        except OSError as error:
            raise unreadable(self.path, error) from error

    def text(self) -> str:
        return decode(self.read())


def unreadable(name: str, error: OSError) -> FatalProblem:
    return FatalProblem(name, "unreadable-file", f"This cannot be read: {error.strerror}. Check its permissions.")


def safe_path(path: str) -> str:
    if _PLAIN_NAME.fullmatch(path):
        return path
    path = unicodedata.normalize("NFC", _UNSAFE_IN_NAMES.sub("_", path))
    parts = path.replace("\\", "/").split("/")
    return "/".join([part for part in parts if part not in ("", ".", "..") and not part.endswith(":")])


def skip_link(path: str, problems: ProblemCollector) -> None:
    problems.warning(clip(path, 200), "link", "This is a link, and links are not followed. Put a copy in its place.")


def check_count(name: str, files: int, limits: Limits) -> None:
    if files > limits.files:
        message = f"This holds more than the limit of {limits.files:,} files. Leave out all that are not asked for."
        raise FatalProblem(name, "too-many-files", message)


def check_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        message = f"Unpacked, this is larger than the limit of {size_in_words(limits.unpacked_bytes)}."
        raise FatalProblem(name, "too-large", f"{message} Leave out everything that is not asked for.")
