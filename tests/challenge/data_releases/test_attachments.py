"""Attachments, a release's own agreements and closing time, and its page in the admin."""

import pytest
from django.utils import timezone

from challenge.definition.dump import dump
from challenge.definition.load import load_file
from challenge.models import AuditEntry, Mail, StoredFile
from challenge.refusals import Invalid, Refusal
from challenge.services.tasks import extend
from tests.challenge.data_releases.hosting import brat_notes, dataset, fetch, host, release, task, unzipped
from tests.organizer import Admin
from tests.world import PDF, api_of, client_of, lead_of, named

KIT = """
[agreements.rules]
text = "Invented rules."
[releases.kit]
attachments = ["docs/guidelines.pdf", "starter-kit/"]
agreements = ["rules"]
at = "start"
until = "due"
"""
FILES = brat_notes() | {"docs/guidelines.pdf": PDF, "starter-kit/bin/run.py": "print('invented')\n"}
KIT_PATHS = ["guidelines.pdf", "starter-kit/bin/run.py", "SHA256SUMS"]


@pytest.fixture
def world(site):
    parts = [KIT, dataset("test"), release("texts"), task("main", "brat-entities")]
    return site.once("a kit", lambda: host(site, FILES, *parts))


def page_of(world, name):
    return f"releases/{world.challenge.releases.get(name=name).pk}/"


def test_a_release_without_datasets_needs_its_own_agreement_and_closes(world):
    team = world.team("Heron", signed=False)
    assert "Sign “Rules” first" in fetch(world, team, "kit").text
    assert "Sign “Rules”" in client_of(lead_of(team)).get(world.url()).text
    world.sign(lead_of(team))
    world.go("due", microseconds=-1)
    files = unzipped(fetch(world, team, "kit"))
    assert (list(files), files["guidelines.pdf"]) == (KIT_PATHS, PDF)
    offer = api_of(lead_of(team)).get(world.api("releases/")).json()["results"][0]
    assert (offer["attachments"], offer["agreements"]) == (["guidelines.pdf", "starter-kit/"], ["rules"])
    assert offer["closes_at"] == "2027-05-02T09:00:00Z"

    world.go("due")
    assert api_of(lead_of(team)).get(world.api("releases/kit/download/")).json()["code"] == "closed"


def test_a_dump_loads_as_the_same_release_and_a_copy_has_it_too(world, tmp_path):
    before = list(StoredFile.objects.values_list("key", flat=True))
    path = dump(world.challenge, tmp_path / "dumped")
    load_file(path, timezone.now())
    assert list(StoredFile.objects.values_list("key", flat=True)) == before
    kit = world.challenge.releases.get(name="kit")
    assert (kit.until.name, kit.agreements.get().name) == ("due", "rules")

    root = world.site.user("root", admin=True)
    Admin(root).do("new/copy/", source=world.challenge.pk, slug="again", title="Again", start="2028-05-01")
    copy = kit.__class__.objects.get(challenge__slug="again", name="kit")
    assert list(unzipped(Admin(root, "again").get(f"releases/{copy.pk}/zip/"))) == KIT_PATHS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('until = "due"', 'until = "start"', "would close no later than it opens"),
        ('"starter-kit/"', '"missing/"', "does not exist"),
        ('"starter-kit/"', '"docs/../docs/guidelines.pdf"', "two of them are called “guidelines.pdf”"),
        ('attachments = ["docs/guidelines.pdf", "starter-kit/"]', "", "would be empty"),
        ('["rules"]', '["rule"]', "Did you mean “rules”"),
    ],
)
def test_a_kit_that_makes_no_sense_is_refused(world, old, new, message):
    with pytest.raises(Invalid, match=message):
        world.reload((old, new))


def test_the_admin_attaches_removes_and_refuses(world):
    admin = Admin.of(world)
    page = page_of(world, "kit")
    admin.do(page, attach=[named(b"Invented.", "../faq.txt")], detach=["starter-kit"])
    assert list(unzipped(admin.get(f"{page}zip/"))) == ["faq.txt", "guidelines.pdf", "SHA256SUMS"]
    answers = named(FILES["test/apple.ann"].encode(), "example.ann")
    assert "is the answer file" in admin.refused(page, attach=[answers])


def test_the_page_shows_the_very_zip_before_it_opens_and_logs_its_download(world):
    admin = Admin.of(world)
    page = page_of(world, "texts")
    world.go("start", hours=-1)
    held, _, left_out = admin.read(page).partition("Left out")
    assert all(words in held for words in ["5 files", "test/daisy.txt", "Aspirin eased pain"])
    assert "test/daisy.ann" in left_out
    early = admin.get(f"{page}zip/").getvalue()
    assert AuditEntry.objects.filter(key=AuditEntry.Key.RELEASE_FETCHED, actor=world.organizer).count() == 1
    world.go("start")
    assert fetch(world, world.team("Heron"), "texts").getvalue() == early


def test_attached_answers_wait_for_an_extension_and_stay_on_record(world):
    world.reload(("[datasets.test]", '[releases.key]\nattachments = ["test/"]\nat = "due"\n[datasets.test]'))
    slow, other = world.team("Heron"), world.team("Ibis")
    until = world.at("due", hours=2)
    extend(world.organizer, world.task("main"), slow, until, timezone.now(), "A power cut")
    world.go("due")
    assert (fetch(world, slow, "key").status_code, fetch(world, other, "key").status_code) == (403, 200)
    world.reload(('["test/"]', '["docs/"]'))
    with pytest.raises(Refusal, match="has had the answers"):
        extend(world.organizer, world.task("main"), other, until, timezone.now(), "A power cut")


def test_those_who_hold_a_replaced_attachment_are_mailed_once(world):
    team = world.team("Heron")
    world.team("Ibis")
    unzipped(fetch(world, team, "kit"))
    for _again in range(2):
        Admin.of(world).do(page_of(world, "kit"), attach=named(PDF + b"%Corrected", "guidelines.pdf"))
    (mail,) = Mail.objects.filter(key__startswith="attachment:")
    assert (mail.to, "“guidelines.pdf”" in mail.body) == (lead_of(team).email, True)
