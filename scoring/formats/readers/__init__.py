"""File syntaxes that several formats share."""

from functools import partial

from scoring.aliases import moved_submodule

__getattr__ = partial(moved_submodule, "scoring.readers")
