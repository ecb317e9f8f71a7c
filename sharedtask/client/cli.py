"""The arguments of `sharedtask submit`, `download` and `scores`."""

import argparse
import os
import re
from collections.abc import Callable
from pathlib import Path

from scoring import UsageError
from sharedtask.client.connection import Connection, Failure
from sharedtask.client.download import SLUG, download
from sharedtask.client.scores import import_scores
from sharedtask.client.submit import submit
from sharedtask.client.terminal import warn

EPILOG = (
    "The token comes from SHAREDTASK_TOKEN; make one on the site's account page. "
    "Exit status: 0 done, 1 refused or not completed, 2 a mistake in the command."
)


def main(argv: list[str]) -> int:
    """Run the command and return its exit status. `argv` starts with the command's name."""
    if argv[0] == "submit":
        parser = _submit_parser()
        run = submit
    elif argv[0] == "scores":
        parser = _scores_parser()
        run = import_scores
    else:
        parser = _download_parser()
        run = download
    return run_connected(run, parser.parse_intermixed_args(argv[1:]))


def run_connected(run: Callable[[Connection, argparse.Namespace], int], options: argparse.Namespace) -> int:
    """Run a command with its connection to the site, report any failure, and return the exit status."""
    try:
        connection = Connection(options.server, options.challenge, _read_token(), options.retries)
        with connection.http:
            return run(connection, options)
    except UsageError as error:
        warn(f"error: {error}")
        return 2
    except Failure as error:
        warn(f"error: {error}")
    except OSError as error:
        warn(f"error: {error.filename or 'A file'} cannot be used: {error.strerror or error}.")
    except KeyboardInterrupt:
        warn("Stopped. It is safe to run the same command again.")
    return 1


def _read_token() -> str:
    token = os.environ.get("SHAREDTASK_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):  # Printable ASCII, with no spaces.
        trouble = "holds more than a token" if token else "is not set"
        raise UsageError(f"SHAREDTASK_TOKEN {trouble}. Make a token on the site's account page, and put it there.")
    return token


def common_parser(command: str, description: str) -> argparse.ArgumentParser:
    """A parser with the arguments that all these commands take."""
    parser = argparse.ArgumentParser(f"sharedtask {command}", description=description, epilog=EPILOG)
    server = os.environ.get("SHAREDTASK_SERVER")
    parser.add_argument(
        "--server", metavar="URL", default=server, required=not server, help="the site (default: SHAREDTASK_SERVER)"
    )
    parser.add_argument(
        "--retries", metavar="N", type=int, default=5, help="further tries after a broken connection (default: 5)"
    )
    parser.add_argument("challenge", metavar="CHALLENGE", type=slug, help="its name in addresses, such as i2b2-2010")
    return parser


def _submit_parser() -> argparse.ArgumentParser:
    parser = common_parser(
        "submit", "Upload a run and print its receipt. Sending the same files again uses no second slot."
    )
    parser.add_argument("task", metavar="TASK", type=slug, help="its name in addresses, such as concepts")
    parser.add_argument(
        "path", metavar="PATH", type=Path, help="a folder, which is zipped; or a zip or single file, sent as it is"
    )
    parser.add_argument("--check", "--check-only", action="store_true", help="check the run without submitting it")
    parser.add_argument("--name", type=_sendable_text, default="", help="a name for this run")
    parser.add_argument(
        "--description", metavar="TEXT", type=_sendable_text, default="", help="of the system; it may be published"
    )
    parser.add_argument(
        "--resource",
        "--resources",
        dest="resources",
        metavar="ID|NAME",
        action="append",
        default=[],
        help="a listed resource that the system uses; repeat for each",
    )
    parser.add_argument(
        "--private-resources",
        metavar="TEXT",
        type=_sendable_text,
        default="",
        help="what it uses that is not on the list",
    )
    parser.add_argument(
        "--answer",
        dest="answers",
        metavar="QUESTION=ANSWER",
        type=_question_and_answer,
        action="append",
        default=[],
        help="to one of the organizers' questions about the system; repeat for each",
    )
    parser.add_argument("--json", action="store_true", help="print the site's answer as JSON")
    return parser


def _download_parser() -> argparse.ArgumentParser:
    parser = common_parser("download", "Fetch releases and verify their checksums. A broken download resumes.")
    parser.add_argument(
        "releases", metavar="RELEASE", type=slug, nargs="*", default=[], help="default: all that are open to you"
    )
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", type=Path, default=Path(), help="where the zips go (default: here)"
    )
    return parser


def _scores_parser() -> argparse.ArgumentParser:
    parser = common_parser("scores", "Preview a table of scores for a task's outside measures. For organizers.")
    parser.add_argument("task", metavar="TASK", type=slug, help="its name in addresses")
    parser.add_argument(
        "path", metavar="TABLE", type=Path, help="with run, optionally id, and a column for each measure"
    )
    decision = parser.add_mutually_exclusive_group()
    decision.add_argument("--apply", dest="decision", action="store_const", const="apply", help="then apply it")
    decision.add_argument("--drop", dest="decision", action="store_const", const="drop", help="then drop it")
    parser.add_argument("--json", action="store_true", help="print the preview as JSON")
    return parser


def slug(word: str) -> str:
    if not SLUG.fullmatch(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a name as it stands in the site's addresses")
    return word


def _sendable_text(words: str) -> str:
    """The argument with “?” for bytes that the shell passed in another encoding, which could not be sent."""
    return words.encode(errors="replace").decode()


def _question_and_answer(pair: str) -> tuple[str, str]:
    question, equals, answer = _sendable_text(pair).partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as QUESTION=ANSWER")
    return question, answer
