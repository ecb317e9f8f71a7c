"""Simulated summarizers for the demo: a starter's references, with words dropped and others' mixed in."""

import csv
import io
from pathlib import Path
from random import Random


def simulate_summaries(table: Path, skill: float, seed: int) -> bytes:
    """Return a run as CSV for a table of the generation starter. `skill` is from 0 to 1."""
    rng = Random(seed)
    with table.open(encoding="utf-8", newline="") as file:
        references = {row["id"]: row["summary"].split() for row in csv.DictReader(file)}
    vocabulary = [word for words in references.values() for word in words]
    run = io.StringIO()
    writer = csv.writer(run)
    writer.writerow(["id", "summary"])
    for name, reference in references.items():
        # Every system finds the same conversations hard.
        error_rate = (1 - 0.75 * skill) * Random(name).uniform(0.5, 1.3)
        words = []
        for word in reference:
            if rng.random() >= error_rate:
                words.append(word)
            elif rng.random() < 0.6:
                words.append(rng.choice(vocabulary))
        writer.writerow([name, " ".join(words)])
    return run.getvalue().encode()
