"""The organizers' own pages, with their images, the logo and the citation."""

from datetime import date

import pytest
from django.core.files.storage import storages
from django.utils import timezone

from challenge.definition.create import copy_of
from challenge.definition.dump import dump
from challenge.definition.load import load_file
from challenge.markup import page_html
from challenge.models import Challenge, StoredFile
from challenge.refusals import Invalid
from challenge.services.status import delete_draft
from submissions.services.archive import unerased_files
from tests.organizer import Admin, words
from tests.world import PNG, api_of, client_of, lead_of, named

pytestmark = pytest.mark.both_databases

JPEG = b"\xff\xd8\xff invented"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
DEFINITION = """
slug = "small"
status = "public"
contact = "chairs@example.org"
logo = "logo.png"

[citation]
title = "An invented overview"
authors = ["Doe, Jo", "The Invented Group"]
year = 2027
doi = "https://doi.org/10.1234/abcd"

[pages.call]
title = "Call for systems"
text_file = "call.md"
images = ["figures/the plan.png"]

[pages.guide]
audience = "participants"
text = "Zebra guidance ![An example](example.png)"
images = ["example.png"]
"""
CALL = "# Dates\r\n\r\nCafé ![The plan](figures/the%20plan.png)\r\n"


@pytest.fixture
def world(site):
    def build():
        folder = site.folder / "small"
        (folder / "figures").mkdir(parents=True)
        (folder / "challenge.toml").write_text(DEFINITION)
        (folder / "call.md").write_bytes(CALL.encode("utf-8-sig"))
        (folder / "logo.png").write_bytes(PNG)
        (folder / "figures/the plan.png").write_bytes(PNG + b" plan")
        (folder / "example.png").write_bytes(JPEG)
        (folder / "drawing.png").write_bytes(SVG)
        return site.load(folder / "challenge.toml")

    return site.once("pages", build)


def path_of(world, name):
    return f"pages/{world.challenge.pages.get(name=name).pk}/"


def test_the_public_gets_the_public_page_the_logo_the_contact_and_the_citation(world, client):
    overview = client.get(world.url()).text
    assert "Call for systems" in overview and "pages/guide" not in overview
    assert "mailto:chairs@example.org" in overview
    assert "Doe, Jo; The Invented Group. 2027. An invented overview." in overview
    assert 'href="https://doi.org/10.1234/abcd"' in overview
    page = client.get(world.url("pages/call/")).text
    assert "<h2>Dates</h2>" in page
    assert f'Café <img src="{world.url("pages/call/the%20plan.png")}" alt="The plan"' in page
    assert client.get(world.url("pages/call/the%20plan.png")).getvalue() == PNG + b" plan"

    described = client.get(world.api()).json()
    assert (described["contact"], described["citation"]["doi"]) == ("chairs@example.org", "10.1234/abcd")
    logo = client.get(described["logo"])
    assert logo.getvalue() == PNG
    assert client.get(described["logo"], headers={"If-None-Match": logo["ETag"]}).status_code == 304
    assert [each["name"] for each in client.get(world.api("pages/")).json()["results"]] == ["call"]


def test_a_page_for_participants_and_its_image_are_theirs_alone(world, client):
    team = world.team("Heron")
    member = client_of(lead_of(team))
    image_url = api_of(lead_of(team)).get(world.api("pages/guide/")).json()["images"][0]["url"]
    urls = [world.url("pages/guide/"), world.url("pages/guide/example.png"), world.api("pages/guide/"), image_url]
    assert [member.get(url).status_code for url in urls] == [200] * 4
    assert [client.get(url).status_code for url in urls] == [302, 404, 401, 401]
    assert client.get(world.url("pages/call/example.png")).status_code == 404
    world.challenge.teams.update(status="pending")
    assert [member.get(url).status_code for url in urls] == [403, 404, 403, 403]


def test_an_image_is_sent_as_what_it_is_and_can_run_nothing(world):
    response = client_of(world.organizer).get(world.url("pages/guide/example.png"))
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert "sandbox" in response["Content-Security-Policy"]
    assert response.getvalue() == JPEG


