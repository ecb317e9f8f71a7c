"""The lanes of background work. Each has its own queue and its own workers, so none waits for another."""

from enum import Enum


class Lane(Enum):
    """A lane, by the key of its messages in django-q2's table. Stored messages hold these keys."""

    MAIN = "sharedtask"  # Scoring, and whatever else is heavy.
    RESULTS = "sharedtask-results"
    MAIL = "sharedtask-mail"
    SWEEP = "sharedtask-sweep"
