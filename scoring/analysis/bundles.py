"""Reads an edition's bundle, and recomputes its published figures from the evidence in it.

A bundle is a zip of `counts/KEY.json` for each run, as `Evidence.to_json` writes it, and the manifest `results.json`.
Beside its `version` and the comparison's `method`, `repetitions` and `seed`, the manifest has:

- `runs`: each run's `key`, `team`, `run`, `track`, whether it is `ranked`, its `rank`, `precision`, `recall`, `f1`
  and `interval`, and its metrics under `secondary` criteria. A run that is not listed has no team.
- `tracks`: for each track, the `mean`, `median` and `deviation` of its ranked runs, their rank distributions in
  `ranks`, and their `pairs`.
- `differences`: the interval and p of each pair of listed runs, such as `{"KEY:KEY": [low, high, p]}`.

Version 1 is for runs that the primary F1 of their counts ranks. Any other bundle has version 2. There a run has its
`score` and its `scores` by name, and needs no `precision`, `recall`, `f1` or `secondary`.

Version 3 is like 2, for editions whose tests release 0.1 would get wrong: the `method` is "none", since there is only
one document, or a track has `repetitions` of its own for the p-values of its pairs.
"""

import json
import statistics
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from math import isclose
from typing import Any, NamedTuple

from scoring.analysis.choice_of_test import AUTO, NO_TEST
from scoring.analysis.significance import Comparison, compare_evidence
from scoring.evaluation.evidence import Evidence
from scoring.problems import UsageError

VERSION = 1
VERSION_OF_ANY_MEASURE = 2
VERSION_OF_ANY_TEST = 3
MANIFEST = "results.json"
_MOST_BYTES = 2 * 1024**3


def bundle_version(runs: Iterable[Evidence]) -> int:
    """Return the version of a bundle of these runs. It is 1 if that is enough: release 0.1 reads no other."""
    if all(run.is_plain_counts for run in runs):
        return VERSION
    return VERSION_OF_ANY_MEASURE


def counts_file(key: str) -> str:
    """Return the path in a bundle of the counts of the run with this key."""
    return f"counts/{key}.json"


class Figure(NamedTuple):
    """A number, or a list of them, as it was published and as the counts give it."""

    name: str
    published: Any
    recomputed: Any

    @property
    def agrees(self) -> bool:
        return _same(self.published, self.recomputed)


def _same(one: Any, other: Any) -> bool:
    """Whether two figures are equal, numbers to nine decimal places and lists item by item."""
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return isclose(one, other, rel_tol=0, abs_tol=1e-9)
    return bool(one == other)


