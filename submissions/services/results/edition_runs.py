"""Reads the evidence of an edition's runs a batch at a time, and keeps only what the edition needs of each."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pydantic_core

import scoring
from challenge.models import Task
from challenge.zips import add_to_zip
from scoring.analysis.bundles import counts_file
from scoring.analysis.condensed import Condenser
from submissions.services.results.evidence import public_evidence
from submissions.services.results.rows import BoardRow

RUNS_PER_BATCH = 20


class EditionRuns:
    """Collects the runs of one edition. With `packs_counts`, it also writes the zip of their evidence."""

    def __init__(self, task: Task, *, packs_counts: bool) -> None:
        self._task = task
        self._packed = io.BytesIO()
        self._archive = zipfile.ZipFile(self._packed, "w") if packs_counts else None
        self._condenser = Condenser()
        self._scores: dict[str, dict[str, float | None]] = {}
        self._secondary: dict[str, list[dict[str, Any]]] = {}
        #: By key, the evidence of the runs to resample.
        self.condensed: dict[str, scoring.Evidence] = {}
        #: One run's whole evidence. All were scored on the same gold, so it describes that. Of runs that different
        #: releases scored, it is one with only the criteria that all have.
        self.example: scoring.Evidence | None = None
        #: Whether the figures of single documents would give the gold away, in any run.
        self.reveals_gold = False

    def read(self, rows: Sequence[BoardRow]) -> None:
        """Read these runs, in order to resample them."""
        for row, evidence in self._evidence_of(rows):
            self.add(row, evidence)
            if self.example is None or _criteria_count(evidence) < _criteria_count(self.example):
                self.example = evidence

    def add(self, row: BoardRow, evidence: scoring.Evidence) -> None:
        """Take a run to resample, with its public evidence."""
        self._scores[row.key] = evidence.scores
        self._secondary[row.key] = _secondary_scores(evidence.counts)
        self.condensed[row.key] = self._condenser.condense(evidence)
        self.reveals_gold |= evidence.reveals_gold
        self._pack(row, evidence)

    @property
    def secondary_criteria(self) -> list[str]:
        if self.example is None or self.example.counts is None:
            return []
        return self.example.counts.criteria[1:]

    def completed(self, row: BoardRow, interval: list[float] | None) -> BoardRow:
        """Return the row with its interval and its further scores, if it was read."""
        if row.key not in self.condensed:
            return row
        secondary = [scores for scores in self._secondary[row.key] if scores["criterion"] in self.secondary_criteria]
        return replace(row, scores=self._scores[row.key], interval=interval, secondary=secondary)

    def packed_counts(self, rows: Sequence[BoardRow]) -> bytes:
        """Return the zip of evidence that a final edition stores, with those of these runs that were not yet read."""
        if self._archive is None:
            return b""
        unread = [row for row in rows if row.is_bundled and row.key not in self.condensed]
        for row, evidence in self._evidence_of(unread):
            self._pack(row, evidence)
        self._archive.close()
        return self._packed.getvalue()

    def _evidence_of(self, rows: Sequence[BoardRow]) -> Iterator[tuple[BoardRow, scoring.Evidence]]:
        # Where only outside measures score, the documents are those that any of the runs has a value for.
        step = len(rows) + 1 if self._task.has_only_outside_measures else RUNS_PER_BATCH
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            yield from zip(batch, public_evidence(self._task, [row.evaluation_id for row in batch]), strict=True)

    def _pack(self, row: BoardRow, evidence: scoring.Evidence) -> None:
        if self._archive is not None and row.is_bundled:
            add_to_zip(self._archive, counts_file(row.key), _compact_json(evidence.to_json()), level=1)


def _compact_json(data: dict[str, Any]) -> bytes:
    """Return the data as JSON. pydantic writes millions of numbers several times faster than `json` does."""
    try:
        return pydantic_core.to_json(data)
    except pydantic_core.PydanticSerializationError:  # A label with half of a surrogate pair, which must be escaped.
        return json.dumps(data, separators=(",", ":")).encode()


def _criteria_count(evidence: scoring.Evidence) -> int:
    return len(evidence.counts.criteria) if evidence.counts else 0


def _secondary_scores(counts: scoring.Counts | None) -> list[dict[str, Any]]:
    """Return a run's overall scores under each criterion but the first."""
    if counts is None:
        return []
    return [{"criterion": name, **counts.overall(name).as_dict()} for name in counts.criteria[1:]]
