"""Sample runs, which only the demo writes: `samples/CHALLENGE/TASK/NAME.zip` in the home."""

from pathlib import Path

from django.conf import settings

from challenge.models import Task


def samples_folder() -> Path:
    return Path(settings.HOME) / "samples"


def samples_of(task: Task) -> dict[str, Path]:
    """Return the task's sample runs by name. Outside the demo there are none."""
    folder = samples_folder() / task.challenge.slug / task.name
    return {path.stem: path for path in sorted(folder.glob("*.zip"))}