class Bundle:
    """A bundle, read whole. `runs` and `evidence` are by run key, and `tracks` has each track compared anew."""

    def __init__(self, path: str) -> None:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise UsageError("it unpacks to more than 2 GB")
            self.manifest = json.loads(archive.read(MANIFEST))
            if self.manifest["version"] not in (VERSION, VERSION_OF_ANY_MEASURE, VERSION_OF_ANY_TEST):
                raise UsageError(f"this release reads versions 1 to 3, not {self.manifest['version']!r}")
            self.runs = {run["key"]: run for run in self.manifest["runs"]}
            self.evidence: dict[str, Evidence] = {}
            for key in self.runs:
                stored = json.loads(archive.read(counts_file(key)))
                self.evidence[key] = Evidence.from_json(stored)
        self.tracks: dict[str, Comparison] = {}
        for track, published in self.manifest["tracks"].items():
            ranked = [key for key, run in self.runs.items() if run["ranked"] and run["track"] == track]
            self.tracks[track] = self._compare(ranked, published.get("repetitions"))

    def _compare(self, keys: Sequence[str], p_repetitions: int | None = None) -> Comparison:
        """Compare these runs with the published settings. The comparison calls each by its key."""
        runs = {key: self.evidence[key] for key in keys}
        method = self.manifest["method"]
        test = AUTO if method == NO_TEST else method
        repetitions = self.manifest["repetitions"]
        return compare_evidence(runs, test, repetitions, self.manifest["seed"], p_repetitions=p_repetitions)

    def is_listed(self, key: str) -> bool:
        """Whether a run is published with a team's name. One that is not still takes its place in the ranking."""
        return bool(self.runs[key]["team"])

    def name(self, key: str) -> str:
        """Return a run's team and name, made safe to print."""
        if not self.is_listed(key):
            return "(not listed)"
        run = self.runs[key]
        name = f"{run['team']} ({run['run']})"
        return "".join(character if character.isprintable() else " " for character in name)

    def figures(self) -> Iterator[Figure]:
        """Yield every published figure beside what the counts give."""
        listed = [key for key in self.runs if self.is_listed(key)]
        for key in listed:
            yield from self._score_figures(key)
            yield from self._metric_figures(key)
        with_interval = [key for key in listed if self.runs[key]["interval"]]
        if with_interval:
            yield from self._interval_figures(with_interval)
        for track in self.tracks:
            yield from self._track_figures(track)

    def _score_figures(self, key: str) -> Iterator[Figure]:
        """Yield the score that ranks a run, and its score under each published measure."""
        run = self.runs[key]
        evidence = self.evidence[key]
        if "score" in run or self.manifest["version"] != VERSION:
            yield Figure(f"{self.name(key)}: score", run["score"], evidence.score)
        for name, score in run.get("scores", {}).items():
            yield Figure(f"{self.name(key)}: score by {name}", score, evidence.scores.get(name))

    def _metric_figures(self, key: str) -> Iterator[Figure]:
        """Yield a run's precision, recall and F1 under each criterion, if it has them."""
        run = self.runs[key]
        counts = self.evidence[key].counts
        if counts is None or ("f1" not in run and self.manifest["version"] != VERSION):
            return
        for published in [run, *run.get("secondary", ())]:
            criterion = published.get("criterion")
            metrics = counts.overall(criterion)
            title = f"{self.name(key)}:"
            if criterion:
                title += f" {criterion}"
            for metric in ("precision", "recall", "f1"):
                yield Figure(f"{title} {metric}", published[metric], getattr(metrics, metric))

    def _interval_figures(self, keys: Sequence[str]) -> Iterator[Figure]:
        """Yield the interval of each of these runs, and the interval and p of each pair of them."""
        comparison = self._compare(keys)
        for run in comparison.runs:
            yield Figure(f"{self.name(run.name)}: interval", self.runs[run.name]["interval"], run.interval)
        # Two teams have the p of their track's test, which may have had more repetitions.
        p_of_teams: dict[tuple[str, str], float] = {}
        for track in self.tracks.values():
            p_of_teams |= {(pair.a, pair.b): pair.p for pair in track.pairs}
        for pair in comparison.pairs:
            published = self.manifest["differences"].get(f"{pair.a}:{pair.b}")
            p = p_of_teams.get((pair.a, pair.b), pair.p)
            yield Figure(f"{self.name(pair.a)} against {self.name(pair.b)}", published, [*pair.interval, p])

    def _track_figures(self, track: str) -> Iterator[Figure]:
        """Yield a track's summary statistics, the ranks of its listed runs, and its published pairs."""
        published = self.manifest["tracks"][track]
        comparison = self.tracks[track]
        scores = [run.score for run in comparison.runs]
        deviation = statistics.stdev(scores) if len(scores) > 1 else None
        yield Figure(f"{track}: mean", published["mean"], statistics.fmean(scores))
        yield Figure(f"{track}: median", published["median"], statistics.median(scores))
        yield Figure(f"{track}: deviation", published["deviation"], deviation)

        for run in comparison.runs:
            key = run.name
            if self.is_listed(key):
                yield Figure(f"{self.name(key)}: rank", self.runs[key]["rank"], run.rank)
                yield Figure(f"{self.name(key)}: ranks", published["ranks"][key], run.rank_distribution)

        recomputed_pairs = {(pair.a, pair.b): vars(pair) for pair in comparison.pairs}
        for pair in published["pairs"]:
            recomputed = recomputed_pairs.get((pair["a"], pair["b"]), {})
            title = f"{self.name(pair['a'])} against {self.name(pair['b'])}"
            for field in ("difference", "interval", "p", "p_holm"):
                yield Figure(f"{title}: {field}", pair[field], recomputed.get(field))
