"""Checks a run in the format `files`, whose content the engine does not understand."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from scoring.format import Annotation, Format
from scoring.inputs.corpus import Corpus, Document
from scoring.inputs.files import WORKBOOK, SourceFile, safe_path
from scoring.inputs.sources import Source, open_source, source_name
from scoring.limits import Limits
from scoring.problems import FatalProblem, ProblemCollector
from scoring.progress import Progress
from scoring.reading import Vocabulary
from scoring.wording import listing


class UnreadCorpus(Corpus):
    """A corpus without documents. It never opens the datasets."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.groups = []
        self.problems = []
        self.gold_labels = {}
        self.documents = []

    def expected_files(self) -> list[str]:
        return [safe_path(path) for path in self.format.options["expected"]]

    def read_run(
        self,
        run: Source,
        limits: Limits,
        problems: ProblemCollector,
        progress: Progress | None = None,
        known_labels: Vocabulary | None = None,
    ) -> Iterator[tuple[Document, Sequence[Annotation]]]:
        """Report what is wrong with the run's size, archive or names. It answers no document."""
        try:
            with open_source(run, limits, problems, [WORKBOOK]) as files:
                self._check_names(source_name(run), files, problems)
                for file in files:
                    file.read()  # Damage shows only now.
        except FatalProblem as fatal:
            problems.add(fatal.problem)
        return iter(())

    def _check_names(self, run_name: str, files: list[SourceFile], problems: ProblemCollector) -> None:
        if not any(file.size for file in files):
            problems.error(run_name, "wrong-files", "This is empty. Check what was written and packed.")
            return
        expected = self.expected_files()
        paths = without_wrapping_folders([file.path for file in files], expected)
        for path, times in Counter(paths).items():
            if times > 1:
                problems.error(path, "duplicate-file", "This is in the run more than once. Keep one.")
        missing = sorted(set(expected).difference(paths))
        if missing:
            message = f"This lacks {listing(missing)}. It has {listing(paths)}. Names must match exactly."
            problems.error(run_name, "missing-files", message)


def without_wrapping_folders(paths: list[str], keep: Collection[str]) -> list[str]:
    """Take off the folders that enclose all the paths, as zipping a folder adds, but none that starts one in `keep`."""
    kept_folders = {path.partition("/")[0] for path in keep if "/" in path}
    while paths and all("/" in path for path in paths):
        folders = {path.partition("/")[0] for path in paths}
        if len(folders) > 1 or folders <= kept_folders:
            break
        paths = [path.partition("/")[2] for path in paths]
    return paths
