"""The format `files`: any files at all, which only an organizer's own scorer reads."""

from collections.abc import Mapping, Sequence

from scoring.format import Annotation, Criterion, Format, Sample
from scoring.measures import Measure
from scoring.options import Option
from scoring.problems import UsageError
from scoring.reading import Reading

NO_MEASURE = "The format files has no measure of its own. On a site, give the task an outside measure."


class Files(Format):
    """It reads no file, so it has neither documents nor measures. A run is checked for its size and its names."""

    name = "files"
    title = "Any files, scored by the organizers' script"
    run_kind = "file"
    has_spans = False
    guide = (
        "Send the files that the task's description asks for: one file, or several in a zip. The site checks only "
        "their names and their size. The organizers score them with a script of their own, which may take a while."
    )
    sample = Sample(gold={}, run={})
    accepts = (Option("expected", "the paths that every run must have, such as answer.txt", (), changes_scores=False),)

    @property
    def criteria(self) -> Sequence[Criterion]:
        return ()

    @property
    def measures(self) -> Sequence[Measure]:
        return ()

    @property
    def ranking_weights(self) -> dict[str, float]:
        return {}

    @property
    def measure(self) -> Measure:
        raise UsageError(NO_MEASURE)

    def check_options(self) -> None:
        if self.rank_by:
            raise UsageError(NO_MEASURE)
        if self.mean_over:
            raise UsageError("The format files has no documents or datasets to average over. Leave out mean-over.")

    def read_file(self, content: str, texts: Mapping[str, str], reading: Reading) -> Mapping[str, Sequence[Annotation]]:
        return {}
