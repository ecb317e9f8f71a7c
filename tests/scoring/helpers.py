from pathlib import Path

import pytest

import scoring
from scoring.contract import zipped

ROOT = Path(__file__).parents[2]
BRAT = ROOT / "tests/data/brat-invented"
I2B2 = ROOT / "tests/data/i2b2-invented"


def files_of(folder, pattern="*"):
    return {path.name: path.read_bytes().decode() for path in sorted(folder.glob(pattern))}


def totals(metrics):
    return metrics.gold, metrics.predicted, metrics.correct


def score(format, gold, run, **options):
    return scoring.score(format, zipped(gold), zipped(run), **options)


def errors(format, gold, run, **options):
    with pytest.raises(scoring.InputError) as raised:
        score(format, gold, run, **options)
    return [problem for problem in raised.value.problems if problem.severity == "error"]


def kinds(problems):
    return [problem.kind for problem in problems]
