"""`sharedtask recompute`: checks an edition's published figures against its bundle. See docs/results.md."""

import argparse
import json
import sys
import zipfile
import zlib
from collections.abc import Sequence

from scoring.analysis.bundles import Bundle, Figure
from scoring.analysis.significance import Comparison
from scoring.problems import UsageError
from scoring.wording import clip

_MOST_DIFFERENCES_SHOWN = 20


def _print_report(bundle: Bundle, figures: list[Figure]) -> None:
    """Print each track's recomputed ranking, then the figures that differ from the published ones."""
    manifest = bundle.manifest
    print(f"{manifest['challenge']}, task {manifest['task']}, edition {manifest['edition'] or 'in preparation'}")
    for track, comparison in bundle.tracks.items():
        _print_track(bundle, track, comparison)
    wrong = [figure for figure in figures if not figure.agrees]
    print()
    for figure in wrong[:_MOST_DIFFERENCES_SHOWN]:
        print(f"{figure.name}: published {figure.published}, recomputed {figure.recomputed}")
    if wrong:
        print(f"{len(wrong):,} of {len(figures):,} published figures differ from what the counts give.")
    else:
        print(f"All {len(figures):,} published figures follow from the counts.")


def _print_track(bundle: Bundle, track: str, comparison: Comparison) -> None:
    measure = comparison.measure
    title = clip(measure.title, 200)
    if not measure.higher_is_better:
        title += f" ({measure.direction})"
    print(f"\nTrack {track}: rank, {title} with its 95% interval, p against the first")
    first = comparison.runs[0]
    for run in comparison.runs:
        if not bundle.is_listed(run.name):
            continue
        p = ""
        if comparison.pairs and run is not first:
            p = f"{max(comparison.pair(first.name, run.name).p, 0.0001):.4f}"
        interval = "-".join(measure.show(end) for end in run.interval or ())
        print(f"{run.rank:>4}  {measure.show(run.score)}  {interval}  {p:6}  {bundle.name(run.name)}")


def main(argv: Sequence[str]) -> int:
    """Run the command, whose name `argv` starts with. Return 0 if every figure agrees, and otherwise 1."""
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
        _print_report(bundle, figures)
    return 0 if agrees else 1
