"""`sharedtask new` writes a template's definition file and sample data. It needs no site."""

import argparse
import sys
from datetime import UTC, date, datetime
from pathlib import Path

from challenge.starters import STARTERS, write_starter


def main(argv: list[str]) -> int:
    """Run the command and return its exit status. `argv` starts with the command's name."""
    parser = argparse.ArgumentParser(
        "sharedtask new", description="Write DIR/challenge.toml with a challenge's timeline and invented data."
    )
    parser.add_argument("template", choices=list(STARTERS))
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument(
        "--start", metavar="DATE", type=_parse_date, help="the day of the first training release (default: today)"
    )
    options = parser.parse_args(argv[1:])
    today = datetime.now(UTC).astimezone().date()
    try:
        path = write_starter(options.template, options.folder, options.start or today)
    except FileExistsError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"Cannot write to {options.folder}: {error.strerror}. Choose another folder.", file=sys.stderr)
        return 1
    print(f"Wrote {path}. Edit it, then run: sharedtask load {path}")
    return 0


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not a date; write one like 2027-04-22") from None
