"""A date alone starts something at midnight, but is not enough for a deadline."""

import re
from datetime import datetime

import pytest

from challenge.refusals import Invalid


def set_last_deadline(world, value):
    """Load the definition with another value for the deadline of `relations`."""
    task = world.task("relations")
    text = world.definition.read_text(encoding="utf-8")
    line = re.search(rf"(?m)^{task.due.name} *=.*", text.partition("[milestones]")[2])[0]
    return world.reload((line, f"{task.due.name} = {value}"))


@pytest.mark.parametrize("value", ["2027-07-27", '"2027-07-27"', "{ at = 2027-07-27 }"])
def test_a_date_alone_is_refused_with_both_meanings(i2b2, value):
    with pytest.raises(Invalid, match=r"2027-07-27T00:00:00 for the start .* 2027-07-28T00:00:00 for its end"):
        set_last_deadline(i2b2, value)


def test_a_deadline_that_is_already_in_force_stays_with_a_warning(i2b2):
    set_last_deadline(i2b2, "2027-07-27T00:00:00")
    edit = set_last_deadline(i2b2, "2027-07-27")
    assert any("It stays at the start" in warning for warning in edit.warnings)
    assert i2b2.task("relations").due.at == datetime(2027, 7, 27, tzinfo=i2b2.challenge.zone)
