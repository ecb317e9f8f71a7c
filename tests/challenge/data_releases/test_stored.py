"""Challenges as release 0.1 left them, which the rule of its time let through."""

import hashlib

import pytest
from django.core.management import call_command

from challenge.models import DatasetVersion, Document, Download, Package, Release
from challenge.services.files import write_file
from tests.challenge.data_releases.hosting import brat_notes, dataset, fetch, host, release, table, task, unzipped
from tests.organizer import Admin, zipped


def upgrade(world):
    """Forget what 0.1 did not store, and run a command, as the first one after an upgrade."""
    DatasetVersion.objects.update(is_read=False, declaration={}, release_kinds=[], answer_items=[], has_all_texts=False)
    Document.objects.update(identity="", answers={})
    call_command("dump", world.slug, world.site.folder / "dumped")


@pytest.fixture
def world(site):
    files = {"test.csv": table(), "key.csv": table("id,label")}
    datasets = dataset("test", "test.csv") + dataset("key", "key.csv")
    parts = [datasets, release("texts"), release("key", "key", ["labels"], at="due"), task("main", "labels")]
    return host(site, files, *parts)


def test_an_early_key_is_held_and_explained_and_the_challenge_can_be_mended(world):
    team = world.team("Heron")
    world.go("due")
    fetch(world, team, "key")
    world.go("start")
    Download.objects.update(at=world.at("start"))
    Release.objects.update(at=world.challenge.milestones.get(name="start"))
    upgrade(world)
    admin = Admin.of(world)
    assert (fetch(world, team, "key").status_code, fetch(world, team, "texts").status_code) == (403, 200)
    why = "Held: Release “key” would hand out the answers to task “main”"
    assert why in admin.read()
    assert why in admin.read("readiness/")
    assert why in admin.do("settings/", title="Renamed")

    page = f"releases/{world.challenge.releases.get(name='key').pk}/"
    admin.do(page, at=world.challenge.milestones.get(name="due").pk)
    assert "Held" not in admin.read()
    assert "would hand out" in admin.refused(page, at=world.challenge.milestones.get(name="start").pk)


def test_a_release_that_shows_the_background_is_held_while_the_task_is_open(site):
    files = brat_notes() | {"test/extra/fern.txt": "An invented fern note."}
    test = dataset("test", more='inputs = ["*.txt"]\nanswers = ["*.ann"]\nbackground = ["extra/"]')
    world = host(site, files, test, release("given", files=["ann:entities"], at="due"), task("main", "brat-relations"))
    Release.objects.update(at=world.challenge.milestones.get(name="start"))
    team = world.team("Heron")
    assert "shows which documents are scored in" in fetch(world, team, "given").text
    world.go("due")
    assert fetch(world, team, "given").status_code == 200


def test_a_built_zip_with_answers_is_never_served_again_and_the_others_stay(world):
    team = world.team("Heron")
    sound = unzipped(fetch(world, team, "texts"))
    checksum = hashlib.sha256(table().encode()).hexdigest()
    leaky = zipped({"test/test.csv": table(), "SHA256SUMS": f"{checksum}  test/test.csv\n"})
    stored = write_file(world.challenge, "release", "texts.zip", leaky)
    stored.save()
    Package.objects.filter(release__name="texts").update(file=stored)
    upgrade(world)
    assert unzipped(fetch(world, team, "texts")) == sound
    admin = Admin.of(world)
    assert "An earlier zip of release “texts” may have held answers" in admin.read("readiness/")
    assert [entry.subject for entry in world.challenge.audit.filter(key="zip_withdrawn")] == ["texts"]


def test_nothing_goes_out_until_the_stored_datasets_are_read(world):
    DatasetVersion.objects.filter(dataset__name="test").update(is_read=False)
    assert fetch(world, world.team("Heron"), "texts").status_code == 403
    assert "has not been read since the upgrade" in Admin.of(world).read("readiness/")
