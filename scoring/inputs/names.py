"""Decides which file answers which text, however the files are named and foldered."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scoring.formats.readers.table.columns import Headings
from scoring.inputs.files import SourceFile
from scoring.problems import ProblemCollector
from scoring.text import fold
from scoring.wording import listing


@dataclass(slots=True, eq=False)
class DocumentGroup:
    """The documents that one annotation file is about: a single note, or all those in a file of a one-file format.

    `folders` and `stem` are those of the file that the texts came from.
    """

    dataset: str
    folders: list[str]
    stem: str
    #: The text of each document, by the name that files call it.
    texts: dict[str, str] = field(default_factory=dict)
    #: Unique among the task's groups: the stem, with folders where they are needed. `name_groups` sets it.
    name: str = ""
    #: The documents that are checked like the rest, and never scored.
    background: Collection[str] = ()
    #: By slice column, each document's value.
    slices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: For each document, the value that it shares with those that it is resampled with.
    resampling_groups: Mapping[str, str] = field(default_factory=dict)
    #: How a run's table is likely to be headed, or that a run has parallel lines instead.
    headings: Headings | None = None
    is_lines: bool = False

    @property
    def is_one_document(self) -> bool:
        """Whether it is a single document that is named after its file."""
        return len(self.texts) == 1 and (self.stem in self.texts or "" in self.texts)


def name_groups(groups: list[DocumentGroup]) -> None:
    """Give each group its unique name, and sort them in an order that does not depend on how they were packed."""
    has_several_datasets = len({group.dataset for group in groups}) > 1
    by_stem: dict[tuple[str, str], list[DocumentGroup]] = {}
    for group in groups:
        by_stem.setdefault((group.dataset, group.stem), []).append(group)
    for namesakes in by_stem.values():
        shared = count_shared_folders([group.folders for group in namesakes])
        for group in namesakes:
            path = [*group.folders[shared:], group.stem]
            if has_several_datasets:
                path.insert(0, group.dataset)
            group.name = "/".join(path)
    groups.sort(key=lambda group: (group.dataset, group.name))


def count_shared_folders(paths: Sequence[Sequence[str]]) -> int:
    """Return how many leading folders all these paths have in common. Those do not help to tell them apart."""
    if len(paths) == 1:
        return len(paths[0])
    shared = 0
    for folders_at_depth in zip(*paths, strict=False):
        if len(set(folders_at_depth)) > 1:
            break
        shared += 1
    return shared


@dataclass
class Pairing:
    """The file that answers each group, and the files that are named after none."""

    files: dict[DocumentGroup, SourceFile]
    unknown: list[SourceFile]


class GroupIndex:
    """Finds the group of documents that a file is named after."""

    def __init__(self, groups: Sequence[DocumentGroup]) -> None:
        self._by_stem: dict[str, list[DocumentGroup]] = {}
        self._groups = groups
        for group in groups:
            self._by_stem.setdefault(group.stem, []).append(group)

    @cached_property
    def _by_folded_stem(self) -> dict[str, list[DocumentGroup]]:
        by_folded_stem: dict[str, list[DocumentGroup]] = {}
        for group in self._groups:
            by_folded_stem.setdefault(fold(group.stem.strip()), []).append(group)
        return by_folded_stem

    def candidates(self, file: SourceFile) -> list[DocumentGroup]:
        """Return the groups with this file's stem. An exact match wins over one that differs in case."""
        found = self._by_stem.get(file.stem) or self._by_folded_stem.get(fold(file.stem.strip()))
        if found:
            return found
        for stem in file.other_stems():
            if fold(stem) in self._by_folded_stem:
                return self._by_folded_stem[fold(stem)]
        # 12.txt.con and 12.con.txt both answer 12.txt.
        inner_stem = ""
        if file.stem.lower().endswith(".txt") or file.extension == "txt":
            inner_stem = file.stem.rpartition(".")[0]
        return self._by_stem.get(inner_stem) or self._by_folded_stem.get(fold(inner_stem), [])

    def pair(
        self, files: Sequence[SourceFile], problems: ProblemCollector, fallback: Sequence[DocumentGroup] = ()
    ) -> Pairing:
        """Find each group's file, in the order of `files`. A file named after no group may answer one of `fallback`."""
        pairing = Pairing(files={}, unknown=[])
        for file in files:
            candidates = self.candidates(file) or fallback
            if not candidates:
                pairing.unknown.append(file)
                continue
            if len(candidates) > 1:
                candidates = _best_fits_by_folder(file, candidates)
            if len(candidates) > 1:
                names = listing(candidate.name for candidate in candidates)
                message = f"This file could be for any of: {names}. Give it one of those names, folder included."
                problems.error(file.path, "ambiguous-file", message)
                continue
            group = candidates[0]
            if group in pairing.files:
                earlier = pairing.files[group]
                message = f"{earlier.path} and {file.path} are both for {group.name}. Keep one of them."
                problems.error(file.path, "duplicate-file", message)
                continue
            pairing.files[group] = file
        return pairing


def _best_fits_by_folder(file: SourceFile, groups: Sequence[DocumentGroup]) -> Sequence[DocumentGroup]:
    """Return the groups whose dataset and folders fit the file's path best.

    The best fit has most of its names in that path, in any order. Among equals, one wins if the path holds every
    name that sets it apart from the other groups.
    """
    file_names = Counter(fold(name) for name in [*file.folders, file.stem])
    names_of_groups = [_location_names(group) for group in groups]
    shared_by_all = names_of_groups[0].copy()
    for names in names_of_groups:
        shared_by_all &= names
    fits = []
    for names in names_of_groups:
        in_path = names & file_names
        own_names = names - shared_by_all
        has_all_own_names = own_names <= file_names
        fits.append((in_path.total(), has_all_own_names))
    best = max(fits)
    return [group for group, fit in zip(groups, fits, strict=True) if fit == best]


def _location_names(group: DocumentGroup) -> Counter[str]:
    """Return the folded names of a group's dataset and folders."""
    return Counter(fold(name) for name in (group.dataset, *group.folders) if name)
