"""How long work reports its progress."""

from collections.abc import Callable

#: A function that is called with how much of some work is done, and how much there is in all.
Progress = Callable[[int, int], None]
