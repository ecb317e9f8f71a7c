"""No answers before the deadline."""

import shutil

import pytest
from django.utils import timezone

from challenge.refusals import Invalid, Refusal
from challenge.services import teams
from challenge.services.tasks import extend
from tests.world import client_of, lead_of

RELEASE_OF_A_COPY = """[datasets.copy]
path = "data/copy"
[releases.extra]
datasets = ["copy"]
files = ["txt", "con"]
at = "start"
[tracks]"""


def fetch(world, user, release):
    return client_of(user).get(world.url(f"releases/{release}/download/"))


def give_time(world, team, **shift):
    until = world.at("concepts-due", **shift)
    return extend(world.organizer, world.task("concepts"), team, until, timezone.now(), "A power cut")


@pytest.mark.parametrize(
    ("old", "new", "release", "task"),
    [
        ('at = "concepts-due"', 'at = "test-data"', "concept-gold", "concepts"),
        ('due = "concepts-due"', 'due = "assertions-due"', "concept-gold", "concepts"),
        ('files = ["txt"]', 'files = ["txt", "rel"]', "test-records", "concepts"),
        ('files = ["txt", "con"]', 'files = ["txt", "con", ".AST"]', "concept-gold", "assertions"),
        ('datasets = ["training-2"]', 'datasets = ["training-2", "test"]', "training-2", "relations"),
    ],
)
def test_an_early_release_is_refused_by_name_whichever_end_is_edited(i2b2, old, new, release, task):
    with pytest.raises(Invalid, match=f"Release “{release}” would hand out the answers to task “{task}”"):
        i2b2.reload((old, new))


def copy_documents(world, share):
    data = world.definition.parent / "data"
    texts = sorted((data / "test").glob("*.txt"))
    chosen = texts[: share(len(texts))]
    (data / "copy").mkdir()
    for number, text in enumerate(chosen):
        (data / "copy" / f"other-{number}.txt").write_bytes(text.read_bytes().replace(b"\n", b"\r\n"))
        shutil.copy(text.with_suffix(".con"), data / "copy" / f"other-{number}.con")
    return [text.stem for text in chosen]


def test_half_of_the_documents_under_other_names_reveal_a_task(i2b2):
    copy_documents(i2b2, lambda count: (count + 1) // 2)
    with pytest.raises(Invalid, match="Release “extra” would hand out the answers to task “concepts”"):
        i2b2.reload(("[tracks]", RELEASE_OF_A_COPY))


def test_fewer_are_a_warning_that_lists_them(i2b2):
    names = copy_documents(i2b2, lambda count: (count - 1) // 2)
    (warning,) = i2b2.reload(("[tracks]", RELEASE_OF_A_COPY)).warnings
    assert all(name in warning for name in [*names, "“extra”", "“concepts”"])


def test_an_extension_holds_the_answers_for_that_team_alone(i2b2):
    slow, other = i2b2.team("Heron"), i2b2.team("Ibis")
    i2b2.go("test-data")
    assert [release.name for release in give_time(i2b2, slow, hours=2)] == ["concept-gold"]
    i2b2.go("concepts-due", hours=2, microseconds=-1)
    assert fetch(i2b2, lead_of(other), "concept-gold").status_code == 200
    refused = fetch(i2b2, lead_of(slow), "concept-gold")
    assert refused.status_code == 403
    assert "your team can still submit" in refused.text
    assert i2b2.submit(slow, "concepts").status == "counted"
    assert i2b2.submit(other, "concepts").status == "late"
    i2b2.go("concepts-due", hours=2)
    assert fetch(i2b2, lead_of(slow), "concept-gold").status_code == 200


def test_once_the_answers_are_downloaded_nothing_reopens(i2b2):
    fetched, other = i2b2.team("Heron"), i2b2.team("Ibis")
    i2b2.go("concepts-due", minutes=30)
    i2b2.download(lead_of(fetched), "concept-gold")
    with pytest.raises(Invalid, match="cannot move later"):
        i2b2.reload(('"test-data + 24h"', '"test-data + 24h 10m"'))
    # What counts is what the zip held then, not what the release holds now.
    with pytest.raises(Invalid, match="cannot move later"):
        i2b2.reload(('"test-data + 24h"', '"test-data + 30h"'), ('files = ["txt", "con"]', 'files = ["txt"]'))
    with pytest.raises(Refusal, match="has had the answers"):
        give_time(i2b2, fetched, hours=2)
    give_time(i2b2, other, hours=2)


def test_answers_cannot_be_carried_into_another_team(i2b2):
    first, extended, third = i2b2.team("Heron"), i2b2.team("Ibis"), i2b2.team("Jay")
    carrier = i2b2.member(first, "carrier")
    i2b2.go("concepts-due")
    give_time(i2b2, extended, hours=2)
    i2b2.download(carrier, "concept-gold")
    teams.leave_team(carrier, i2b2.challenge, timezone.now())
    invitation = teams.invite(lead_of(extended), extended, carrier.email, timezone.now())
    refused = client_of(carrier).post(invitation.get_absolute_url())
    assert refused.status_code == 403
    assert "has downloaded the answers" in refused.text
    teams.add_member(i2b2.organizer, third, carrier, timezone.now(), "Changed labs")
    with pytest.raises(Refusal, match="has had the answers"):
        give_time(i2b2, third, hours=2)


def test_a_practice_task_whose_gold_is_out_cannot_become_official(i2b2):
    i2b2.download(lead_of(i2b2.team("Heron")), "training-1")
    with pytest.raises(Invalid, match="The answers to task “practice” were downloaded"):
        i2b2.reload(("practice = true", "practice = false"), ('at = "start"', 'at = "results"'))


def test_stepping_out_of_an_extended_team_gets_no_answers(i2b2):
    extended, other = i2b2.team("Heron"), i2b2.team("Ibis")
    member = i2b2.member(extended, "member")
    i2b2.go("concepts-due")
    give_time(i2b2, extended, hours=2)
    teams.leave_team(member, i2b2.challenge, timezone.now())
    teams.add_member(i2b2.organizer, other, member, timezone.now(), "Changed labs")
    assert "your former team can still submit" in fetch(i2b2, member, "concept-gold").text


def test_an_extension_sees_a_download_that_overtook_it(i2b2):
    team = i2b2.team("Heron")
    i2b2.go("concepts-due", seconds=1)
    i2b2.download(lead_of(team), "concept-gold")
    i2b2.go("concepts-due")  # The organizer's request read the clock first, and got the lock second.
    with pytest.raises(Refusal, match="has had the answers"):
        give_time(i2b2, team, hours=2)


def test_releases_that_each_carry_a_third_reveal_a_task_together(i2b2):
    copy_documents(i2b2, lambda count: 2 * count // 3)
    data = i2b2.definition.parent / "data"
    (data / "second").mkdir()
    for text in sorted((data / "copy").glob("*.txt"))[::2]:
        for file in (text, text.with_suffix(".con")):
            file.rename(data / "second" / file.name)
    second = RELEASE_OF_A_COPY.replace("copy", "second").replace("extra", "more")
    with pytest.raises(Invalid, match="Releases “extra”, “more” together"):
        i2b2.reload(("[tracks]", RELEASE_OF_A_COPY), ("[tracks]", second))


def test_a_practice_task_on_blind_documents_is_a_warning(i2b2):
    edit = i2b2.reload(('datasets = ["training-1"]\nopens', 'datasets = ["test"]\nopens'))
    assert any("“practice” is scored on" in warning and "“concepts”" in warning for warning in edit.warnings)
