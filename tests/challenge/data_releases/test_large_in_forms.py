"""No page reads a large gold: the worker does it for attachments and for Readiness."""

from datetime import timedelta

import pytest
from django.core.cache import cache

from challenge.models import AttachmentCheck, Dataset, StoredFile
from submissions.models import Rescore
from tests.challenge.data_releases.hosting import brat_notes, dataset, host, release, table, task
from tests.challenge.data_releases.test_large import CORRECTED, forbid_reading_gold, press_on_job_page, send_run, tiny
from tests.organizer import Admin, form_values, words
from tests.world import PDF, named, work


@pytest.fixture
def by_worker_alone(monkeypatch):
    """Forbids reading gold, and gives a function that runs the worker, which may."""
    forbid_reading_gold(monkeypatch)

    def work_freely():
        monkeypatch.undo()
        work()
        forbid_reading_gold(monkeypatch)

    return work_freely


@pytest.fixture
def world(site, settings):
    settings.LARGE_DATASET_BYTES = 10
    return site.once("a large gold", lambda: tiny(site))


def attach(world, *files):
    return Admin.of(world).do(f"releases/{world.challenge.releases.get().pk}/", attach=files)


def save_waiting_form(world):
    return press_on_job_page(Admin.of(world), world.challenge.dataset_jobs.first(), "gold_is_checked")


def attached(world):
    contents = {}
    for attachment in world.challenge.releases.get().attachments.all():
        with attachment.file.open() as content:
            contents[attachment.name] = content.read()
    return contents


def test_attachments_wait_with_their_form_and_are_not_chosen_twice(world, by_worker_alone):
    assert "Waiting for the worker" in attach(world, named(PDF, "Leitfäden.pdf"), named(b"Invented", "notes.md"))
    by_worker_alone()
    assert attached(world) == {}

    assert "Saved" in words(save_waiting_form(world))

    assert attached(world) == {"Leitfäden.pdf": PDF, "notes.md": b"Invented"}
    assert [check.finding for check in AttachmentCheck.objects.all()] == ["", ""]
    save_waiting_form(world)
    assert len(attached(world)) == 2


def test_answers_that_the_worker_finds_in_an_attachment_are_refused(world, by_worker_alone):
    attach(world, named(b"Invented", "example.csv"))
    by_worker_alone()
    assert "Waiting for the worker" in attach(world, named(table().encode(), "example.csv"))
    by_worker_alone()

    refused = save_waiting_form(world)

    assert refused.status_code == 400
    assert "This is the answer file" in words(refused)
    assert attached(world) == {}


def test_kept_files_go_after_a_day_and_their_form_is_not_saved_without_them(world, by_worker_alone):
    admin = Admin.of(world)
    attach(world, named(PDF, "guide.pdf"))
    by_worker_alone()
    job = world.challenge.dataset_jobs.get()
    values = form_values(admin.get(f"datasets/jobs/{job.pk}/"))
    world.site.clock.shift(timedelta(hours=25))
    by_worker_alone()

    assert not StoredFile.objects.filter(purpose="waiting").exists()
    assert admin.post(job.arguments["url"].removeprefix(admin.root), **values, gold_is_checked="yes").status_code == 404


def test_applying_a_correction_waits_while_attachments_are_checked_against_it(world, request):
    admin = Admin.of(world)
    attach(world, named(PDF, "guide.pdf"))
    work()
    save_waiting_form(world)
    send_run(world, world.team("Ash"), table("id,label"))
    admin.do(f"datasets/{Dataset.objects.get().pk}/version/", file=named(CORRECTED, "test.csv"))
    work()
    by_worker_alone = request.getfixturevalue("by_worker_alone")

    assert "Waiting for the worker" in admin.do(f"corrections/{Rescore.objects.get().pk}/apply/")
    by_worker_alone()
    save_waiting_form(world)

    assert Dataset.objects.get().version.number == 2


def test_readiness_counts_a_large_golds_warnings_and_the_worker_lists_them(site, settings, request):
    settings.LARGE_DATASET_BYTES = 10
    notes = brat_notes()
    name = next(name for name in notes if name.endswith(".ann"))
    notes[name] += "A1\tNegated T1\n"
    world = host(site, notes, dataset("test"), release("texts"), task("main", "brat-entities"))
    admin = Admin.of(world)
    by_worker_alone = request.getfixturevalue("by_worker_alone")
    check_url = f"tasks/{world.task('main').pk}/check-gold/"
    assert "has warnings (1)" in admin.read("readiness/")
    assert check_url in admin.get("readiness/").text
    cache.clear()
    assert "no check of it is on record" in admin.read("readiness/")

    assert "Waiting for the worker" in words(admin.post(check_url))
    by_worker_alone()

    assert "Negated" in admin.read(f"datasets/jobs/{world.challenge.dataset_jobs.get().pk}/")
    assert "has warnings (1)" in admin.read("readiness/")
