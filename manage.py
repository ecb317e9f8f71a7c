#!/usr/bin/env python3
"""The `sharedtask` command, from a checkout."""

from sharedtask.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
