"""Shares a few places among teams, so that a team with much work delays only itself."""

import threading
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager


class Turns:
    """Gives out places to this process's threads. A team holds one at most, and then goes to the back of the line."""

    def __init__(self, places: int) -> None:
        self.places = places
        self._holders: set[Hashable] = set()
        self._line: dict[Hashable, deque[threading.Event]] = {}  # The teams in order, each with its waiting threads.
        self._lock = threading.Lock()

    @contextmanager
    def turn_of(self, team: Hashable) -> Iterator[None]:
        """Wait for the team's turn, and hold a place for the length of the block."""
        admitted = threading.Event()
        with self._lock:
            self._line.setdefault(team, deque()).append(admitted)
            self._admit()
        try:
            admitted.wait()
            yield
        finally:
            with self._lock:
                self._leave(team, admitted)
                self._admit()

    def _leave(self, team: Hashable, admitted: threading.Event) -> None:
        """Give up a place, or a wait that was interrupted. The team's other threads go to the back of the line."""
        others = self._line.pop(team, deque())
        if admitted.is_set():
            self._holders.remove(team)
        else:
            others.remove(admitted)
        if others:
            self._line[team] = others

    def _admit(self) -> None:
        """Give the free places to the first teams in line that hold none."""
        for team, threads in list(self._line.items()):
            if len(self._holders) >= self.places:
                return
            if team in self._holders:
                continue
            self._holders.add(team)
            threads.popleft().set()
            if not threads:
                del self._line[team]
