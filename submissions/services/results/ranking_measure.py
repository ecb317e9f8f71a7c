"""Which of a run's measures ranks, as result tables need to know it."""

from dataclasses import replace

import scoring


def ranking_first(evidence: scoring.Evidence) -> list[scoring.Measure]:
    """Return the measure that ranks, and then the others."""
    others = [measure for measure in evidence.measures if measure.name != evidence.measure.name]
    return [evidence.measure, *others]


def ranks_by_f1(evidence: scoring.Evidence) -> bool:
    """Whether the score that ranks is the primary F1 of the run's counts, as it is under a format's defaults."""
    return replace(evidence, groups=None).is_plain_counts
