"""The arguments and flags of the commands score, validate and compare."""

import argparse
from collections.abc import Sequence
from typing import Any

from scoring.analysis.significance import REPETITIONS, SEED, TESTS
from scoring.format import Format
from scoring.formats import BUILT_IN, format_class
from scoring.limits import MB, Limits
from scoring.options import as_word
from scoring.problems import UsageError

COMMANDS = {
    "score": "Score a run against the gold.",
    "validate": "Check a run against the texts, without any gold.",
    "compare": "Score several runs, and test whether their differences are significant.",
}
_LIMIT_FLAGS = {
    "upload_bytes": ("--max-upload-mb", MB, "a run's archive or single file"),
    "unpacked_bytes": ("--max-unpacked-mb", MB, "a run, unpacked"),
    "files": ("--max-files", 1, "files in a run"),
    "annotations_per_document": ("--max-annotations", 1, "annotations in a document"),
    "dataset_bytes": ("--max-dataset-mb", MB, "the gold or the texts"),
}
_SOURCE = "a folder, a zip or tar.gz archive, or a single file"


def parse_arguments(argv: list[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    if not argv or argv[0] not in COMMANDS:
        raise UsageError(f"The command must be one of: {', '.join(COMMANDS)}.")
    format = _find_format(argv[1:])
    arguments = _parser(argv[0], format).parse_intermixed_args(argv[1:])
    accepted = format_class(arguments.format).accepts
    return arguments, {option.name: getattr(arguments, f"option {option.name}", None) for option in accepted}


def read_limits(arguments: argparse.Namespace) -> Limits:
    """Return the limits that the `--max-…` flags set."""
    values = {}
    for name, (_flag, unit, _help) in _LIMIT_FLAGS.items():
        values[name] = getattr(arguments, name) * unit
    return Limits(**values)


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
