"""Which test suits some runs, and how many repetitions it needs. See docs/significance.md."""

from collections.abc import Sequence
from math import ceil

from scoring.analysis.shared_documents import documents_with_values, uneven_groups
from scoring.evaluation.evidence import Evidence

BOOTSTRAP = "bootstrap"
RANDOMIZATION = "randomization"
#: Asks for the test that suits the number of documents.
AUTO = "auto"
#: The method of a comparison of one document, which has no test and no interval.
NO_TEST = "none"

#: With fewer documents or groups than this, the bootstrap finds too many differences that are not there.
FEWEST_FOR_BOOTSTRAP = 20

# With this many repetitions for each pair, Holm-adjusted p can fall to .04.
_REPETITIONS_PER_PAIR = 25
_MOST_REPETITIONS = 250_000
_MOST_DOCUMENTS_DRAWN = 5_000_000_000


def count_units(runs: Sequence[Evidence]) -> int:
    """Return how many documents the tests draw from, or how many groups if there are any.

    Where only a sample was judged, it is the size of the largest sample.
    """
    most = 0
    for run in runs:
        documents = documents_with_values(run)
        if run.groups is None:
            most = max(most, len(documents))
        else:
            most = max(most, len({run.groups[document] for document in documents}))
    return most


def suitable_test(units: int) -> str:
    """Return the test that `AUTO` stands for with this many documents or groups."""
    if units < 2:
        return NO_TEST
    if units < FEWEST_FOR_BOOTSTRAP:
        return RANDOMIZATION
    return BOOTSTRAP


def repetitions_for_holm(runs: Sequence[Evidence], usual: int) -> int:
    """Return how many repetitions let a Holm-adjusted p among these runs be significant, as a multiple of `usual`.

    It is `usual` itself if that is enough, or if enough would take too long.
    """
    pairs = len(runs) * (len(runs) - 1) // 2
    needed = usual * ceil(_REPETITIONS_PER_PAIR * pairs / usual)
    if not usual < needed <= _MOST_REPETITIONS:
        return usual
    if needed * len(runs[0].documents) > _MOST_DOCUMENTS_DRAWN:
        return usual
    if any(uneven_groups(runs)):  # Each pair of them would be resampled by itself.
        return usual
    return needed
