"""Applies a declaration's patterns to the files of a dataset."""

import glob
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from scoring.inputs.declarations import Declaration
from scoring.inputs.files import SourceFile
from scoring.inputs.names import count_shared_folders
from scoring.problems import FatalProblem, ProblemCollector
from scoring.text import fold
from scoring.wording import clip, listing

_ANY_FOLDERS = "**"


class FileFinder:
    """Finds files by patterns such as `notes/*.txt`, whatever their case.

    A pattern starts at the top of the dataset, or inside folders that wrap all of it. Only if it matches nothing
    there may it start in any folder. `**` stands for any number of folders.
    """

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._files = files

    @cached_property
    def wrappers(self) -> int:
        """How many folders wrap all the files."""
        return count_shared_folders([file.folders for file in self._files])

    @cached_property
    def _by_name(self) -> dict[str, list[SourceFile]]:
        by_name: dict[str, list[SourceFile]] = {}
        for file in self._files:
            by_name.setdefault(fold(file.name), []).append(file)
        return by_name

    def find(self, pattern: str) -> list[SourceFile]:
        parts = [part for part in fold(pattern).replace("\\", "/").split("/") if part not in ("", ".")]
        if not parts:
            return []
        if pattern.endswith("/"):
            parts += [_ANY_FOLDERS, "*"]
        candidates = self._files if glob.has_magic(parts[-1]) else self._by_name.get(parts[-1], [])
        paths = {file: fold(file.path).split("/") for file in candidates}
        for skipped in range(self.wrappers + 1):
            found = [file for file, path in paths.items() if _matches(path[skipped:], parts)]
            if found:
                return found
        return [file for file, path in paths.items() if _matches(path, [_ANY_FOLDERS, *parts])]

    def inner_path(self, file: SourceFile) -> str:
        """Return a file's path without the folders that wrap the whole dataset."""
        return file.path.split("/", self.wrappers)[-1]


def _matches(path: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether the names in a path fit the parts of a pattern."""
    # How many of the path's names the parts so far may have used up.
    used = {0}
    for part in parts:
        if part == _ANY_FOLDERS:
            used = set(range(min(used), len(path) + 1))
        else:
            used = {count + 1 for count in used if count < len(path) and fnmatchcase(path[count], part)}
        if not used:
            return False
    return len(path) in used


class Roles:
    """The files that a declaration names as inputs, answers and background, each in the order of the source.

    Raises FatalProblem if a file is both an answer and one of the others. Background outranks inputs.
    """

    def __init__(self, files: Sequence[SourceFile], declaration: Declaration) -> None:
        self.files = files
        self.declaration = declaration
        self._finder = FileFinder(files)
        self._unused_patterns: list[str] = []
        inputs = self._find(declaration.inputs)
        answers = self._find(declaration.answers)
        background = self._find(declaration.background)
        for file in files:
            if file in answers and (file in inputs or file in background):
                message = "This file is named both as an input and as an answer. Make one of the patterns narrower."
                raise FatalProblem(file.path, "input-and-answer", message)
        self.inputs = [file for file in files if file in inputs and file not in background]
        self.answers = [file for file in files if file in answers]
        self.background = [file for file in files if file in background]
        named = inputs | answers | background
        self.unnamed = [file for file in files if file not in named]

    def _find(self, patterns: Sequence[str]) -> set[SourceFile]:
        found: set[SourceFile] = set()
        for pattern in patterns:
            matching = self._finder.find(pattern)
            if not matching:
                self._unused_patterns.append(pattern)
            found.update(matching)
        return found

    def report_unused_patterns(self, problems: ProblemCollector) -> None:
        """Report each pattern that matches no file. A mistyped one could leave an answer among the inputs."""
        for pattern in self._unused_patterns:
            paths = listing((self._finder.inner_path(file) for file in self.files), 5)
            message = f"The pattern {clip(pattern)} matches no file. Correct or remove it. The files are: {paths}."
            problems.error(None, "unused-pattern", message)
