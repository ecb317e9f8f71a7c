import hashlib
import io
import zipfile

import pytest
from django.utils import timezone

from challenge.models import Download, Mail, Signature
from challenge.services import agreements, teams
from tests.world import client_of, lead_of

pytestmark = pytest.mark.both_databases


def fetch(world, user, release="training-1", **headers):
    return client_of(user).get(world.url(f"releases/{release}/download/"), headers=headers)


def test_a_release_opens_at_its_instant_and_holds_only_its_kinds(i2b2):
    user = lead_of(i2b2.team("Heron"))
    i2b2.go("test-data", microseconds=-1)
    refused = fetch(i2b2, user, "test-records")
    assert (refused.status_code, Download.objects.count()) == (403, 0)
    assert "Opens Thu 22 Jul 2027, 09:00 EDT" in refused.text
    i2b2.go("test-data")
    archive = zipfile.ZipFile(io.BytesIO(fetch(i2b2, user, "test-records").getvalue()))
    listed = dict(line.split("  ")[::-1] for line in archive.read("SHA256SUMS").decode().splitlines())
    texts = {f"test/{path.name}": path.read_bytes() for path in i2b2.gold_folders("concepts")[0].glob("*.txt")}
    assert set(archive.namelist()) == {*texts, "SHA256SUMS"}
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in texts.items()}
    logged = Download.objects.get()
    assert (logged.user, logged.at, logged.address) == (user, i2b2.at("test-data"), "127.0.0.1")


def test_each_missing_condition_is_named(site, i2b2):
    user = site.user("newcomer")
    assert fetch(i2b2, None).url.startswith("/accounts/login/")
    assert "Create a team first" in fetch(i2b2, user).text
    team = teams.create_team(user, i2b2.challenge, "Heron", timezone.now())
    assert "awaits the organizers" in fetch(i2b2, user).text
    teams.set_team_status(i2b2.organizer, team, "approved", timezone.now())
    i2b2.member(team, "signed-teammate")
    assert "Sign “Data use agreement” first" in fetch(i2b2, user).text
    i2b2.sign(user)
    assert fetch(i2b2, user).status_code == 200
    agreements.decide(i2b2.organizer, Signature.objects.get(user=user), "revoked", timezone.now(), "Left the lab")
    assert "was revoked: Left the lab" in fetch(i2b2, user).text
    assert Download.objects.count() == 1


def test_the_whole_team_may_have_to_sign(site):
    world = site.starter("i2b2-2010", ("approve_teams = true", "whole_team_signs = true"))
    team = world.team("Heron")
    slow = world.member(team, "slow", signed=False)
    assert "Still missing: slow@example.org" in fetch(world, lead_of(team)).text
    world.sign(slow)
    assert fetch(world, lead_of(team)).status_code == 200


@pytest.mark.parametrize(
    ("header", "part"), [("bytes=100-", slice(100, None)), ("bytes=5-9", slice(5, 10)), ("bytes=-7", slice(-7, None))]
)
def test_a_download_resumes(i2b2, header, part):
    user = lead_of(i2b2.team("Heron"))
    whole = fetch(i2b2, user)
    content = whole.getvalue()
    assert whole["ETag"] == f'"{hashlib.sha256(content).hexdigest()}"'
    resumed = fetch(i2b2, user, Range=header, If_Range=whole["ETag"])
    assert (resumed.status_code, resumed.getvalue()) == (206, content[part])
    assert int(resumed["Content-Length"]) == len(content[part])
    assert fetch(i2b2, user, Range=header, If_Range='"an older file"').getvalue() == content
    assert fetch(i2b2, user, Range=f"bytes={len(content)}-").status_code == 416


def test_corrected_gold_leaves_a_release_of_texts_as_it_was(i2b2):
    user = lead_of(i2b2.team("Heron"))
    i2b2.go("test-data")
    before = fetch(i2b2, user, "test-records").getvalue()
    gold = next(i2b2.gold_folders("concepts")[0].glob("*.con"))
    gold.write_text(gold.read_text().partition("\n")[2])
    i2b2.go("test-data", hours=1)
    i2b2.reload(('path = "data/test"', 'path = "data/test"\nnote = "The first fever is no problem."'))
    page = client_of(user).get(i2b2.url()).text
    assert "fever" not in page
    assert "Replaced" not in page
    assert not Mail.objects.filter(body__contains="fever").exists()
    assert fetch(i2b2, user, "test-records").getvalue() == before
    i2b2.go("concepts-due")
    assert "Changed: The first fever is no problem." in client_of(user).get(i2b2.url()).text
