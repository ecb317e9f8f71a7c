"""Ready-made challenges: a real timeline, with invented sample data to try it on."""

from challenge.starters.writer import STARTERS, write_starter

__all__ = ["STARTERS", "write_starter"]
