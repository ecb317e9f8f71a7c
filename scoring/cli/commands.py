"""The commands score, validate and compare. They exit with 0, or 1 for input with errors, or 2 for wrong usage.

`terminal` is imported only where it is used, since it loads rich, which `--json` does not need.
"""

import argparse
import gc
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from scoring import api
from scoring.analysis.significance import Comparison
from scoring.cli.arguments import parse_arguments, read_limits
from scoring.cli.csv_files import write_csv
from scoring.cli.declaration_flags import declared_data
from scoring.evaluation.results import Check, Score
from scoring.problems import InputError, UsageError
from scoring.progress import Progress


def main(argv: Sequence[str]) -> int:
    """Run the command that `argv` starts with, and return the exit status."""
    # The products are small, and further threads mostly wait for them at full load. numpy is not loaded yet.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot encode every name.
        sys.stdout.reconfigure(errors="replace")
    try:
        arguments, options = parse_arguments(list(argv))
        return _run(arguments, options)
    except SystemExit as stop:
        # argparse has printed the help or a fault in the usage.
        return int(stop.code or 0)
    except UsageError as error:
        print(f"sharedtask: error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    """Compute the command's result, write and print it, and return the exit status."""
    try:
        with _progress() as progress, _without_cycle_collection():
            result = _compute(arguments, options, progress)
    except InputError as error:
        if arguments.json:
            _print_json({"problems": [problem.as_dict() for problem in error.problems]})
        else:
            from scoring.cli import terminal

            terminal.show_problems(error.problems)
        return 1
    if isinstance(result, Score):
        if arguments.csv:
            write_csv(arguments.csv, result.label_rows())
        if arguments.per_document:
            write_csv(arguments.per_document, result.document_rows())
    if arguments.json:
        _print_json(result.as_dict())
    else:
        _show(result)
    if isinstance(result, Check) and not result.ok:
        return 1
    return 0


def _compute(
    arguments: argparse.Namespace, options: dict[str, Any], progress: Progress | None
) -> Score | Check | Comparison:
    data = declared_data(arguments)
    settings = {**options, "limits": read_limits(arguments), "progress": progress}
    if arguments.command == "compare":
        settings |= {"test": arguments.test, "repetitions": arguments.repetitions, "seed": arguments.seed}
        return api.compare(arguments.format, data, arguments.runs, **settings)
    if arguments.command == "score":
        return api.score(arguments.format, data, arguments.runs[0], **settings)
    return api.validate(arguments.format, data, arguments.runs[0], **settings)


def _show(result: Score | Check | Comparison) -> None:
    from scoring.cli import terminal

    if isinstance(result, Score):
        terminal.show_score(result)
    elif isinstance(result, Check):
        terminal.show_check(result)
    else:
        terminal.show_comparison(result)


@contextmanager
def _progress() -> Iterator[Progress | None]:
    """Give a function that draws a progress bar, or None if there is no terminal to draw it on."""
    if not sys.stderr.isatty():
        yield None
        return
    from scoring.cli import terminal

    with terminal.progress_bar() as progress:
        yield progress


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Turn the garbage collector off for a block. Annotations form no cycles, so searching them only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=2), flush=True)
