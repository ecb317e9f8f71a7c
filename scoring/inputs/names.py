"""Decides which file answers which text, however the files are named and foldered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from scoring.inputs.files import SourceFile
from scoring.problems import ProblemCollector
from scoring.text import fold
from scoring.wording import listing


@dataclass(slots=True, eq=False)
class DocumentGroup:
    """What one annotation file is about: a note, or all the documents of a one-file format."""

    dataset: str
    folders: list[str]
    stem: str
    #: The text of each document, by the name that files call it.
    texts: dict[str, str] = field(default_factory=dict)
    #: Unique among the task's parts: the stem, with folders where they are needed.
    name: str = ""


def name_groups(parts: list[DocumentGroup]) -> None:
    """Give each part its unique name, and put them in an order that does not depend on how they were packed."""
    several_datasets = len({part.dataset for part in parts}) > 1
    namesakes: dict[tuple[str, str], list[DocumentGroup]] = {}
    for part in parts:
        namesakes.setdefault((part.dataset, part.stem), []).append(part)
    for group in namesakes.values():
        shared = len(group[0].folders) if len(group) == 1 else _shared_depth(group)
        for part in group:
            part.name = "/".join([part.dataset] * several_datasets + part.folders[shared:] + [part.stem])
    parts.sort(key=lambda part: (part.dataset, part.name))


def _shared_depth(parts: Sequence[DocumentGroup]) -> int:
    levels = list(zip(*(part.folders for part in parts), strict=False))
    return next((depth for depth, names in enumerate(levels) if len(set(names)) > 1), len(levels))


@dataclass
class Pairing:
    files: dict[DocumentGroup, SourceFile]
    unknown: list[SourceFile]


class GroupIndex:
    """Finds the part that a file is named after."""

    def __init__(self, parts: Sequence[DocumentGroup]) -> None:
        self._exact: dict[str, list[DocumentGroup]] = {}
        self._folded: dict[str, list[DocumentGroup]] = {}
        for part in parts:
            self._exact.setdefault(part.stem, []).append(part)
            self._folded.setdefault(fold(part.stem.strip()), []).append(part)

    def candidates(self, entry: SourceFile) -> list[DocumentGroup]:
        stem = entry.stem
        if stem in self._exact:
            return self._exact[stem]
        # 12.txt.con and 12.con.txt both answer 12.txt.
        bare = stem.rpartition(".")[0] if stem.lower().endswith(".txt") or entry.extension == "txt" else ""
        folded = self._folded
        return folded.get(fold(stem.strip())) or self._exact.get(bare) or folded.get(fold(bare)) or []

    def pair(
        self, entries: Sequence[SourceFile], problems: ProblemCollector, fallback: Sequence[DocumentGroup] = ()
    ) -> Pairing:
        """Each part's file, in the order of `entries`. A file named after no part may answer one of `fallback`."""
        pairing = Pairing({}, [])
        for entry in entries:
            candidates = self.candidates(entry) or fallback
            if len(candidates) > 1:
                candidates = _by_folder(entry, candidates)
            if not candidates:
                pairing.unknown.append(entry)
            elif len(candidates) > 1:
                names = listing(part.name for part in candidates)
                message = f"This file could be for any of: {names}. Give it one of those names, folder included."
                problems.error(entry.path, "ambiguous-file", message)
            elif (earlier := pairing.files.get(candidates[0])) is not None:
                message = f"{earlier.path} and {entry.path} are both for {candidates[0].name}. Keep one of them."
                problems.error(entry.path, "duplicate-file", message)
            else:
                pairing.files[candidates[0]] = entry
        return pairing


def _by_folder(entry: SourceFile, parts: Sequence[DocumentGroup]) -> Sequence[DocumentGroup]:
    """The parts whose dataset and folders fit the file's path best."""
    path = Counter(map(fold, [*entry.folders, entry.stem]))
    homes = [Counter(fold(name) for name in (part.dataset, *part.folders) if name) for part in parts]
    common = homes[0].copy()
    for home in homes:
        common &= home
    fits = [((home & path).total(), not home - common - path) for home in homes]
    best = max(fits)
    return [part for part, fit in zip(parts, fits, strict=True) if fit == best]
