import icalendar


def events(client, world):
    calendar = icalendar.Calendar.from_ical(client.get(world.url("calendar.ics")).content)
    return {str(event["uid"]).partition(".")[0]: event for event in calendar.walk("vevent")}


def test_an_event_moves_with_its_milestone(client, i2b2):
    before = events(client, i2b2)
    assert before["concepts-due"]["dtstart"].dt == i2b2.at("concepts-due")
    assert "Due: Concept extraction" in before["concepts-due"]["description"]
    i2b2.reload(('"test-data + 24h"', '"test-data + 26h"'))
    after = events(client, i2b2)
    assert after.keys() == before.keys()
    assert after["assertions-due"]["dtstart"].dt == i2b2.at("test-data", hours=50)
    moved = {name for name in after if after[name]["sequence"] > before[name]["sequence"]}
    assert moved == {"concepts-due", "assertions-due", "relations-due", "results", "papers-due"}
