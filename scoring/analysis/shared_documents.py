"""Makes a test fair where runs have values for different documents, as when people judged only a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from scoring.evaluation.evidence import Evidence
from scoring.measures import Mean
from scoring.measures.choice import find_measure

#: For each statistic of which a mean ranks, the indices of the documents that have no value.
Gaps = tuple[tuple[str, frozenset[int]], ...]


def uneven_groups(runs: Sequence[Evidence]) -> Iterator[tuple[dict[int, Evidence], dict[int, Evidence]]]:
    """Yield every two groups of runs that differ in their documents, with only the values that both groups have.

    A group has the runs that lack the same documents, by their index in `runs`.
    """
    groups: dict[Gaps, list[int]] = {}
    for index, run in enumerate(runs):
        groups.setdefault(_gaps(run), []).append(index)
    for gaps, other_gaps in combinations(groups, 2):
        one = {index: _with_gaps(runs[index], other_gaps) for index in groups[gaps]}
        other = {index: _with_gaps(runs[index], gaps) for index in groups[other_gaps]}
        yield one, other


def documents_with_values(run: Evidence) -> Sequence[int]:
    """Return the indices of the documents that the run's score rests on."""
    documents = range(len(run.documents))
    gaps = [indices for _column, indices in _gaps(run)]
    if len(gaps) < len(run.rank_by):
        return documents
    without_any_value = frozenset.intersection(*gaps)
    return [index for index in documents if index not in without_any_value]


def _gaps(run: Evidence) -> Gaps:
    gaps = []
    for name in run.rank_by:
        measure = find_measure(run.measures, name)
        if isinstance(measure, Mean):
            column = measure.columns[0]
            values = run.statistics.get(column, [])
            gaps.append((column, frozenset(index for index, value in enumerate(values) if value is None)))
    return tuple(gaps)


def _with_gaps(run: Evidence, gaps: Gaps) -> Evidence:
    """Return the run without its values for these documents."""
    statistics = dict(run.statistics)
    for column, indices in gaps:
        values = enumerate(statistics[column])
        statistics[column] = [None if index in indices else value for index, value in values]
    return replace(run, statistics=statistics)
