from datetime import UTC, datetime

from django.core.files.base import ContentFile
from django.core.files.storage import storages

from challenge.models import Challenge
from scoring import Criterion
from scoring.formats import BUILT_IN
from scoring.formats.i2b2_concepts import I2b2Concepts
from tests.organizer import Admin, files_of, zipped
from tests.world import api_of, lead_of, work


def test_a_sound_challenge_has_no_findings_once_mail_and_a_worker_run(i2b2, settings):
    assert "These agreements still have their sample text: dua" in Admin.of(i2b2).read("readiness/")
    admin = Admin.of(i2b2)
    admin.do(f"agreements/{i2b2.challenge.agreements.get().pk}/", text="I agree.")
    admin.do("settings/", description="All records here are invented and describe no real person.")
    page = admin.read("readiness/")
    assert "“are invented and describe no real person” in the description" in page
    assert "“these rules are a sample” in the rules" in page
    assert "These pages still have their sample text: call, guidelines" in page
    assert "Nobody reads the sample contact address" in page and "The citation is still the sample" in page
    i2b2.challenge.pages.all().delete()
    admin.do("settings/", contact="", take_inquiries="", citation_title="", citation_authors="")
    assert "A team whose upload is late cannot reach you" in admin.read("readiness/")
    admin.do("settings/", description="Find the concepts.", rules="Play fair.", contact="chairs@example.org")
    page = admin.read("readiness/")
    assert "No worker is running" in page and "no mail server" in page
    settings.MAIL_FOLDER = None
    work()
    page = admin.get("readiness/").text
    assert page.count('class="badge') - 1 == page.count(">Ready<") == 9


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
    saved = admin.do(
        f"datasets/{datasets.get(name='training-1').pk}/version/", file=zipped(files_of(world, "training-1") | leaked)
    )
    assert "carries answers for 1 of its documents" in saved
    page = admin.read("readiness/")
    assert "11 of the 12 texts of task “concepts” are not released before it is due" in page
    assert f"carries answers for 1 of its documents: {stem}" in page
    assert "Task “practice” is scored on 12 of the 12 documents of the blind task “concepts”" in page

    key = datasets.get(name="test").version.file.key
    storages["private"].delete(key)
    assert "cannot be read from storage" in admin.read("readiness/")
    storages["private"].save(key, ContentFile(b"damaged"))
    assert "The gold of task “concepts” fails its checks" in admin.read("readiness/")


class Lossy(I2b2Concepts):
    """A faulty plug-in. The built-in formats always match gold with itself."""

    name = "lossy"
    criteria = [Criterion("first", lambda gold, predicted: list(zip(gold, predicted, strict=True))[:1])]
    breakdowns = ()


def test_gold_that_no_run_could_match_is_named(site, monkeypatch):
    monkeypatch.setitem(BUILT_IN, Lossy.name, Lossy)
    root = site.user("root", admin=True)
    Admin(root).do("new/", title="Invented", slug="own", timezone="UTC")
    challenge, admin = Challenge.objects.get(), Admin(root, "own")
    assert "There is no task yet" in admin.read("readiness/")
    opens, due = (
        challenge.milestones.create(name=f"day-{day}", at=datetime(2027, 5, day, tzinfo=UTC)) for day in (1, 2)
    )
    two = 'c="Invented" 1:0 1:0||t="test"\nc="fever" 1:1 1:1||t="problem"\n'
    for name, concepts, format in [("bare", "", "i2b2-concepts"), ("lossy", two, Lossy.name)]:
        admin.do("datasets/add/", name=name, file=zipped({"a.txt": "Invented fever .\n", "a.con": concepts}))
        dataset = challenge.datasets.get(name=name)
        admin.do("tasks/add/", name=name, format=format, datasets=[dataset.pk], opens=opens.pk, due=due.pk)
    page = admin.read("readiness/")
    assert "The gold of task “bare” has nothing to find" in page
    assert "The gold of task “lossy” scores F1 0.5000 against itself" in page


def test_a_copy_is_still_known_as_sample_data_and_has_no_old_retraction(site, small_templates):
    root = site.user("root", admin=True)
    Admin(root).do("new/template/", template="i2b2-2010", start="2027-04-22", title="First", slug="first")
    source = Challenge.objects.get()
    Admin(root, "first").do(f"releases/{source.releases.get(name='training-2').pk}/retract/", reason="A bad file")
    created = Admin(root).do("new/copy/", source=source.pk, start="2028-01-10", title="Again", slug="again")
    assert "was retracted in “First” (A bad file). The copy offers it" in created
    assert not Challenge.objects.get(slug="again").releases.exclude(retracted_at=None).exists()
    assert "still hold invented sample data: training-1, training-2, test" in Admin(root, "again").read("readiness/")


def test_the_change_notes_of_a_draft_are_not_shown_to_participants(site):
    world = site.starter("i2b2-2010", ('status = "public"', 'status = "draft"'))
    admin = Admin.of(world)
    path = f"datasets/{world.challenge.datasets.get(name='training-1').pk}/version/"

    def replace(note):
        admin.do(path, file=zipped({"a.txt": f"{note} .\n", "a.con": ""}), reason=note)

    def notes():
        return api_of(lead).get(world.api("releases/")).json()["results"][0]["change_notes"]

    replace("Among ourselves")
    admin.do("settings/open/")
    lead = lead_of(world.team("Heron"))
    world.download(lead, "training-1")
    assert notes() == []
    replace("For everyone")
    assert notes() == ["For everyone"]


def test_the_lists_show_readable_titles_and_the_names_that_refusals_use(n2c2):
    admin = Admin.of(n2c2)
    assert "Subtasks A and B due ab-due" in admin.read("timeline/")
    assert "Subtask A: extraction a " in admin.read("tasks/")
    assert "Test notes for subtask A a-texts" in admin.read("releases/")
