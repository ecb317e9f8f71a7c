"""The commands score, validate and compare. Exit 0, or 1 for input with errors, or 2 for wrong usage."""

import argparse
import csv
import gc
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from scoring import api
from scoring.corpus import Progress
from scoring.format import Format
from scoring.formats import BUILT_IN, format_class
from scoring.limits import MB, Limits
from scoring.options import as_word
from scoring.problems import InputError, UsageError
from scoring.results import Check, Rows, Score
from scoring.significance import REPETITIONS, SEED, TESTS, Comparison
from scoring.spreadsheets import guard_cell

COMMANDS = {
    "score": "Score a run against the gold.",
    "validate": "Check a run against the texts, without any gold.",
    "compare": "Score several runs, and test whether their differences are significant.",
}

# The official n2c2 scorer's names, so that scripts written for its files read ours.
_CSV_HEADINGS = {"gold": "NT", "predicted": "NP", "correct": "TP", "precision": "P", "recall": "R", "f1": "F1"}
_LIMIT_FLAGS = {
    "upload_bytes": ("--max-upload-mb", MB, "a run's archive or single file"),
    "unpacked_bytes": ("--max-unpacked-mb", MB, "a run, unpacked"),
    "files": ("--max-files", 1, "files in a run"),
    "annotations_per_document": ("--max-annotations", 1, "annotations in a document"),
    "dataset_bytes": ("--max-dataset-mb", MB, "the gold or the texts"),
}
_SOURCE = "a folder, a zip or tar.gz archive, or a single file"


def main(argv: Sequence[str]) -> int:
    """Run the command that `argv` starts with, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot encode every name.
        sys.stdout.reconfigure(errors="replace")
    try:
        return _run(*_parse(list(argv)))
    except SystemExit as stop:
        return int(stop.code or 0)
    except UsageError as error:
        print(f"sharedtask: error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _parse(argv: list[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    if not argv or argv[0] not in COMMANDS:
        raise UsageError(f"The command must be one of: {', '.join(COMMANDS)}.")
    format = _find_format(argv[1:])
    arguments = _parser(argv[0], format).parse_intermixed_args(argv[1:])
    accepted = format_class(arguments.format).accepts
    return arguments, {option.name: getattr(arguments, f"option {option.name}", None) for option in accepted}


def _find_format(words: Sequence[str]) -> type[Format] | None:
    """The format decides which flags there are, so it is found before they are parsed."""
    if words and not words[0].startswith("-"):
        return format_class(words[0])
    for word in words:
        try:
            return format_class(word)
        except UsageError:
            continue
    return None


def _parser(command: str, format: type[Format] | None) -> argparse.ArgumentParser:
    epilog = None if format else f"`sharedtask {command} FORMAT --help` also lists that format's options."
    parser = argparse.ArgumentParser(
        f"sharedtask {command}", description=COMMANDS[command], epilog=epilog, allow_abbrev=False
    )
    parser.set_defaults(command=command)
    parser.add_argument("format", metavar="FORMAT", help=f"{', '.join(BUILT_IN)}, or an installed one")
    parser.add_argument("data", metavar="TEXTS" if command == "validate" else "GOLD", help=_SOURCE)
    parser.add_argument("runs", metavar="RUN", nargs="+" if command == "compare" else 1, help=_SOURCE)
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    if command == "score":
        parser.add_argument("--csv", metavar="FILE", help="also write a row for each label")
        parser.add_argument("--per-document", metavar="FILE", help="also write a row for each document and label")
    if command == "compare":
        parser.add_argument("--test", choices=TESTS, default=TESTS[0], help="default: %(default)s")
        parser.add_argument("--repetitions", type=int, default=REPETITIONS, metavar="N", help="default: %(default)s")
        parser.add_argument("--seed", type=int, default=SEED, metavar="N", help="default: %(default)s")
    if format:
        _add_options(parser, format)
    group = parser.add_argument_group("limits")
    for name, (flag, unit, what) in _LIMIT_FLAGS.items():
        default = getattr(Limits(), name) // unit
        group.add_argument(flag, dest=name, type=_positive, default=default, metavar="N", help=f"{what} ({default:,})")
    return parser


def _add_options(parser: argparse.ArgumentParser, format: type[Format]) -> None:
    group = parser.add_argument_group(f"options of {format.name}")
    for option in format.accepts:
        flags = [f"--{name}" for name in (option.name, *option.aliases)]
        settings: dict[str, Any] = {"dest": f"option {option.name}", "help": option.help.replace("%", "%%")}
        if isinstance(option.default, bool):
            settings |= {"action": "store_const", "const": True}
        elif option.choices:
            settings |= {"choices": option.choices, "help": f"{settings['help']} (default: {as_word(option.default)})"}
        else:
            settings["metavar"] = "A,B" if isinstance(option.default, tuple) else option.name.upper()
        group.add_argument(*flags, **settings)


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, 1 or more, not {word!r}")
    return int(word)


def _run(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    try:
        with _progress() as progress, _without_cycle_collection():
            result = _compute(arguments, options, progress)
    except InputError as error:
        if arguments.json:
            _print_json({"problems": [problem.as_dict() for problem in error.problems]})
        else:
            from scoring import terminal

            terminal.show_problems(error.problems)
        return 1
    if isinstance(result, Score):
        if arguments.csv:
            _write_csv(arguments.csv, result.label_rows())
        if arguments.per_document:
            _write_csv(arguments.per_document, result.document_rows())
    if arguments.json:
        _print_json(result.as_dict())
    else:
        _show(result)
    return 1 if isinstance(result, Check) and not result.ok else 0


def _compute(
    arguments: argparse.Namespace, options: dict[str, Any], progress: Progress | None
) -> Score | Check | Comparison:
    limits = Limits(*(getattr(arguments, each.name) * _LIMIT_FLAGS[each.name][1] for each in fields(Limits)))
    settings = {**options, "limits": limits, "progress": progress}
    if arguments.command == "compare":
        settings |= {"test": arguments.test, "repetitions": arguments.repetitions, "seed": arguments.seed}
        return api.compare(arguments.format, arguments.data, arguments.runs, **settings)
    function = api.score if arguments.command == "score" else api.validate
    return function(arguments.format, arguments.data, arguments.runs[0], **settings)


def _show(result: Score | Check | Comparison) -> None:
    from scoring import terminal

    if isinstance(result, Score):
        terminal.show_score(result)
    elif isinstance(result, Check):
        terminal.show_check(result)
    else:
        terminal.show_comparison(result)


@contextmanager
def _progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from scoring import terminal

    with terminal.progress_bar() as progress:
        yield progress


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Annotations form no cycles, so searching them for garbage again and again only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, indent=2), flush=True)


def _write_csv(path: str, table: Rows) -> None:
    try:
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_CSV_HEADINGS.get(column, column) for column in table.columns)
            writer.writerows([guard_cell(cell) for cell in row] for row in table.rows)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
