"""Datasets are read with no lock held, large ones by the worker, and a size that is accepted works."""

import errno
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

import scoring
from challenge.models import Challenge, Dataset, Document, DocumentSet, StoredFile
from challenge.refusals import Invalid
from challenge.services import document_sets
from challenge.services.files import private_storage
from submissions.models import Rescore
from submissions.services.runs import submit
from submissions.services.scorer_pool import ScorerPool
from submissions.services.uploads import Upload
from tests.challenge.data_releases.hosting import LABELS, brat_notes, dataset, host, release, table, task, write
from tests.organizer import Admin, form_values, words, zipped
from tests.world import client_of, lead_of, named, work

PARTS = [dataset("test", "test.csv"), release("texts"), task("main", "labels")]
MANY = table(words=[f"word{number}" for number in range(30)], labels=LABELS * 5).encode()
CORRECTED = table(labels=LABELS[::-1]).encode()


def tiny(site):
    return host(site, {"test.csv": table()}, *PARTS)


def send_run(world, team, content):
    upload = Upload("run.csv", named(content.encode(), "run.csv"))
    return submit(lead_of(team), world.task("main"), upload, timezone.now()).run


def stored_keys(challenge):
    return {item.key for item in private_storage().inventory(challenge.storage_folder)}


def before_each_call(monkeypatch, owner, name, action):
    original = getattr(owner, name)

    def call(*args, **kwargs):
        action()
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, call)


@pytest.fixture
def all_is_large(settings):
    settings.LARGE_DATASET_BYTES = 10


def test_teams_upload_while_the_worker_reads_a_table_and_saves_its_documents(
    transactional_db, site, settings, monkeypatch
):
    world = tiny(site)
    teams = [world.team(name) for name in ("Ash", "Birch", "Cedar", "Daisy")]
    admin = Admin.of(world)
    settings.LARGE_DATASET_BYTES = 100
    monkeypatch.setattr(document_sets, "BATCH_SIZE", 10)
    assert "Waiting for the worker" in admin.do("datasets/add/", name="big", file=named(MANY, "big.csv"))
    job_page = f"datasets/jobs/{world.challenge.dataset_jobs.get().pk}/"
    seen = []

    def upload_and_look():
        try:
            seen.append((send_run(world, teams.pop(), table("id,label")).status, admin.read(job_page)))
        finally:
            connection.close()

    def from_another_connection():
        with ThreadPoolExecutor() as pool:
            pool.submit(upload_and_look).result()

    before_each_call(monkeypatch, scoring, "describe_dataset", from_another_connection)
    before_each_call(monkeypatch, document_sets, "_giving_way", from_another_connection)
    work()

    assert [status for status, _ in seen] == ["counted"] * 4
    assert "Reading dataset “big”" in seen[0][1]
    assert "Saving its documents: 20 of 30" in seen[3][1]
    assert "Saved “Big”" in admin.read(job_page)
    assert Dataset.objects.get(name="big").version.documents.count() == 30


def test_no_way_of_editing_reads_a_dataset_inside_a_transaction(site, monkeypatch):
    outside = len(connection.atomic_blocks)
    reads = []
    for name in ("describe_dataset", "load_gold", "attachment_problems", "release_files"):
        before_each_call(monkeypatch, scoring, name, lambda: reads.append(len(connection.atomic_blocks) - outside))
    parts = [PARTS[0], release("texts", more='attachments = ["guide.md"]'), PARTS[2]]
    world = host(site, {"test.csv": table(), "guide.md": "An invented guide"}, *parts)
    admin = Admin.of(world)
    version_page = f"datasets/{Dataset.objects.get().pk}/version/"

    admin.do("datasets/add/", name="big", file=named(MANY, "big.csv"))
    admin.do(version_page, file=named(CORRECTED, "test.csv"))
    send_run(world, world.team("Ash"), table("id,label"))
    admin.do(version_page, file=named(table().encode(), "test.csv"))
    work()
    admin.do(f"corrections/{Rescore.objects.get().pk}/apply/")
    host_admin = Admin(site.user("host", admin=True))
    host_admin.do("new/copy/", source=world.challenge.pk, slug="copy", title="Copy", start="2028-05-01")

    assert world.challenge.datasets.get(name="test").version.number == 3
    assert set(reads) == {0}


def test_a_large_correction_and_a_large_copy_are_made_by_the_worker(site, settings):
    world = tiny(site)
    send_run(world, world.team("Ash"), table("id,label"))
    settings.LARGE_DATASET_BYTES = 10
    admin = Admin.of(world)
    admin.do(f"datasets/{Dataset.objects.get().pk}/version/", file=named(CORRECTED, "test.csv"))
    Admin(site.user("host", admin=True)).do(
        "new/copy/", source=world.challenge.pk, slug="copy", title="Copy", start="2028-05-01"
    )
    assert "New version of “Test” : in progress" in admin.read("datasets/")
    assert not Rescore.objects.exists()

    work()

    copying, correcting = world.challenge.dataset_jobs.all()
    assert correcting.next_url.endswith(f"/corrections/{Rescore.objects.get().pk}/")
    assert copying.next_url == "/admin/challenges/copy/"
    assert Challenge.objects.get(slug="copy").datasets.get().version.documents.count() == 6
    assert not StoredFile.objects.filter(purpose="waiting").exists()