def test_a_text_stays_text_and_loads_nothing_from_elsewhere():
    text = "<script>a</script> [b](javascript:c) ![<i>d](https://example.org/e.png) ![f](data:image/png;base64,AA)"
    html = page_html(text, {"e.png": "/e.png"})
    assert html == "<p>&lt;script&gt;a&lt;/script&gt; [b](javascript:c) &lt;i&gt;d f</p>\n"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"logo.png"', '"drawing.png"', "logo: “drawing.png” is not a PNG, JPEG, GIF or WebP image"),
        ('["example.png"]', '["lost.png"]', "pages.guide: Cannot read"),
        ('["example.png"]', "[]", "pages.guide: The text shows the image “example.png”, which is not among"),
        ('["example.png"]', '["example.png", "./example.png"]', "Two of the images are called “example.png”"),
        ('text_file = "call.md"', "", "pages.call: give either text or text_file"),
        ("chairs@example.org", "chairs", "contact: write one email address"),
        ("https://doi.org/10.1234/abcd", "abcd", "DOI is not one"),
        ("year = 2027", 'url = "javascript:a"', "URL is not one"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(world, old, new, cause):
    with pytest.raises(Invalid, match=cause):
        world.reload((old, new))
    assert world.challenge.files.count() == 3


def test_loading_again_stores_nothing_and_makes_no_page_public(world):
    keys = set(world.challenge.files.values_list("key"))
    world.reload(('audience = "participants"\n', ""))
    assert set(world.challenge.files.values_list("key")) == keys
    assert not world.challenge.pages.get(name="guide").is_public
    world.definition.write_text('slug = "small"')
    world.reload()
    challenge = world.challenge
    assert (challenge.pages.count(), challenge.files.count(), challenge.citation, challenge.contact) == (0, 0, None, "")


def contents(challenge):
    pages = []
    for page in challenge.pages.all():
        images = [(image.name, image.file.sha256) for image in page.images.all()]
        pages.append((page.name, page.title, page.text, page.audience, images))
    return challenge.contact, challenge.citation, challenge.logo.sha256, pages


def test_a_dump_and_a_copy_have_it_all(world, site):
    before = contents(world.challenge)
    root = site.user("root", admin=True)
    copy, edit = copy_of(root, world.challenge, date(2028, 1, 1), "copy", "Copy", timezone.now())
    assert contents(copy) == before
    assert "The pages and the citation are copied as they are" in edit.warnings[-1]
    path = dump(copy, site.folder / "dump")
    delete_draft(root, copy, timezone.now(), "Only a trial")
    assert StoredFile.objects.count() == 3
    load_file(path, timezone.now())
    assert contents(Challenge.objects.get(slug="copy")) == before


def test_an_organizer_previews_writes_and_deletes_a_page(world, client):
    admin = Admin.of(world)
    page = {"name": "venue", "text": "Here: ![A map](map.png)"}
    preview = admin.post("pages/preview/", **page, new_images=[named(PNG, "map.png"), named(SVG, "a.svg")])
    assert 'src="data:image/png;base64,' in preview.text
    assert "“a.svg” is not a PNG" in words(preview)
    assert "which is not among the page's images (it has none)" in admin.refused("pages/add/", **page)
    assert "larger than the limit" in admin.refused(
        "pages/add/", **page, new_images=named(PNG + bytes(6 << 20), "b.png")
    )
    assert world.challenge.files.count() == 3

    admin.do("pages/add/", **page, new_images=named(PNG, "map.png"))
    assert [each.name for each in world.challenge.pages.all()] == ["call", "guide", "venue"]
    admin.do(path_of(world, "venue"), new_images=named(JPEG, "map.png"))
    assert client.get(world.url("pages/venue/map.png")).getvalue() == JPEG
    admin.do(path_of(world, "venue") + "delete/")
    assert world.challenge.files.count() == 3
    assert "Anyone can then see" in words(admin.send(path_of(world, "guide"), audience="public"))


def test_an_organizer_changes_the_logo_and_the_citation(world, client):
    admin = Admin.of(world)
    assert "Nothing was changed" in admin.do("settings/")
    assert "needs a title and at least one author" in admin.refused("settings/", citation_authors="")
    admin.do("settings/", new_logo=named(JPEG, "new.jpg"), citation_authors="Roe, Al\r\nDoe, Jo")
    assert client.get(world.url("logo")).getvalue() == JPEG
    assert world.challenge.citation.authors == ["Roe, Al", "Doe, Jo"]
    admin.do("settings/", no_logo="on")
    assert client.get(world.url("logo")).status_code == 404
    assert world.challenge.files.count() == 2


def test_erasing_takes_the_pages_for_participants_and_leaves_the_public_ones(world, client):
    admin = Admin.of(world)
    key = world.challenge.files.get(name="example.png").key
    admin.do("settings/archive/", erase="all", slug="small")
    assert not storages["private"].exists(key)
    assert [page.name for page in world.challenge.pages.all()] == ["call"]
    assert not unerased_files(world.challenge).exists()
    admin.do(path_of(world, "call"), title="Proceedings")
    assert client.get(world.url("pages/call/the%20plan.png")).getvalue() == PNG + b" plan"
    assert client.get(world.url("logo")).getvalue() == PNG
