"""Runs that pass each default limit, under a memory cap. Exits 1 unless each is refused within 2 s and 300 MB."""

import gzip
import io
import json
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from scoring_support import COMMAND, SAMPLES, measure, verdict

MB = 1024 * 1024
LINE = b"T1\tDrug 0 6\tSOCIAL\n"

Files = Iterable[tuple[str, bytes]]


def write_zip(path: Path, files: Files) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return path


def write_tar(path: Path, files: Files) -> Path:
    with gzip.open(path, "wb", compresslevel=1) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def hollow_file(path: Path, size: int) -> Path:
    """Write a file of zeros that takes no room on disk."""
    with path.open("wb") as file:
        file.truncate(size)
    return path


def cases(folder: Path) -> Iterator[tuple[str, Path, Path, str]]:
    """Yield each case's description, its gold, its run, and the kind of refusal that is due."""
    gold, run = SAMPLES / "gold", folder / "run"
    yield "an upload of 51 MB", gold, hollow_file(run, 51 * MB), "too-large"
    for kind, write in (("zip", write_zip), ("tar.gz", write_tar)):
        large = ((f"{number:04}.ann", LINE * 250_000) for number in range(60))
        yield f"a {kind} of 270 MB unpacked", gold, write(run, large), "too-large"
        many = ((f"{number}.ann", b"") for number in range(50_001))
        yield f"a {kind} of 50,001 files", gold, write(run, many), "too-many-files"
        yield (
            f"a {kind} with one file of 190 MB",
            gold,
            write(run, [("0000.ann", LINE * 10**7)]),
            "too-many-annotations",
        )
    yield "a zip of 500,000 files", gold, write_zip(run, ((f"{n:x}", b"") for n in range(500_000))), "too-many-files"
    yield "20,001 annotations", gold, write_zip(run, [("0000.ann", LINE * 20_001)]), "too-many-annotations"
    event = LINE + b"E1\tDrug:T1" + b" Type:T1" * 2_000_000
    yield "an event with 2,000,000 arguments", gold, write_zip(run, [("0000.ann", event)]), "too-many-annotations"
    yield "a dataset over 1 GB", hollow_file(folder / "gold.zip", 1025 * MB), SAMPLES / "weak", "too-large"


def main() -> int:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, gold, run, kind in cases(Path(folder)):
            cost = measure([*COMMAND, "score", "brat-events", gold, run, "--json"], cap_megabytes=300)
            refused = cost.status == 1 and cost.output != "" and json.loads(cost.output)["problems"][0]["kind"] == kind
            outcome = "refused" if refused else "NOT refused"
            claim = f"{name}: {outcome} in {cost.cpu_seconds:.2f} s CPU, {cost.megabytes:.0f} MB"
            results.append(verdict(claim, refused and cost.cpu_seconds <= 2))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
