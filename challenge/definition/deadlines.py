"""Finds deadlines that a definition gives as a date alone, which could mean the start of that day or its end."""

from datetime import date, datetime, time, timedelta

from challenge.definition.schema import Definition
from challenge.models import Challenge
from challenge.refusals import Invalid


def check_deadlines(definition: Definition, challenge: Challenge) -> list[str]:
    """Refuse a deadline that is a date alone. Call before the challenge takes the definition's milestones.

    One that the challenge already has at the start of that day is in force, and only gets a warning, which is
    returned. So the file that made a challenge still loads over it.
    """
    faults = []
    warnings = []
    for name, day in _deadlines_without_a_time(definition).items():
        message = (
            f"milestones.{name}: a deadline needs a time of day. Write {day}T00:00:00 for the start of {day}, "
            f"or {day + timedelta(days=1)}T00:00:00 for its end."
        )
        start_of_day = datetime.combine(day, time(), challenge.zone)
        if challenge.milestones.filter(name=name, at=start_of_day).exists():
            warnings.append(f"{message} It stays at the start.")
        else:
            faults.append(message)
    if faults:
        raise Invalid(*faults)
    return warnings


def _deadlines_without_a_time(definition: Definition) -> dict[str, date]:
    """Return, by name, the milestones that end something and are a date alone."""
    ends = {task.due for task in definition.tasks.values()} | {definition.registration_closes}
    if definition.tracks:
        ends.add(definition.tracks.resources_due)
    if definition.papers:
        ends.add(definition.papers.due)
    days = {}
    for name, milestone in definition.milestones.items():
        if name not in ends or not isinstance(milestone.at, str):
            continue
        try:
            day = date.fromisoformat(milestone.at.strip())
        except ValueError:
            continue
        if day < date.max:  # That one has no next day, and is refused as out of range.
            days[name] = day
    return days
