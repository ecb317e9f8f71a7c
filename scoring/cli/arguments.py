"""The arguments and flags of the commands score, validate and compare."""

import argparse
from collections.abc import Sequence
from typing import Any

from scoring.analysis.choice_of_test import AUTO
from scoring.analysis.significance import REPETITIONS, SEED, TESTS
from scoring.cli.declaration_flags import add_declaration_flags
from scoring.format import Format
from scoring.formats import BUILT_IN, format_class
from scoring.limits import MB, Limits
from scoring.options import RANK_BY, Option, as_word
from scoring.problems import UsageError

COMMANDS = {
    "score": "Score a run against the gold.",
    "validate": "Check a run against the texts, without any gold.",
    "compare": "Score several runs, and test whether their differences are significant.",
}
# For each field of Limits: its flag, the unit that the flag counts in, and what it bounds.
_LIMIT_FLAGS = {
    "upload_bytes": ("--max-upload-mb", MB, "a run's archive or single file"),
    "unpacked_bytes": ("--max-unpacked-mb", MB, "a run, unpacked"),
    "files": ("--max-files", 1, "files in a run"),
    "annotations_per_document": ("--max-annotations", 1, "annotations in a document"),
    "dataset_bytes": ("--max-dataset-mb", MB, "the gold or the texts"),
}
_SOURCE_HELP = "a folder, a zip or tar.gz archive, or a single file"


def parse_arguments(argv: list[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Return the command's arguments, and the format's options by name. An option that was not given is None."""
    if not argv or argv[0] not in COMMANDS:
        raise UsageError(f"The command must be one of: {', '.join(COMMANDS)}.")
    command, *words = argv
    parser = _build_parser(command, _find_format(words))
    arguments = parser.parse_intermixed_args(words)
    options = {}
    for option in _options_of(format_class(arguments.format)):
        options[option.name] = getattr(arguments, _destination(option), None)
    return arguments, options


def _options_of(format: type[Format]) -> list[Option]:
    return [*format.accepts, *format.common_options()]


def _destination(option: Option) -> str:
    """Return where argparse stores a format's option. The space keeps it apart from the command's own arguments."""
    return f"option {option.name}"


def read_limits(arguments: argparse.Namespace) -> Limits:
    """Return the limits that the `--max-…` flags set."""
    values = {}
    for name, (_flag, unit, _help) in _LIMIT_FLAGS.items():
        values[name] = getattr(arguments, name) * unit
    return Limits(**values)


def _find_format(words: Sequence[str]) -> type[Format] | None:
    """Return the format that these words name, if any. It decides which flags there are, so it is found first."""
    if words and not words[0].startswith("-"):
        return format_class(words[0])
    for word in words:
        try:
            return format_class(word)
        except UsageError:
            continue
    return None


def _build_parser(command: str, format: type[Format] | None) -> argparse.ArgumentParser:
    epilog = None
    if format is None:
        epilog = f"`sharedtask {command} FORMAT --help` also lists that format's options."
    parser = argparse.ArgumentParser(
        f"sharedtask {command}", description=COMMANDS[command], epilog=epilog, allow_abbrev=False
    )
    parser.set_defaults(command=command)
    parser.add_argument("format", metavar="FORMAT", help=f"{', '.join(BUILT_IN)}, or an installed one")
    parser.add_argument("data", metavar="TEXTS" if command == "validate" else "GOLD", help=_SOURCE_HELP)
    parser.add_argument("runs", metavar="RUN", nargs="+" if command == "compare" else 1, help=_SOURCE_HELP)
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    if command == "score":
        parser.add_argument("--csv", metavar="FILE", help="also write a row for each label, or else each measure")
        parser.add_argument("--per-document", metavar="FILE", help="also write a row for each document and label")
    if command == "compare":
        test_help = "default: %(default)s; auto takes randomization for few documents, as a site's results do"
        parser.add_argument("--test", choices=(*TESTS, AUTO), default=TESTS[0], help=test_help)
        parser.add_argument("--repetitions", type=int, default=REPETITIONS, metavar="N", help="default: %(default)s")
        parser.add_argument("--seed", type=int, default=SEED, metavar="N", help="default: %(default)s")
    option_names = set()
    if format:
        _add_format_options(parser, format)
        option_names = {name for option in format.accepts for name in (option.name, *option.aliases)}
    add_declaration_flags(parser, option_names)
    _add_limit_flags(parser)
    return parser


def _add_limit_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("limits")
    for name, (flag, unit, what) in _LIMIT_FLAGS.items():
        default = getattr(Limits(), name) // unit
        help = f"{what} ({default:,})"
        group.add_argument(flag, dest=name, type=_positive_number, default=default, metavar="N", help=help)


def _add_format_options(parser: argparse.ArgumentParser, format: type[Format]) -> None:
    group = parser.add_argument_group(f"options of {format.name}")
    for option in _options_of(format):
        flags = [f"--{name}" for name in (option.name, *option.aliases)]
        destination = _destination(option)
        # argparse reads a percent sign in help as a placeholder.
        help = option.help.replace("%", "%%")
        if option is RANK_BY:
            help += ": " + ", ".join(measure.name for measure in format().measures)
        if isinstance(option.default, bool):
            group.add_argument(*flags, dest=destination, help=help, action="store_const", const=True)
        elif option.choices:
            help += f" (default: {as_word(option.default) or 'none'})"
            group.add_argument(*flags, dest=destination, help=help, choices=option.choices)
        elif isinstance(option.default, tuple):
            group.add_argument(*flags, dest=destination, help=help, metavar="A,B")
        else:
            group.add_argument(*flags, dest=destination, help=help, metavar=option.name.upper())


def _positive_number(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, 1 or more, not {word!r}")
    return int(word)
