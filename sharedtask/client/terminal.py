"""What the commands print. Text comes from the site and from file names, so none of it may steer the terminal."""

import sys

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn, TransferSpeedColumn

from scoring.wording import clip


def _printable(text: str) -> str:
    """The text with each line cut to a sane length, and its control characters made harmless."""
    return "\n".join(clip(line, 5000) for line in text.split("\n"))


def say(text: str) -> None:
    """Print to standard output. A character that its encoding lacks is escaped, as Python does on standard error."""
    encoding = sys.stdout.encoding or "utf-8"
    encodable = _printable(text).encode(encoding, errors="backslashreplace").decode(encoding)
    print(encodable, flush=True)


def warn(text: str) -> None:
    """Print to standard error."""
    print(_printable(text), file=sys.stderr, flush=True)


def transfer_bar() -> Progress:
    """A progress bar for bytes. It is drawn only in a terminal, and is gone once the transfer ends."""
    console = Console(stderr=True)
    title = TextColumn("{task.description}", markup=False)
    columns = [title, BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()]
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
