"""`sharedtask recompute`: checks an edition's published figures against its bundle. See docs/results.md."""

import argparse
import json
import statistics
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from math import isclose
from typing import Any, NamedTuple

from scoring.counts import Counts
from scoring.problems import UsageError
from scoring.significance import Comparison, compare_counts

VERSION = 1
MANIFEST = "results.json"
_MOST_BYTES = 2 * 1024**3
_LISTED = 20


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


def _report(bundle: Bundle, figures: list[Figure]) -> None:
    manifest = bundle.manifest
    print(f"{manifest['challenge']}, task {manifest['task']}, edition {manifest['edition'] or 'in preparation'}")
    for track, comparison in bundle.tracks.items():
        print(f"\nTrack {track}: rank, {comparison.metric} with its 95% interval, p against the first")
        for run in comparison.runs:
            if bundle.runs[run.name]["team"]:
                first = comparison.runs[0].name
                p = "" if run.name == first else f"{comparison.pair(first, run.name).p:.4f}"
                low, high = run.interval
                print(f"{run.rank:>4}  {run.f1:.4f}  {low:.4f}-{high:.4f}  {p:6}  {bundle.name(run.name)}")
    wrong = [figure for figure in figures if not figure.agrees]
    print()
    for figure in wrong[:_LISTED]:
        print(f"{figure.name}: published {figure.published}, recomputed {figure.recomputed}")
    if wrong:
        print(f"{len(wrong):,} of {len(figures):,} published figures differ from what the counts give.")
    else:
        print(f"All {len(figures):,} published figures follow from the counts.")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="sharedtask recompute",
        description="Recompute every published score, interval, rank and p-value from an edition's bundle. "
        "Exits with 1 if any differs, or if the bundle cannot be read.",
    )
    parser.add_argument("bundle", metavar="BUNDLE", help="the zip from a task's result page")
    parser.add_argument("--json", action="store_true", help="print every figure, as published and as recomputed")
    arguments = parser.parse_args(argv[1:])
    try:
        bundle = Bundle(arguments.bundle)
        figures = list(bundle.figures())
    except OSError as error:
        print(f"{arguments.bundle} cannot be read: {error.strerror}.", file=sys.stderr)
        return 1
    except (zipfile.BadZipFile, zlib.error, UsageError, LookupError, ValueError, TypeError, AttributeError) as error:
        cure = "Download it again from the result page, and leave it zipped."
        print(f"{arguments.bundle} is not a whole bundle of results ({error}). {cure}", file=sys.stderr)
        return 1
    agrees = all(figure.agrees for figure in figures)
    if arguments.json:
        print(json.dumps({"agrees": agrees, "figures": [figure._asdict() for figure in figures]}))
    else:
        _report(bundle, figures)
    return 0 if agrees else 1
