"""The commands that need no site: score, validate and compare, and in its own module recompute."""

from scoring.cli.commands import main

__all__ = ["main"]
