"""The baseline for scoring: parses and matches BRAT events under the default criteria, and checks nothing.

Usage: python benchmarks/scoring_bare_loop.py GOLD RUN. Prints the gold, predicted and correct totals.
"""

import os
import sys
from collections import Counter

Span = tuple[str, int, int, str | None]


def read(path: str) -> list[list[Span]]:
    spans, values, events = {}, {}, []
    with open(path, encoding="utf-8") as file:
        for line in file:
            name, body = line.rstrip("\n").split("\t")[:2]
            words = body.split()
            if name[0] == "T":
                spans[name] = (words[0], int(words[1]), int(words[-1]))
            elif name[0] == "A":
                values[words[1]] = words[2]
            elif name[0] == "E":
                events.append([word.split(":")[1] for word in words])
    return [[(*spans[name], values.get(name)) for name in event] for event in events]


def main(gold_folder: str, run_folder: str) -> None:
    wanted: Counter[tuple[str, str, str | None]] = Counter()
    offered, correct = wanted.copy(), wanted.copy()
    for name in os.listdir(gold_folder):
        if not name.endswith(".ann"):
            continue
        gold, run = read(f"{gold_folder}/{name}"), read(f"{run_folder}/{name}")
        for events, counter in ((gold, wanted), (run, offered)):
            for event in events:
                for kind, _, _, value in event:
                    counter[event[0][0], kind, value] += 1
        for (kind, start, end, _), *arguments in gold:
            rival = next((each for each in run if each[0][0] == kind and each[0][1] < end and start < each[0][2]), None)
            if rival is None:
                continue
            run.remove(rival)
            correct[kind, kind, None] += 1
            free = [(span[0], span[3]) if span[3] else span for span in rival[1:]]
            for span in arguments:
                key = (span[0], span[3]) if span[3] else span
                if key in free:
                    free.remove(key)
                    correct[kind, span[0], span[3]] += 1
    print(wanted.total(), offered.total(), correct.total())


if __name__ == "__main__":
    main(*sys.argv[1:])
