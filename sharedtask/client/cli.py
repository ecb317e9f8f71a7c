"""The arguments of `sharedtask submit` and `sharedtask download`."""

import argparse
import os
import re
from pathlib import Path

from scoring import UsageError
from sharedtask.client.connection import Connection, Failure
from sharedtask.client.download import NAME, download
from sharedtask.client.submit import submit
from sharedtask.client.terminal import warn

EPILOG = (
    "The token comes from SHAREDTASK_TOKEN; make one on the site's account page. "
    "Exit status: 0 done, 1 refused or not completed, 2 a mistake in the command."
)


def main(argv: list[str]) -> int:
    """`argv` starts with the command's name."""
    parser, run = (_submit_parser(), submit) if argv[0] == "submit" else (_download_parser(), download)
    options = parser.parse_intermixed_args(argv[1:])
    try:
        connection = Connection(options.server, options.challenge, _token(), options.retries)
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


def _token() -> str:
    token = os.environ.get("SHAREDTASK_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        trouble = "holds more than a token" if token else "is not set"
        raise UsageError(f"SHAREDTASK_TOKEN {trouble}. Make a token on the site's account page, and put it there.")
    return token


def _parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"sharedtask {command}", description=description, epilog=EPILOG)
    server = os.environ.get("SHAREDTASK_SERVER")
    parser.add_argument(
        "--server", metavar="URL", default=server, required=not server, help="the site (default: SHAREDTASK_SERVER)"
    )
    parser.add_argument(
        "--retries", metavar="N", type=int, default=5, help="further tries after a broken connection (default: 5)"
    )
    parser.add_argument("challenge", metavar="CHALLENGE", type=_name, help="its name in addresses, such as i2b2-2010")
    return parser


def _submit_parser() -> argparse.ArgumentParser:
    parser = _parser("submit", "Upload a run and print its receipt. Sending the same files again uses no second slot.")
    add = parser.add_argument
    add("task", metavar="TASK", type=_name, help="its name in addresses, such as concepts")
    add("path", metavar="PATH", type=Path, help="a folder, which is zipped; or a zip or single file, sent as it is")
    add("--check", "--check-only", action="store_true", help="check the run without submitting it")
    add("--name", type=_text, default="", help="a name for this run")
    add("--description", metavar="TEXT", type=_text, default="", help="of the system; it may be published")
    add(
        "--resource",
        "--resources",
        dest="resources",
        metavar="ID|NAME",
        action="append",
        default=[],
        help="a listed resource that the system uses; repeat for each",
    )
    add("--private-resources", metavar="TEXT", type=_text, default="", help="what it uses that is not on the list")
    add(
        "--answer",
        dest="answers",
        metavar="QUESTION=ANSWER",
        type=_answer,
        action="append",
        default=[],
        help="to one of the organizers' questions about the system; repeat for each",
    )
    add("--json", action="store_true", help="print the site's answer as JSON")
    return parser


def _download_parser() -> argparse.ArgumentParser:
    parser = _parser("download", "Fetch releases and verify their checksums. A broken download resumes.")
    add = parser.add_argument
    add("releases", metavar="RELEASE", type=_name, nargs="*", default=[], help="default: all that are open to you")
    add("-o", "--output", metavar="FOLDER", type=Path, default=Path(), help="where the zips go (default: here)")
    return parser


def _name(word: str) -> str:
    if not NAME.fullmatch(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a name as it stands in the site's addresses")
    return word


def _text(words: str) -> str:
    """Bytes that the shell passed in another encoding cannot be sent as they are."""
    return words.encode(errors="replace").decode()


def _answer(pair: str) -> tuple[str, str]:
    question, equals, answer = _text(pair).partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as QUESTION=ANSWER")
    return question, answer
