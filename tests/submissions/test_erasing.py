"""Erasing leaves no note on a disk or in a bucket, or says what it has left."""

import io
import os
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from django.utils import timezone

from challenge.local_files import inbox_path
from challenge.models import Challenge, Job, Milestone, StoredFile
from challenge.refusals import Refusal
from challenge.services.files import write_file
from challenge.storage import StorageDenied
from sharedtask.backup.rows import backed_up_models, dump_rows
from submissions.models import Run
from submissions.services import inbox
from tests.organizer import Admin, words
from tests.processes import wait_for
from tests.servers import s3_server
from tests.submissions.results.contest import NOTE_TEXT, answers, gold_table, start_contest, zipped
from tests.world import client_of, named, work

pytestmark = pytest.mark.slow

STRAY_OF_0_1 = "ab/" + "c" * 38


def use_storage(settings, backend, **options):
    settings.STORAGES = {**settings.STORAGES, "private": {"BACKEND": backend, "OPTIONS": options}}


@pytest.fixture
def disk(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    use_storage(settings, "challenge.storage.PrivateDiskStorage", location=folder)
    return folder


@pytest.fixture(scope="module")
def s3():
    with s3_server() as (variables, client, _):
        yield variables, client


class Bucket:
    """A new bucket with versioning, as the site's storage. The site's key is denied the operations in `denied`."""

    def __init__(self, settings, variables, client):
        self.client, self.name, self.denied = client, os.urandom(8).hex(), set()
        client.create_bucket(Bucket=self.name)
        client.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": "Enabled"})
        options = {"endpoint_url": variables["S3_ENDPOINT_URL"], "region_name": "us-east-1", "location": "site"}
        keys = {"access_key": "dummy", "secret_key": "dummy"}
        use_storage(settings, "challenge.storage_s3.PrivateBucketStorage", bucket_name=self.name, **options, **keys)

    def judge(self, params, model, **_):
        """Answer as IAM does for a key that is limited to the prefix."""
        from botocore.exceptions import ClientError

        operation = model.name + ("Version" if "VersionId" in params else "")
        if operation in self.denied or not params.get("Key", params.get("Prefix", "")).startswith("site/"):
            answer = {"Error": {"Code": "AccessDenied"}, "ResponseMetadata": {"HTTPStatusCode": 403}}
            raise ClientError(answer, model.name)

    def contents(self):
        versions = self.client.list_object_versions(Bucket=self.name)
        uploads = self.client.list_multipart_uploads(Bucket=self.name).get("Uploads", [])
        return [entry["Key"] for entry in [*versions.get("Versions", []), *versions.get("DeleteMarkers", []), *uploads]]


@pytest.fixture
def bucket(settings, s3, monkeypatch):
    from botocore import handlers

    bucket = Bucket(settings, *s3)
    # The site makes a client in each thread, and each gets these handlers.
    with_policy = [*handlers.BUILTIN_HANDLERS, ("before-parameter-build.s3", bucket.judge)]
    monkeypatch.setattr(handlers, "BUILTIN_HANDLERS", with_policy)
    return bucket


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def erase(contest, operation="archive"):
    """Erase through the form, and return what Home then says."""
    admin = Admin.of(contest)
    admin.do(f"settings/{operation}/", erase="all", slug=contest.slug)
    return admin.read()


def cleanfiles(*flags):
    output = io.StringIO()
    call_command("cleanfiles", *flags, stdout=output)
    return output.getvalue()


def with_leftovers(site):
    """A finished contest with a refused dataset version, a refused run, and a file whose process died."""
    contest = start_contest(site)
    admin = Admin.of(contest)
    contest.enter(Ash=10)
    contest.enter(Ash=11)
    contest.enter(Ash=12)
    contest.send("Birch", {"run.csv": f"id,label\n{NOTE_TEXT},yes\n"})
    run = named(zipped(answers(13)), "run.zip")
    assert "no free slot" in admin.refused("runs/upload/", task=contest.main.pk, team=contest.teams["Ash"].pk, file=run)
    unlabelled = named(gold_table().replace(",yes\n", ",\n").encode(), "test.csv")
    admin.refused(f"datasets/{contest.main.datasets.get().pk}/version/", file=unlabelled)
    write_file(contest.challenge, "dataset", "test.csv", io.BytesIO(gold_table().encode()))
    contest.finish()
    return contest


def test_no_note_is_left_on_the_disk_or_in_the_database(disk, site):
    contest = with_leftovers(site)
    assert "were erased" in erase(contest)
    assert files_in(disk) == []
    models = backed_up_models(apps)
    assert not [row for model in models for row in dump_rows(model) if NOTE_TEXT.encode() in row]
    assert cleanfiles("--delete") == "There are no stray files.\n"


def test_the_challenges_uploads_go_from_the_inbox(disk, site, settings, tmp_path_factory):
    contest = start_contest(site)
    settings.HOME = tmp_path_factory.mktemp("home")
    for folder in (inbox.RESPONSES, inbox.UNREADABLE):
        inbox_path(folder).mkdir(parents=True)
        for slug in (contest.slug, f"not-{contest.slug}"):
            inbox.Arrival(timezone.now(), "abc", 1, slug).path(folder).write_text(NOTE_TEXT)
    assert "were erased" in erase(contest)
    assert [path.suffix for path in files_in(settings.HOME / "inbox")] == [f".not-{contest.slug}"] * 2


def test_another_challenges_files_stay(disk, site):
    contest = start_contest(site)
    root = Admin(site.user("root", admin=True))
    root.do("new/copy/", source=contest.challenge.pk, title="Next", slug="next", start="2028-05-01")
    erase(contest)
    others = Challenge.objects.get(slug="next").files.all()
    assert {disk / stored.key for stored in others} == set(files_in(disk)) != set()


def test_a_challenge_that_is_refused_leaves_no_file(disk, site):
    contest = start_contest(site)
    before = files_in(disk)
    text = contest.definition.read_text().replace('"tiny"', '"early"').replace("due + 48h", "start + 1h")
    contest.definition.write_text(text)
    with pytest.raises(CommandError, match="gold"):
        call_command("load", contest.definition)
    assert sorted(files_in(disk)) == sorted(before)


def test_a_file_that_arrives_after_erasing_is_not_kept(disk, site):
    contest = start_contest(site)
    as_it_was = contest.challenge
    erase(contest)
    with pytest.raises(Refusal, match="were erased"):
        write_file(as_it_was, "run", "run.zip", io.BytesIO(b"late"))
    assert files_in(disk) == []


def test_files_of_0_1_are_erased_and_its_strays_are_reported_until_cleaned(disk, site):
    contest = start_contest(site)
    stored = StoredFile.objects.first()
    old_key = storages["private"].save("de/" + "f" * 38, ContentFile((disk / stored.key).read_bytes()))
    StoredFile.objects.filter(pk=stored.pk).update(key=old_key)
    storages["private"].save(STRAY_OF_0_1, ContentFile(NOTE_TEXT.encode()))
    os.utime(disk / STRAY_OF_0_1, ((timezone.now() - timedelta(days=2)).timestamp(),) * 2)

    assert "holds 1 file of no challenge" in Admin.of(contest).read("settings/archive/")
    home = erase(contest)
    assert "holds 1 file of no challenge" in home and "were erased" not in home
    assert files_in(disk) == [disk / STRAY_OF_0_1]
    assert STRAY_OF_0_1 in cleanfiles("--delete")
    assert files_in(disk) == []
    assert "were erased" in erase(contest, "erase")


def test_cleanfiles_does_not_take_a_newer_sites_files_for_an_erased_sites_strays(disk, site):
    erase(start_contest(site))
    storages["private"].save(STRAY_OF_0_1, ContentFile(b"another site's"))
    os.utime(disk / STRAY_OF_0_1, ((timezone.now() + timedelta(days=1)).timestamp(),) * 2)
    site.clock.shift(timedelta(days=3))
    with pytest.raises(CommandError, match="names none of the stored files"):
        cleanfiles("--delete")
    assert STRAY_OF_0_1 in cleanfiles("--delete", "--trust-database")


def test_erasing_says_that_it_stopped_and_can_be_repeated(disk, site):
    contest = start_contest(site)
    away = disk.rename(disk.with_name(f"{disk.name}-away"))
    assert "Erasing stopped" in erase(contest)
    away.rename(disk)
    assert "were erased" in erase(contest, "erase")
    assert files_in(disk) == []


def test_nothing_that_needs_an_erased_file_can_be_started(disk, site):
    contest = start_contest(site)
    admin = Admin.of(contest)
    contest.enter(Ash=18, Birch=16, Cedar=14)
    contest.teams["Late"] = contest.team("Late")
    admin.do(f"runs/{contest.runs['Birch'].pk}/disqualify/")
    contest.go("due", minutes=1)
    contest.enter(Late=20)
    contest.finish()
    erase(contest)

    Run.objects.filter(pk=contest.runs["Cedar"].pk).update(work=Job.Work.FAILED)
    for team, operation in [("Birch", "reinstate"), ("Late", "admit"), ("Cedar", "retry")]:
        page = f"runs/{contest.runs[team].pk}/"
        assert f"{page}{operation}/" not in admin.get(page).text
        assert "were erased" in admin.refused(f"{page}{operation}/")
    corrected = named(gold_table([1]).encode(), "test.csv")
    upload = f"datasets/{contest.main.datasets.get().pk}/version/"
    assert "were erased" in admin.refused(upload, file=corrected)
    Milestone.objects.filter(name="due").update(at=contest.at("due", hours=1))
    admin.do(f"runs/{contest.runs['Cedar'].pk}/disqualify/")
    work()
    assert Run.objects.get(pk=contest.runs["Late"].pk).status == "late"
    contest.press("publish", note="Cedar is out.")
    assert contest.ranks() == [(1, "Ash", 0.9)]


@pytest.mark.processes
def test_no_version_or_unfinished_upload_is_left_in_a_bucket(bucket, site):
    contest = with_leftovers(site)
    unfinished = f"site/{contest.challenge.storage_folder}/{'0' * 38}"
    bucket.client.create_multipart_upload(Bucket=bucket.name, Key=unfinished)
    storages["private"].delete(write_file(contest.challenge, "run", "repeat.zip", io.BytesIO(b"repeat")).key)
    bucket.client.put_object(Bucket=bucket.name, Key="site-two/kept", Body=b"another site's")
    assert "were erased" in erase(contest)
    assert bucket.contents() == ["site-two/kept"]


@pytest.mark.processes
@pytest.mark.parametrize(
    ("denied", "said"),
    [
        ("DeleteObjectVersion", "refused to delete"),
        ("ListObjectVersions", "lacks s3:ListBucketVersions"),
        ("ListMultipartUploads", "lacks s3:ListBucketMultipartUploads"),
    ],
)
def test_what_the_key_may_not_erase_is_said(bucket, site, denied, said):
    contest = start_contest(site)
    bucket.denied = {denied}
    home = erase(contest)
    assert said in home and "were erased" not in home
    assert "Contents" not in bucket.client.list_objects_v2(Bucket=bucket.name)
    bucket.denied = set()
    assert "were erased" in erase(contest, "erase")
    assert bucket.contents() == []


@pytest.mark.processes
@pytest.mark.parametrize("denied", [set(), {"ListObjectsV2"}])
def test_the_health_check_works_with_a_key_that_is_limited_to_the_prefix(bucket, db, denied):
    bucket.denied = denied
    wait_for(lambda: client_of(None).get("/healthz").json()["storage"], "healthy storage")
    bucket.denied = {"ListObjectsV2", "PutObject"}
    with pytest.raises(StorageDenied):
        storages["private"].probe()


@pytest.mark.processes
def test_a_job_that_the_bucket_denies_fails_and_says_why(bucket, site):
    contest = start_contest(site)
    run = contest.send("Ash", 10, scored=False)
    bucket.denied = {"GetObject"}
    for _ in range(3):
        work()
        site.clock.shift(timedelta(minutes=1))
    run.refresh_from_db()
    assert run.work == Job.Work.FAILED
    assert "refuses its key" in words(Admin.of(contest).get(f"runs/{run.pk}/"))
