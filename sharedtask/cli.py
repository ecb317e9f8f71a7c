"""The `sharedtask` command. Each group imports only what it needs, so scoring never loads Django."""

import sys


def main() -> int:
    from scoring.cli import main as scoring_main

    return scoring_main(sys.argv[1:])
