"""An edition's leaderboard, as pages and the API read it. `Edition` describes the stored JSON."""

from dataclasses import replace
from typing import Any

import scoring
from challenge.models import Task
from submissions.models import Edition
from submissions.models.rescoring import with_fields
from submissions.policy.ranking import COMPETING, tracks_of
from submissions.scores import read_measure
from submissions.services.results.rows import BoardRow, TeamPair, Track


class Board:
    """The rows, tracks and tests of one edition. Without an edition it is empty: no run has been scored."""

    def __init__(self, task: Task, edition: Edition | None) -> None:
        self.edition = edition
        #: The edition's `board` column.
        self.stored: dict[str, Any] = edition.board if edition else {}
        #: The task, as it was scored for this edition if its scorer has been corrected since.
        self.task = with_fields(task, self.stored["scoring"]) if "scoring" in self.stored else task
        #: The measure that ranks, and then the others.
        self.measures = self._read_measures()
        self.measure = self.measures[0]
        self.metric = self.measure.title
        # The traits of the evidence. Editions of release 0.1 do not store them, and all have these defaults.
        #: Whether runs have counts by label, and so precision, recall and F1.
        self.has_counts: bool = self.stored.get("has_counts", True)
        #: Whether that very F1 ranks them.
        self.ranks_by_f1: bool = self.stored.get("ranks_by_f1", True)
        #: Whether the score can be resampled, for intervals and p-values.
        self.supports_tests: bool = self.stored.get("supports_tests", True)
        #: Whether a run's figures for single documents would give the gold away.
        self.reveals_gold: bool = self.stored.get("reveals_gold", False)
        #: With the teams that are not listed. Never for the public.
        self.all_rows = [self._read_row(fields) for fields in self.stored.get("entries", [])]
        #: The rows that the public sees, by key.
        self.listed_rows = {row.key: row for row in self.all_rows if row.listed}
        self.tracks = self._read_tracks()

    def _read_measures(self) -> list[scoring.Measure]:
        if "measures" in self.stored:
            return [read_measure(stored) for stored in self.stored["measures"]]
        if not self.stored:
            return [self.task.measure]
        name = self.task.scoring_format.measures[0].name if self.task.has_usable_format else "f1"
        return [scoring.Measure(name, self.stored["metric"])]

    def _read_row(self, fields: dict[str, Any]) -> BoardRow:
        """Return a stored row, without what later editions have hidden: its team's name, or its place in public."""
        assert self.edition is not None
        if "score" not in fields:  # In release 0.1 the score was always F1.
            fields = fields | {"score": fields["f1"], "scores": {self.measure.name: fields["f1"]}}
        row = BoardRow(**fields)
        if row.key in self.edition.unlisted:
            row = replace(row, listed=False)
        pseudonym = self.edition.pseudonyms.get(str(row.team_id))
        if pseudonym:
            return replace(row, team=pseudonym, name="", pseudonymous=True)
        return row

    def _read_tracks(self) -> list[Track]:
        summaries = self.stored.get("tracks")
        if not summaries:
            summaries = [{"name": name, "teams": 0} for name in tracks_of(self.task.challenge)]
        tracks = []
        for summary in summaries:
            rows = [row for row in self.listed_rows.values() if row.track == summary["name"]]
            tracks.append(Track(summary["name"], rows, summary))
        return tracks

    @property
    def number(self) -> int | None:
        """The edition's number. A draft has none."""
        return self.edition.number if self.edition else None

    @property
    def noun(self) -> scoring.Noun:
        """What the task's documents are called."""
        return self.task.document_noun

    @property
    def secondary_criteria(self) -> list[str]:
        return list(self.stored.get("secondary", []))

    def track_named(self, name: str) -> Track | None:
        for track in self.tracks:
            if track.name == name:
                return track
        return None

    def top_teams(self, track_name: str, how_many: int) -> list[BoardRow]:
        """Return the best runs of the first listed teams in a track."""
        track = self.track_named(track_name)
        if track is None:
            return []
        return track.teams[:how_many]

    def pairs(self, track: Track) -> list[TeamPair]:
        """Return the test of every two listed teams in the track."""
        if self.edition is None or not track.is_tested:
            return []
        pairs = []
        for key_a, key_b, *figures in self.edition.tests[track.name]["pairs"]:
            if key_a in self.listed_rows and key_b in self.listed_rows:
                pairs.append(TeamPair(self.listed_rows[key_a], self.listed_rows[key_b], *figures))
        return pairs

    def rank_shares(self, row: BoardRow) -> list[float]:
        """Return how often, over the resamples, a team took rank 1, 2 and so on."""
        assert self.edition is not None
        if not self.supports_tests:
            return []
        return list(self.edition.tests[row.track]["ranks"][row.key])

    def difference(self, a: BoardRow, b: BoardRow) -> tuple[list[float], float] | None:
        """Return the interval of a's score less b's, and its p; or None if the two were not resampled."""
        if self.edition is None:
            return None
        if forward := self.edition.differences.get(f"{a.key}:{b.key}"):
            low, high, p = forward
            return [low, high], p
        if backward := self.edition.differences.get(f"{b.key}:{a.key}"):
            low, high, p = backward
            return [-high, -low], p
        return None

    def count_left_out(self) -> int:
        """Return how many runs count, but were checked or admitted only after this edition was published."""
        if self.edition is None or self.number is None:
            return 0
        return self.task.runs.filter(COMPETING).exclude(evaluations__editions=self.edition).count()
