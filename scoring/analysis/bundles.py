"""Reads an edition's bundle, and recomputes its published figures from the counts in it."""

import json
import statistics
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from math import isclose
from typing import Any, NamedTuple

from scoring.analysis.significance import Comparison, compare_counts
from scoring.evaluation.counts import Counts
from scoring.problems import UsageError

VERSION = 1
MANIFEST = "results.json"
_MOST_BYTES = 2 * 1024**3


def counts_file(key: str) -> str:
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
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return isclose(one, other, rel_tol=0, abs_tol=1e-9)
    return bool(one == other)


class Bundle:
    def __init__(self, path: str) -> None:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise UsageError("it unpacks to more than 2 GB")
            self.manifest = json.loads(archive.read(MANIFEST))
            if self.manifest["version"] != VERSION:
                raise UsageError(f"this release reads version {VERSION}, not {self.manifest['version']!r}")
            self.runs = {run["key"]: run for run in self.manifest["runs"]}
            self.counts = {key: Counts.from_json(json.loads(archive.read(counts_file(key)))) for key in self.runs}
        self.tracks = {
            track: self._compare([key for key, run in self.runs.items() if run["ranked"] and run["track"] == track])
            for track in self.manifest["tracks"]
        }

    def _compare(self, keys: Sequence[str]) -> Comparison:
        settings = (self.manifest[name] for name in ("method", "repetitions", "seed"))
        return compare_counts({key: self.counts[key] for key in keys}, *settings)

    def name(self, key: str) -> str:
        run = self.runs[key]
        name = f"{run['team']} ({run['run']})" if run["team"] else "(not listed)"
        return "".join(character if character.isprintable() else " " for character in name)

    def figures(self) -> Iterator[Figure]:
        listed = {key: run for key, run in self.runs.items() if run["team"]}
        for key, run in listed.items():
            for published in [run, *run["secondary"]]:
                criterion = published.get("criterion")
                metrics = self.counts[key].overall(criterion)
                for name in ("precision", "recall", "f1"):
                    title = " ".join(filter(None, [f"{self.name(key)}:", criterion, name]))
                    yield Figure(title, published[name], getattr(metrics, name))
        if resampled := [key for key, run in listed.items() if run["interval"]]:
            everyone = self._compare(resampled)
            for ranked in everyone.runs:
                yield Figure(f"{self.name(ranked.name)}: interval", listed[ranked.name]["interval"], ranked.interval)
            for pair in everyone.pairs:
                published = self.manifest["differences"].get(f"{pair.a}:{pair.b}")
                yield Figure(f"{self.name(pair.a)} against {self.name(pair.b)}", published, [*pair.interval, pair.p])
        for track in self.tracks:
            yield from self._track_figures(track)

    def _track_figures(self, track: str) -> Iterator[Figure]:
        published, comparison = self.manifest["tracks"][track], self.tracks[track]
        scores = [run.f1 for run in comparison.runs]
        yield Figure(f"{track}: mean", published["mean"], statistics.fmean(scores))
        yield Figure(f"{track}: median", published["median"], statistics.median(scores))
        yield Figure(f"{track}: deviation", published["deviation"], statistics.stdev(scores) if scores[1:] else None)
        for run in comparison.runs:
            if self.runs[run.name]["team"]:
                yield Figure(f"{self.name(run.name)}: rank", self.runs[run.name]["rank"], run.rank)
                yield Figure(f"{self.name(run.name)}: ranks", published["ranks"][run.name], run.rank_distribution)
        pairs = {(pair.a, pair.b): asdict(pair) for pair in comparison.pairs}
        for pair in published["pairs"]:
            again = pairs.get((pair["a"], pair["b"]), {})
            for name in ("difference", "interval", "p", "p_holm"):
                yield Figure(
                    f"{self.name(pair['a'])} against {self.name(pair['b'])}: {name}", pair[name], again.get(name)
                )
