from django.core.files.base import ContentFile
from django.core.files.storage import storages

from tests.organizer import Admin, files_of, zipped
from tests.world import work


def test_a_sound_challenge_has_no_findings_once_mail_and_a_worker_run(i2b2, settings):
    admin = Admin.of(i2b2)
    page = admin.read("readiness/")
    assert "No worker is running" in page and "no mail server" in page
    settings.MAIL_FOLDER = None
    work()
    page = admin.get("readiness/").text
    assert page.count('class="badge') - 1 == page.count(">Ready<") == 7


def test_faults_of_the_set_up_are_named(site):
    world = site.starter(
        "i2b2-2010",
        ('files = ["txt"]\nat = "test-data"', 'files = ["txt"]\nat = "concepts-due"'),
        ('datasets = ["training-1"]\nopens', 'datasets = ["test"]\nopens'),
    )
    admin, datasets = Admin.of(world), world.challenge.datasets
    test = files_of(world, "test")
    stem = min(test).split(".")[0]
    leaked = {f"leaked.{kind}": test[f"{stem}.{kind}"] for kind in ("txt", "con")}
    admin.do(
        f"datasets/{datasets.get(name='training-1').pk}/version/", file=zipped(files_of(world, "training-1") | leaked)
    )
    page = admin.read("readiness/")
    assert "11 of the 12 texts of task “concepts” are not released before it is due" in page
    assert f"carries answers for 1 of its documents: {stem}" in page
    assert "Task “practice” is scored on 12 of the 12 documents of the blind task “concepts”" in page

    key = datasets.get(name="test").version.file.key
    storages["private"].delete(key)
    assert "cannot be read from storage" in admin.read("readiness/")
    storages["private"].save(key, ContentFile(b"damaged"))
    assert "The gold of task “concepts” fails its checks" in admin.read("readiness/")
