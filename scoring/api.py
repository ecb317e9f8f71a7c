"""The three commands as plain functions. A format's options are keyword arguments, named like its flags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from scoring.analysis.significance import REPETITIONS, SEED, Comparison, check_settings, compare_evidence
from scoring.evaluation.results import Check, Score
from scoring.evaluation.tasks import Gold, load_gold, load_texts
from scoring.inputs.corpus import Datasets
from scoring.inputs.sources import NamedFile, Source, source_name
from scoring.limits import Limits
from scoring.problems import InputError, Problem, UsageError
from scoring.progress import Progress

_ARCHIVE_ENDING = re.compile(r"(?<=.)(\.tar\.gz|\.tgz|\.tar|\.zip|\.gz)$", re.IGNORECASE)


def validate(
    format: str,
    texts: Datasets,
    run: Source,
    *,
    limits: Limits | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Check:
    """Check a run without any gold. Raises InputError only if the texts cannot be read."""
    try:
        loaded = load_texts(format, texts, options, limits)
    except InputError as error:
        raise InputError(_prefix_files("texts", error.problems)) from None
    return loaded.check(run, limits, progress=progress)


def score(
    format: str,
    gold: Datasets,
    run: Source,
    *,
    limits: Limits | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Score:
    """Score a run. Raises InputError if it or the gold has errors; the gold's problems have `gold/` before the file."""
    loaded = _load_gold(format, gold, options, limits)
    result = loaded.score(run, limits, progress=progress)
    return replace(result, problems=_prefix_files("gold", loaded.problems) + result.problems)


def compare(
    format: str,
    gold: Datasets,
    runs: Sequence[Source] | Mapping[str, Source],
    *,
    test: str = "bootstrap",
    repetitions: int = REPETITIONS,
    seed: int = SEED,
    limits: Limits | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Score two or more runs and test each pair. A problem has its run's name before the file."""
    check_settings(test, repetitions, seed)
    if isinstance(runs, str | PathLike | NamedFile) or len(runs) < 2:
        raise UsageError("Give at least two runs to compare.")
    named_runs = _name_runs(runs)
    loaded = _load_gold(format, gold, options, limits)
    problems = _prefix_files("gold", loaded.problems)
    evidence = {}
    for done, (name, run) in enumerate(named_runs.items(), 1):
        try:
            result = loaded.score(run, limits)
            evidence[name] = result.evidence
            problems += _prefix_files(name, result.problems)
        except InputError as error:
            problems += _prefix_files(name, error.problems)
        if progress:
            progress(done, len(named_runs))
    if len(evidence) < len(named_runs):
        raise InputError(problems)
    comparison = compare_evidence(evidence, test, repetitions, seed, progress=progress)
    return replace(comparison, problems=problems + comparison.problems)


def _load_gold(format: str, gold: Datasets, options: Mapping[str, Any], limits: Limits | None) -> Gold:
    try:
        return load_gold(format, gold, options, limits)
    except InputError as error:
        raise InputError(_prefix_files("gold", error.problems)) from None


def _name_runs(runs: Sequence[Source] | Mapping[str, Source]) -> Mapping[str, Source]:
    """Return the runs by name. Without given names, each is called after its file or folder."""
    if isinstance(runs, Mapping):
        return runs
    named: dict[str, Source] = {}
    for run in runs:
        base_name = _ARCHIVE_ENDING.sub("", source_name(run))
        # The same run twice is a fair question, and so are runs with one name in different folders.
        name = base_name
        copy = 1
        while name in named:
            copy += 1
            name = f"{base_name} ({copy})"
        named[name] = run
    return named


def _prefix_files(owner: str, problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems with `owner/` before each file, since the gold and the runs have files of the same names."""
    prefixed = []
    for problem in problems:
        if problem.file in (None, owner):
            prefixed.append(replace(problem, file=owner))
        else:
            prefixed.append(replace(problem, file=f"{owner}/{problem.file}"))
    return prefixed