def press_on_job_page(admin, job, button):
    """Send the form that the job's page has kept."""
    values = form_values(admin.get(f"datasets/jobs/{job.pk}/"))
    return admin.post(job.arguments["url"].removeprefix(admin.root), **values, **{button: "yes"})


def forbid_reading_gold(patch):
    def fail(*args):
        pytest.fail("A large gold was read while someone waited.")

    patch.setattr(scoring, "load_gold", fail)
    patch.setattr(scoring, "attachment_problems", fail)
    patch.setattr(ScorerPool, "try_out", fail)


def add_task(world, **changes):
    milestones = dict(world.challenge.milestones.values_list("name", "pk"))
    fields = {"opens": milestones["due"], "due": milestones["second-due"], "format": "labels"}
    return Admin.of(world).do(
        "tasks/add/", name="more", datasets=Dataset.objects.get(name="test").pk, **fields | changes
    )


def test_the_worker_checks_a_new_tasks_large_gold_and_training_data_while_its_form_waits(site, settings, monkeypatch):
    training = table(words=["one", "two"], labels=["maybe", "no"])
    parts = [*PARTS, dataset("train", "train.csv"), release("training", "train", ["txt", "labels"])]
    world = host(site, {"test.csv": table(), "train.csv": training}, *parts)
    admin = Admin.of(world)
    settings.LARGE_DATASET_BYTES = 10
    with monkeypatch.context() as patch:
        forbid_reading_gold(patch)
        assert "Waiting for the worker" in add_task(world, description='Two "<lines>"\r\nof text')
    work()
    forbid_reading_gold(monkeypatch)
    job = world.challenge.dataset_jobs.get()
    assert "passed its checks. Your form is not saved yet" in admin.read(f"datasets/jobs/{job.pk}/")
    assert world.challenge.tasks.count() == 1

    assert "Saved “More”" in words(press_on_job_page(admin, job, "gold_is_checked"))

    added = world.task("more")
    assert added.description.splitlines() == ['Two "<lines>"', "of text"]
    assert list(added.known_labels["labels"].values()) == [["maybe", "no", "yes"]]
    assert "Another task has this name" in words(press_on_job_page(admin, job, "gold_is_checked"))
    assert "Saved" in admin.do(f"tasks/{added.pk}/", max_runs=5)  # The same gold needs no worker.


def test_a_large_gold_that_the_worker_refuses_leads_back_to_what_was_typed(site, settings, monkeypatch):
    world = tiny(site)
    admin = Admin.of(world)
    settings.LARGE_DATASET_BYTES = 10
    add_task(world, format="numbers", title="Typed with care")
    work()
    forbid_reading_gold(monkeypatch)
    job = world.challenge.dataset_jobs.get()
    page = admin.read(f"datasets/jobs/{job.pk}/")
    assert "The gold of task “more”" in page
    assert "Save the form" not in page

    assert form_values(press_on_job_page(admin, job, "only_show"))["title"] == ["Typed with care"]
    assert world.challenge.tasks.count() == 1


def test_a_correction_of_the_scorer_waits_for_the_worker_to_check_a_large_gold(site, settings, monkeypatch):
    world = tiny(site)
    send_run(world, world.team("Ash"), table("id,label"))
    admin = Admin.of(world)
    settings.LARGE_DATASET_BYTES = 10
    assert "Waiting for the worker" in admin.do(f"tasks/{world.task('main').pk}/scorer/", rank_by="macro-f1")
    work()
    forbid_reading_gold(monkeypatch)

    press_on_job_page(admin, world.challenge.dataset_jobs.get(), "gold_is_checked")

    assert Rescore.objects.get().fields_after["rank_by"] == "macro-f1"


def test_too_many_documents_are_refused_by_the_setting_and_leave_nothing(site, settings, all_is_large):
    world = tiny(site)
    admin = Admin.of(world)
    settings.MAX_DOCUMENTS = 5
    admin.do("datasets/add/", name="big", file=named(MANY, "big.csv"))
    admin.do(f"datasets/{Dataset.objects.get().pk}/version/", file=named(CORRECTED, "test.csv"))
    work()

    replacing, adding = world.challenge.dataset_jobs.all()
    page = admin.read(f"datasets/jobs/{adding.pk}/")
    assert "has 30 documents, and this site's limit is 5" in page
    assert "MAX_DOCUMENTS" in page
    assert replacing.has_succeeded  # What is stored already stays correctable.
    assert DocumentSet.objects.count() == 2


def test_a_gold_that_does_not_fit_a_scorer_is_refused_by_the_setting(site, settings, all_is_large):
    settings.SCORER_MEMORY_BYTES = 1
    many_rows = table(words=[f"word{number}" for number in range(6000)], labels=LABELS * 1000)
    with pytest.raises(Invalid, match=r"too large to be scored on this site.*SCORER_MEMORY_BYTES"):
        host(site, {"test.csv": many_rows}, *PARTS)
    assert not Document.objects.exists()


