"""Invented corpora of any size, and the cost of a whole process, for the scoring benchmarks."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

SAMPLES = Path(__file__).parent.parent / "tests" / "data" / "brat-invented"
NOTES = 2010
COMMAND = [str(Path(sys.executable).with_name("sharedtask"))]

# A child's peak memory starts at its parent's, so a small launcher stands between the two.
_LAUNCHER = """
import os, resource, sys
cap, *command = sys.argv[1:]
child = os.fork()
if not child:
    if int(cap):
        resource.setrlimit(resource.RLIMIT_AS, (int(cap) << 20,) * 2)
    os.execv(command[0], command)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    status: int
    output: str


def measure(command: Sequence[str | Path], cap_megabytes: int = 0) -> Cost:
    """Run a command once, on Linux, with a cap on its address space if one is given."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, str(cap_megabytes)]
    done = subprocess.run([*launcher, *command], capture_output=True, text=True, check=True, env=environment)
    status, seconds, kilobytes = done.stderr.splitlines()[-1].split()
    return Cost(float(seconds), time.perf_counter() - started, int(kilobytes) / 1024, int(status), done.stdout)


def side_by_side(times: int, one: Sequence[str | Path], other: Sequence[str | Path]) -> tuple[Cost, Cost]:
    """Run two commands in turns, and return their costs in the round with the median ratio of CPU times.

    Taking turns lets a busy machine slow them alike.
    """
    rounds = [(measure(one), measure(other)) for _ in range(times)]
    return sorted(rounds, key=lambda costs: costs[1].cpu_seconds / costs[0].cpu_seconds)[times // 2]


def verdict(claim: str, met: bool) -> bool:
    """Print whether a target was met, and return that."""
    print(f"  {'met' if met else 'MISSED'}: {claim}")
    return met


def write_corpus(folder: Path, documents: int, notes_per_document: int = 1, run: str = "strong") -> tuple[Path, Path]:
    """Write and return a gold and a run folder, by repeating the 60 invented notes and joining some per document."""
    names = sorted(path.stem for path in (SAMPLES / "gold").glob("*.txt"))
    texts = [(SAMPLES / "gold" / f"{name}.txt").read_text("utf-8") for name in names]
    for side, source in (("gold", "gold"), ("run", run)):
        (folder / side).mkdir(parents=True)
        files = [(SAMPLES / source / f"{name}.ann").read_text("utf-8") for name in names]
        for document in range(documents):
            text = annotations = ""
            for place in range(notes_per_document):
                note = (document * notes_per_document + place) % len(names)
                annotations += _moved(files[note], len(text), place * 1000) if place else files[note]
                text += texts[note]
            (folder / side / f"{document:05}.ann").write_text(annotations, "utf-8")
            if side == "gold":
                (folder / side / f"{document:05}.txt").write_text(text, "utf-8")
    return folder / "gold", folder / "run"


def write_tables(folder: Path, rows: int, seed: int = 0) -> tuple[Path, Path]:
    """Write and return a gold table with ten classes, and a run in another order that is right about half the time."""
    gold_random = Random(0)
    classes = [gold_random.randrange(10) for _ in range(rows)]
    with (folder / "gold.csv").open("w") as gold:
        gold.write("id,text,label\n")
        for row in range(rows):
            gold.write(f'd{row},"Some invented note, number {row}",c{classes[row]}\n')
    random = Random(seed + 1)
    with (folder / "run.csv").open("w") as run:
        run.write("id,label\n")
        for row in random.sample(range(rows), rows):
            guess = classes[row] if random.random() < 0.5 else random.randrange(10)
            run.write(f"d{row},c{guess}\n")
    return folder / "gold.csv", folder / "run.csv"


def _moved(annotations: str, characters: int, ids: int) -> str:
    """Return an .ann file with `characters` added to each offset and `ids` to each id, to follow another note's."""
    lines = []
    for line in annotations.splitlines():
        name, body, *quote = line.split("\t")
        if name.startswith("T"):
            body = re.sub(r"\d+", lambda number: str(int(number[0]) + characters), body)
        head = re.sub(r"\b([TEA])(\d+)", lambda found: f"{found[1]}{int(found[2]) + ids}", f"{name}\t{body}")
        lines.append("\t".join([head, *quote]) + "\n")
    return "".join(lines)
