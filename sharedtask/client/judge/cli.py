"""The arguments of `sharedtask judge`."""

import argparse
import math
import shutil
import signal
from pathlib import Path

from sharedtask.client.cli import common_parser, run_connected, slug
from sharedtask.client.connection import Connection
from sharedtask.client.judge.judge import Judge
from sharedtask.client.judge.workspace import private_folder

DESCRIPTION = (
    "Score a task's runs with your own script, with an organizer's token. COMMAND gets two more arguments, INPUT and "
    "OUTPUT. INPUT/ref has the gold and INPUT/res the run. It writes OUTPUT/scores.json or scores.txt, and "
    "optionally documents.csv."
)


def main(argv: list[str]) -> int:
    """Run the command and return its exit status. `argv` starts with the command's name."""
    parser = _parser()
    split = argv.index("--") if "--" in argv else len(argv)
    options = parser.parse_intermixed_args(argv[1:split])
    options.command = argv[split + 1 :]
    if not options.command:
        parser.error("name your script after “--”, as in: -- python evaluate.py")
    if shutil.which(options.command[0]) is None:
        parser.error(f"{options.command[0]} is not a program that can be run. For a script, write: -- python SCRIPT")
    if len(options.command) > 1:
        # Without its script, an interpreter would fail on every run, and their teams would be told so.
        script = options.command[1]
        if script.endswith((".py", ".sh", ".pl", ".R")) and not Path(script).exists():
            parser.error(f"there is no file {script} here")
    if options.trial and not options.trial.exists():
        parser.error(f"--try: there is no file or folder {options.trial}")
    _treat_stop_signals_as_ctrl_c()
    return run_connected(_judge, options)


def _treat_stop_signals_as_ctrl_c() -> None:
    """Have SIGTERM and SIGHUP raise KeyboardInterrupt, so that the gold is removed and the claim freed."""
    for name in ("SIGTERM", "SIGHUP"):
        stop_signal = getattr(signal, name, None)  # Windows has no SIGHUP.
        if stop_signal is not None and signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, signal.default_int_handler)


def _judge(connection: Connection, options: argparse.Namespace) -> int:
    with private_folder() as folder:
        judge = Judge(connection, options, folder)
        if options.trial:
            return judge.try_file(options.trial)
        return judge.work()


def _parser() -> argparse.ArgumentParser:
    parser = common_parser("judge", DESCRIPTION)
    parser.usage = "sharedtask judge --server URL CHALLENGE TASK [options] -- COMMAND ..."
    parser.add_argument("task", metavar="TASK", type=slug, help="its name in addresses, such as notes")
    parser.add_argument("--once", action="store_true", help="end when no run is left, and do not wait for more")
    parser.add_argument(
        "--scorer-version",
        metavar="TEXT",
        type=str.strip,
        default="",
        help="change it whenever the script would score differently",
    )
    parser.add_argument(
        "--measures",
        metavar="A,B",
        type=lambda names: [name.strip() for name in names.split(",")],
        default=[],
        help="those that this script gives (default: all outside measures that are not imported)",
    )
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=_seconds, default=3600, help="for the script on one run (default: 3600)"
    )
    parser.add_argument(
        "--try", dest="trial", metavar="RUN", type=Path, help="score this local file or folder, and send nothing"
    )
    return parser


def _seconds(word: str) -> float:
    try:
        seconds = float(word)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return seconds