def test_a_task_whose_complete_run_has_too_many_files_is_refused_by_the_setting(site, settings):
    settings.LIMITS = replace(settings.LIMITS, files=3)
    with pytest.raises(Invalid, match=r"has 4 files, and this site's limit is 3.*MAX_FILES"):
        host(site, brat_notes(), dataset("test"), task("main", "brat-entities"))


def test_answers_that_would_not_fit_an_upload_are_warned_of_by_the_setting(site, settings, all_is_large):
    world = host(site, brat_notes(), dataset("test"), task("main", "brat-entities"))
    admin = Admin.of(world)
    assert "may not fit" not in admin.read("readiness/")
    settings.LIMITS = replace(settings.LIMITS, upload_bytes=300, unpacked_bytes=100)
    admin.do(f"tasks/{world.task('main').pk}/check-gold/")
    work()
    page = admin.read("readiness/")
    assert "raise MAX_UPLOAD_BYTES" in page
    assert "raise MAX_UNPACKED_BYTES" in page


def test_applying_a_large_correction_and_readiness_read_no_gold_again(site, settings, monkeypatch):
    world = tiny(site)
    send_run(world, world.team("Ash"), table("id,label"))
    settings.LARGE_DATASET_BYTES = 10
    admin = Admin.of(world)
    admin.do(f"datasets/{Dataset.objects.get().pk}/version/", file=named(CORRECTED, "test.csv"))
    work()
    forbid_reading_gold(monkeypatch)

    admin.do(f"corrections/{Rescore.objects.get().pk}/apply/")

    assert Dataset.objects.get().version.number == 2
    assert "perfect against itself" in admin.read("readiness/")


def test_the_limit_on_files_grows_with_the_notes(site, monkeypatch):
    monkeypatch.setattr(scoring.Limits, "files", 3)
    notes = write(site, brat_notes()).parent / "test"
    assert scoring.load_gold("brat-entities", notes).score(notes, scoring.Limits(files=3)).overall.f1 == 1


def test_documents_of_no_version_are_swept_away_but_not_while_their_edit_may_come(site):
    world = host(site, {"test.csv": table()}, dataset("test", "test.csv"))
    pending = DocumentSet.objects.create(pending_since=timezone.now())
    Admin.of(world).do(f"datasets/{Dataset.objects.get().pk}/delete/")
    work()
    assert list(DocumentSet.objects.all()) == [pending]
    assert not Document.objects.exists()
    site.clock.shift(timedelta(days=2))
    work()
    assert not DocumentSet.objects.exists()


def fill_the_disk(monkeypatch, after_files):
    room = iter(range(after_files))

    def write_or_fail():
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    before_each_call(monkeypatch, type(private_storage()), "save", write_or_fail)


def test_load_on_a_full_disk_says_so_and_changes_nothing(site, monkeypatch):
    world = tiny(site)
    keys = stored_keys(world.challenge)
    path = write(site, {"test.csv": CORRECTED, "big.csv": MANY}, *PARTS, dataset("big", "big.csv"))
    fill_the_disk(monkeypatch, after_files=1)
    with pytest.raises(CommandError, match="disk is full") as raised:
        call_command("load", path)
    assert raised.value.returncode == 1
    assert stored_keys(world.challenge) == keys
    assert Document.objects.count() == 6


def test_a_zip_that_cannot_be_built_fails_load_and_leaves_the_other_releases_listed(site, monkeypatch):
    path = write(site, {"test.csv": table()}, *PARTS, release("unbuilt"))
    fill_the_disk(monkeypatch, after_files=2)
    with pytest.raises(CommandError, match=r"saved, but the zip of release “unbuilt” cannot be built.*disk is full"):
        call_command("load", path)
    world = site.load(path)
    world.go("start")
    client = client_of(lead_of(world.team("Ash")))

    page = words(client.get(world.url()))
    assert "Download Texts" in page
    assert "The site cannot prepare this download now" in page
    assert client.get(world.api("releases/")).status_code == 200


def test_once_the_worker_has_written_its_notes_the_error_viewer_reads_no_gold(site, settings, monkeypatch):
    world = host(site, brat_notes(), dataset("test"), task("main", "brat-relations"))
    files = {path: text for path, text in brat_notes(words=["apple", "birch"]).items() if path.endswith(".ann")}
    files["test/birch.ann"] = files["test/birch.ann"].replace("Arg1:T1 Arg2:T2", "Arg1:T2 Arg2:T1")
    run = world.submit(world.team("Ash"), "main", content=zipped(files).getvalue())
    work()
    client = client_of(world.organizer)

    def notes():
        return [words(client.get(world.url(f"tasks/main/runs/{run.pk}/errors/{number}/"))) for number in (1, 2, 3)]

    from_the_files = notes()
    assert "after the birch" in from_the_files[1]
    settings.LARGE_DATASET_BYTES = 10
    client.get(world.url(f"tasks/main/runs/{run.pk}/errors/"))
    work()
    monkeypatch.delattr(scoring, "load_gold")
    assert notes() == from_the_files
