"""Local times and offsets in a challenge's zone."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from challenge.refusals import Invalid

ANYWHERE_ON_EARTH = "Etc/GMT+12"
_OFFSET_STEP = r"\s*([+-]?)\s*(\d{1,9})\s*([smhd])"
_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600}


def instant_of(local: datetime, zone: ZoneInfo) -> datetime:
    """Return the instant, in UTC, that a wall-clock time names in a zone.

    A time that a clock change skips or repeats names no single instant, and is refused.
    """
    if not 1900 < local.year < 9000:
        raise Invalid(f"The year {local.year} is out of range. Choose one between 1901 and 8999.")
    if local.tzinfo is not None:
        return local.astimezone(UTC)
    # The two folds differ only around a clock change.
    first = local.replace(tzinfo=zone, fold=0).astimezone(UTC)
    second = local.replace(tzinfo=zone, fold=1).astimezone(UTC)
    if first != second:
        trouble = "happens twice" if first < second else "does not exist"
        raise Invalid(f"{local:%Y-%m-%d %H:%M} {trouble} in {zone.key}, as the clocks change. Choose another time.")
    return first


def shifted(start: datetime, offset: str, zone: ZoneInfo) -> datetime:
    """Apply an offset such as `+24h` or `+1d 12h`. Days keep the wall clock; the other units are elapsed time."""
    if not re.fullmatch(f"(?:{_OFFSET_STEP})+\\s*", offset.lower()):
        raise Invalid(f"“{offset}” is not an offset. Write one like +24h, +30d or -90m; the units are s, m, h and d.")
    instant = start.astimezone(UTC)
    sign = 1
    try:
        for mark, number, unit in re.findall(_OFFSET_STEP, offset.lower()):
            # A step without a sign has that of the step before it: "-1d 12h" goes back a day and a half.
            if mark == "+":
                sign = 1
            elif mark == "-":
                sign = -1
            if unit == "d":
                wall_clock = instant.astimezone(zone).replace(tzinfo=None)
                instant = instant_of(wall_clock + timedelta(days=sign * int(number)), zone)
            else:
                instant += timedelta(seconds=sign * int(number) * _SECONDS_PER_UNIT[unit])
        instant.astimezone(zone)  # Overflows if the result cannot be shown in the zone.
    except OverflowError:
        raise Invalid(f"The offset “{offset}” leads outside the calendar. Use a smaller one.") from None
    return instant


def day_around(instant: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Return when the zone's day that holds the instant begins, and when the next does, in UTC.

    When the clocks change, the day has 23 or 25 hours. If they skip midnight, it begins as they change.
    """
    day = instant.astimezone(zone).date()
    start = datetime.combine(day, time(), zone)
    end = datetime.combine(day + timedelta(days=1), time(), zone)
    return start.astimezone(UTC), end.astimezone(UTC)


def in_words(instant: datetime, zone: ZoneInfo) -> str:
    """Write an instant for people, such as "Thu 22 Jul 2027, 09:00 EDT". Seconds are shown only if there are any."""
    local = instant.astimezone(zone)
    clock = f"{local:%H:%M:%S}" if local.second else f"{local:%H:%M}"
    return f"{local:%a} {local.day} {local:%b %Y}, {clock} {_abbreviation(local, zone)}"


def _abbreviation(local: datetime, zone: ZoneInfo) -> str:
    if zone.key == ANYWHERE_ON_EARTH:
        return "AoE"
    name = local.tzname() or zone.key
    if name[0] in "+-":  # Some zones have only a number, such as "+03".
        return f"UTC{name}"
    return name
