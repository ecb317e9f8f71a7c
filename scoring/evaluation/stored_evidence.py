"""The stored form of `Evidence`.

With counts, it is the JSON of `Counts`, which has version 1. Whatever does not follow from the counts is beside them,
under the key `evidence`. Under a format's defaults there is nothing of the kind, and no such key.

Without counts it has version 2, and everything is under that key:

    {"version": 2, "evidence": {"signature": "numbers|v1", "documents": ["a", "b"], "datasets": ["", ""],
     "measures": [{"formula": "mean", "name": "mae", ...}], "rank_by": {"mae": 1}, "statistics": {"error": [0.5, 0]}}}
"""

from collections.abc import Mapping
from typing import Any

from scoring.evaluation.counts import Counts
from scoring.formats import available_formats
from scoring.measures import Measure, class_measures, matching_measures
from scoring.measures.base import FORMULAS
from scoring.problems import UsageError

_VERSION_WITHOUT_COUNTS = 2
_STORED_FIELDS = (
    "signature",
    "measures",
    "rank_by",
    "documents",
    "datasets",
    "statistics",
    "totals",
    "mean_over",
    "groups",
    "shuffle",
    "statistics_reveal_gold",
    "slices",
)


def fields_of_counts(counts: Counts) -> dict[str, Any]:
    """Return the fields of `Evidence` that follow from counts alone."""
    if counts.signature.startswith("labels|"):
        measures = class_measures(counts.average)
    else:
        measures = matching_measures(counts.criteria, counts.average)
    return {
        "signature": counts.signature,
        "measures": measures,
        "rank_by": {measures[0].name: 1},
        "documents": counts.documents,
        "datasets": counts.datasets,
        "counts": counts,
    }


def write(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the stored form of the evidence with these attributes."""
    counts = fields["counts"]
    stored = {"version": _VERSION_WITHOUT_COUNTS} if counts is None else counts.to_json()
    implied = {} if counts is None else fields_of_counts(counts)
    rest = {}
    for name in _STORED_FIELDS:
        if fields[name] and fields[name] != implied.get(name):
            rest[name] = fields[name]
    if "measures" in rest:
        rest["measures"] = [measure.to_json() for measure in rest["measures"]]
    if rest:
        stored["evidence"] = rest
    return stored


def read(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields of the evidence that was stored like this."""
    fields: dict[str, Any] = {"measures": [], "rank_by": {}}
    if stored.get("version") != _VERSION_WITHOUT_COUNTS:
        fields = fields_of_counts(Counts.from_json(stored))
    rest = stored.get("evidence", {})
    fields.update(rest)
    if "measures" in rest:
        fields["measures"] = [_read_measure(measure) for measure in rest["measures"]]
    # A database may not keep the order of keys.
    fields["rank_by"] = dict(sorted(fields["rank_by"].items()))
    return fields


def _read_measure(stored: Mapping[str, Any]) -> Measure:
    if stored["formula"] not in FORMULAS:
        # Loading the plug-ins defines their measures.
        available_formats()
    if stored["formula"] not in FORMULAS:
        raise UsageError(f"The measure {stored['name']!r} needs a plug-in that is not installed: {stored['formula']!r}")
    return Measure.from_json(stored)
