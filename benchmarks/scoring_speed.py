"""Scoring as a whole process: against a bare loop, and at ten times the size. Exits 1 if a target is missed."""

import json
import sys
import tempfile
from pathlib import Path

from scoring_support import COMMAND, NOTES, Cost, side_by_side, verdict, write_corpus

BARE_LOOP = [sys.executable, str(Path(__file__).with_name("scoring_bare_loop.py"))]
SCORE = [*COMMAND, "score", "brat-events", "--json"]


def show(name: str, cost: Cost) -> None:
    print(f"{name:<44}{cost.cpu_seconds:6.2f} s CPU {cost.megabytes:6.0f} MB")


def against_the_bare_loop(corpus: tuple[Path, Path]) -> bool:
    """Time the command beside a loop that checks nothing, and return whether the targets are met."""
    bare, ours = side_by_side(15, [*BARE_LOOP, *corpus], [*SCORE, *corpus])
    overall = json.loads(ours.output)["overall"]
    totals = [overall[name] for name in ("gold", "predicted", "correct")]
    show("Bare loop", bare)
    show(f"{NOTES:,} notes, {totals[0]:,} gold items", ours)
    ratio = ours.cpu_seconds / bare.cpu_seconds
    return all(
        [
            verdict("the same totals as the bare loop", totals == [int(word) for word in bare.output.split()]),
            verdict(f"{ratio:.2f} times the bare loop, at most 2.5", ratio <= 2.5),
            verdict("under 120 MB", ours.megabytes < 120),
        ]
    )


def growth(name: str, small: tuple[Path, Path], large: tuple[Path, Path]) -> bool:
    """Time a corpus beside one ten times its size, and return whether the cost grows about as much."""
    before, after = side_by_side(3, [*SCORE, *small], [*SCORE, *large])
    show(name, after)
    time, memory = after.cpu_seconds / before.cpu_seconds, after.megabytes / before.megabytes
    claim = f"{time:.1f} times the time and {memory:.1f} times the memory, at most 12"
    return verdict(claim, after.status == 0 and max(time, memory) <= 12)


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual = write_corpus(folder / "usual", NOTES)
        long, longer = write_corpus(folder / "long", 20, 60), write_corpus(folder / "longer", 20, 600)
        results = [
            against_the_bare_loop(usual),
            growth("Ten times the documents", usual, write_corpus(folder / "more", NOTES * 10)),
            growth("Ten times the annotations in each", usual, write_corpus(folder / "denser", NOTES, 10)),
            growth("20 documents, from 694 items to 6,940 each", long, longer),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
