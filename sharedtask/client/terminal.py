"""What the commands print. Text comes from the site and from file names, so none of it may steer the terminal."""

import sys

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn, TransferSpeedColumn

from scoring.problems import clip


def _printable(text: str) -> str:
    return "\n".join(clip(line, 5000) for line in text.split("\n"))


def say(text: str) -> None:
    print(_printable(text), flush=True)


def warn(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


def transfer_bar() -> Progress:
    """Drawn only in a terminal, and gone once the transfer ends."""
    console = Console(stderr=True)
    title = TextColumn("{task.description}", markup=False)
    columns = [title, BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()]
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
