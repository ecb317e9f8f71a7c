import errno
import io
import os
import threading
import time
from datetime import timedelta

import pytest
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.utils import timezone

from challenge.models import Mail, StoredFile
from challenge.services.files import write_file
from challenge.services.jobs import JobKind
from challenge.storage import StorageUnavailable
from tests.world import work

pytestmark = pytest.mark.both_databases


def queued_mail(perform):
    kind = JobKind("challenge.services.mail.SENDING", Mail, perform)
    mail = Mail.objects.create(key="test", to="ada@example.org", subject="s", body="b", created_at=timezone.now())
    kind.enqueue(mail, timezone.now())
    return kind, mail


@pytest.mark.parametrize("outage", [StorageUnavailable(), OperationalError(), OSError(errno.ENOSPC, "full")])
def test_an_outage_costs_a_job_no_try(site, outage):
    def perform(mail):
        raise outage

    kind, mail = queued_mail(perform)
    for _ in range(5):
        kind.run(mail.pk)
        site.clock.shift(60)
    mail.refresh_from_db()
    assert (mail.work, mail.attempts, mail.error.startswith("The site")) == ("queued", 0, True)


def test_a_job_that_outlasts_its_lease_is_not_taken_from_a_living_worker(transactional_db, settings):
    settings.JOB_LEASE_SECONDS = 1
    finish, written = threading.Event(), []
    kind, mail = queued_mail(lambda mail: finish.wait(30) and (lambda: written.append(mail.pk)))
    worker = threading.Thread(target=lambda: (kind.run(mail.pk), connection.close()))
    worker.start()
    time.sleep(1.6)
    kind.recover(timezone.now())
    finish.set()
    worker.join()
    mail.refresh_from_db()
    assert (mail.work, mail.attempts, written) == ("done", 1, [mail.pk])


def test_a_worker_that_lost_its_job_writes_nothing(site):
    written = []

    def perform(mail):
        if mail.attempts == 1:  # It stalls, and another worker takes over and finishes.
            site.clock.shift(3600)
            kind.recover(timezone.now())
            kind.run(mail.pk)
        return lambda: written.append(mail.attempts)

    kind, mail = queued_mail(perform)
    kind.run(mail.pk)
    assert written == [2]


def test_a_run_is_on_disk_before_its_receipt(i2b2, monkeypatch):
    team, synced, fsync = i2b2.team("Heron"), [], os.fsync
    i2b2.go("test-data")
    monkeypatch.setattr(os, "fsync", lambda descriptor: (fsync(descriptor), synced.append(os.fstat(descriptor))))
    path = storages["private"].path(i2b2.submit(team, "concepts").file.key)
    sizes = {status.st_ino: status.st_size for status in synced}
    assert sizes[os.stat(path).st_ino] == os.stat(path).st_size
    assert os.stat(os.path.dirname(path)).st_ino in sizes


def test_health_follows_the_worker(site, client):
    assert client.get("/healthz").status_code == 503
    work()
    assert client.get("/healthz").status_code == 200
    site.clock.shift(60)
    assert client.get("/healthz").json() == {"database": True, "storage": True, "worker": False}


def test_only_old_files_that_no_row_names_are_cleaned(site, settings, tmp_path):
    private = {**settings.STORAGES["private"], "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = {**settings.STORAGES, "private": private}
    challenge, storage = site.starter("i2b2-2010").challenge, storages["private"]
    old, young = (write_file(challenge, "run", "run.zip", io.BytesIO(b"stray")).key for _ in range(2))
    named = list(StoredFile.objects.values_list("key", flat=True))
    for key, age in [(young, 1), (old, 25), *((key, 25) for key in named)]:
        os.utime(storage.path(key), ((timezone.now() - timedelta(hours=age)).timestamp(),) * 2)
    call_command("cleanfiles")
    assert storage.exists(old)
    call_command("cleanfiles", "--delete")
    assert {key for key, _, _ in storage.inventory()} == {young, *named}

    for stored in StoredFile.objects.all():  # As if DATABASE_URL named another site's database.
        StoredFile.objects.filter(pk=stored.pk).update(key=f"other-{stored.pk}")
    with pytest.raises(CommandError, match="names none of the stored files"):
        call_command("cleanfiles", "--delete")
