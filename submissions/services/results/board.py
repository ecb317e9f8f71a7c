"""An edition's leaderboard, as pages and the API read it. `Edition` describes the stored JSON."""

import hmac
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import scoring
from challenge.models import Task
from scoring.analysis.choice_of_test import BOOTSTRAP
from submissions.models import Edition
from submissions.models.rescoring import with_fields
from submissions.policy.ranking import COMPETING, tracks_of
from submissions.scores import read_measure
from submissions.services.results.rows import BoardRow, TeamPair, Track
from submissions.services.results.stored_tests import JsonTests, PackedTests, read_tests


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
        #: The test that its p-values come from, or "none" if there is only one document.
        self.method: str = self.stored.get("method", BOOTSTRAP)
        #: How many documents, or groups of them, the tests draw from.
        self.units: int = self.stored.get("units", self.stored.get("documents", 0))
        #: Whether a run's figures for single documents would give the gold away.
        self.reveals_gold: bool = self.stored.get("reveals_gold", False)
        #: With the teams that are not listed. Never for the public.
        self.all_rows = [self._read_row(fields) for fields in self.stored.get("entries", [])]
        #: The rows that the public sees, by key.
        self.listed_rows = {row.key: row for row in self.all_rows if row.listed}
        #: The rows of majority votes, one for each track at most.
        self.votes = [BoardRow(**fields) for fields in self.stored.get("votes", [])]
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
            votes = [row for row in self.votes if row.track == summary["name"]]
            tracks.append(Track(summary["name"], rows, summary, votes))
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
        """Return the ranked runs of the first listed teams in a track."""
        track = self.track_named(track_name)
        if track is None:
            return []
        return track.teams[:how_many]

    def stable_key(self, row: BoardRow) -> str:
        """Return what stands for the run in links, which is the same in every edition.

        Nobody can work it out, and it changes with a team's pseudonym, so it leads from no name to that pseudonym.
        """
        pseudonym = row.team if row.pseudonymous else ""
        secret = self.task.challenge.storage_folder  # It is random, never shown, and in backups.
        digest = hmac.digest(secret.encode(), f"run {row.run_id} {pseudonym}".encode(), "sha256")
        return f"r{digest[:6].hex()}"

    def find_row(self, key: str) -> BoardRow | None:
        """Return the listed row with this stable key, or with this key in the edition."""
        return self.listed_rows.get(key) or self.rows_by_stable_key.get(key)

    @cached_property
    def rows_by_stable_key(self) -> dict[str, BoardRow]:
        """The rows that the public sees."""
        return {self.stable_key(row): row for row in self.listed_rows.values()}

    @cached_property
    def _tests(self) -> PackedTests | JsonTests:
        assert self.edition is not None
        return read_tests(self.edition)

    def repetitions_of(self, track: Track) -> int:
        """Return how many repetitions are behind the p-values of the track's teams."""
        return int(track.summary.get("repetitions", self.stored["repetitions"]))

    def pairs(self, track: Track, teams: Sequence[BoardRow] | None = None) -> list[TeamPair]:
        """Return the test of every two listed teams in the track, or only of every two of `teams`."""
        return list(self.each_pair(track, track.teams if teams is None else teams))

    def each_pair(self, track: Track, teams: Sequence[BoardRow]) -> Iterator[TeamPair]:
        """Yield the test of every two of these listed teams of the track."""
        if self.edition is None or not track.is_tested:
            return
        for pair in self._tests.team_pairs(track.name, [row.key for row in teams]):
            a = self.listed_rows[pair.a]
            b = self.listed_rows[pair.b]
            yield TeamPair(a, b, pair.difference, pair.interval, pair.p, pair.p_holm)

    def p_values(self, team: BoardRow, rivals: Sequence[BoardRow]) -> list[list[float] | None]:
        """Return a team's raw and Holm-adjusted p against each of these in its track, and None against itself."""
        return self._tests.p_values(team.track, team.key, [rival.key for rival in rivals])

    def rank_shares(self, row: BoardRow) -> list[float]:
        """Return how often, over the resamples, a team took rank 1, 2 and so on."""
        assert self.edition is not None
        if not self.supports_tests:
            return []
        return list(self.edition.tests[row.track]["ranks"][row.key])

    def difference(self, a: BoardRow, b: BoardRow) -> tuple[list[float], float] | None:
        """Return the interval of a's score less b's, and its p; or None if the two were not resampled."""
        for key_of_better, _, (low, high, p) in self.differences([a, b]):
            if key_of_better == a.key:
                return [low, high], p
            return [-high, -low], p
        return None

    def differences(self, rows: Sequence[BoardRow]) -> Iterator[tuple[str, str, list[float]]]:
        """Yield the keys and [low, high, p] of every two of these rows that were resampled, the better one first."""
        if self.edition is not None:
            yield from self._tests.differences([row.key for row in rows])

    def count_left_out(self) -> int:
        """Return how many runs count, but were checked or admitted only after this edition was published."""
        if self.edition is None or self.number is None:
            return 0
        return self.task.runs.filter(COMPETING).exclude(evaluations__editions=self.edition).count()
