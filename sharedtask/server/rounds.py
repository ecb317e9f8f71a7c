"""What a worker does every few seconds."""

from submissions.services.sweep import sweep


def make_round() -> None:
    sweep()
