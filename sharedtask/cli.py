"""The `sharedtask` command. Each group imports only what it needs, so scoring and submitting never load Django."""

import atexit
import gc
import os
import sys
from importlib import import_module

# The module whose `main(argv)` runs a command that needs no site.
STANDALONE_COMMANDS = {
    "score": "scoring.cli",
    "validate": "scoring.cli",
    "compare": "scoring.cli",
    "recompute": "scoring.cli.recompute",
    "submit": "sharedtask.client.cli",
    "download": "sharedtask.client.cli",
    "scores": "sharedtask.client.cli",
    "judge": "sharedtask.client.judge.cli",
    "new": "sharedtask.new",
}
ON_WINDOWS = (
    "A site does not run on Windows itself. Use WSL: run `wsl --install`, and install sharedtask inside it.\n"
    f"These commands need no site, and work here: {', '.join(STANDALONE_COMMANDS)}."
)
USAGE = """\
Usage: sharedtask COMMAND [options]     (COMMAND --help says more)

Run a site
  demo        Fill an empty home with three invented challenges, and serve them
  serve       The web server and the workers together
  web         The web server alone
  worker      The workers alone
  adduser     Make a verified account, and print its password and API token
  backup      Write the whole site to one file
  restore     Fill an empty home from a backup
  cleanfiles  List or delete stored files that nothing names
  inboxes     List the machines on which uploads may wait

Set up a challenge
  new         Write a definition file with sample data, from a template
  load        Create or update a challenge from its definition file
  dump        Write a challenge's definition file and data
  export      Write a challenge's public pages and results as files that need no server
  judge       Score a task's runs with your own script, on your own machine
  scores      Import a table of scores, such as people's judgments of the runs

Take part
  download    Fetch releases and verify their checksums
  submit      Upload a run and print its receipt

Score, with no site
  score       Score a run against the gold
  validate    Check a run against the texts
  compare     Rank runs and test their differences
  recompute   Recompute published results from their bundle

A site's state lives in SHAREDTASK_HOME (default ./sharedtask-data). Django's commands, such as check, work too.
"""


def main() -> int:
    """Run the command that `sys.argv` names, and return its exit status."""
    arguments = sys.argv[1:]
    command = arguments[0] if arguments else ""
    if command in STANDALONE_COMMANDS:
        if STANDALONE_COMMANDS[command] == "scoring.cli":
            _collect_garbage_seldom()
        module = import_module(STANDALONE_COMMANDS[command])
        return int(module.main(arguments))
    if not arguments:
        print(USAGE, end="")
        return 2
    if arguments in (["help"], ["--help"], ["-h"]):
        print(USAGE, end="")
        return 0
    if command == "--version":
        from importlib.metadata import version

        print("sharedtask", version("sharedtask"))
        return 0
    if sys.platform == "win32":
        print(ON_WINDOWS, file=sys.stderr)
        return 1
    gc.set_threshold(50_000)  # At its default, the collector takes a third of the time that Django needs to load.
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sharedtask.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line(["sharedtask", *arguments])
    return 0


def _collect_garbage_seldom() -> None:
    """Spare a short process the searches for garbage during its imports and at its exit, which free next to nothing."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
