"""What docs/first-challenge.md and docs/organizers.md describe, in Chromium."""

import pytest
from playwright.sync_api import expect

from challenge.models import Challenge
from challenge.starters import write_starter
from tests.browser import scrolls_sideways, serious_violations, sign_in
from tests.organizer import files_of, zipped
from tests.world import START, World, client_of, lead_of, work

pytestmark = pytest.mark.slow


def test_an_organizer_sets_up_the_template_extends_a_team_and_corrects_the_gold(live_server, site, page, settings):
    settings.SESSION_COOKIE_AGE = 365 * 86400
    root = site.user("root", admin=True)
    sign_in(page, live_server.url, root.email)

    def follow(*names):
        for name in names:
            page.get_by_role("link", name=name, exact=True).first.click()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def shows(text):
        expect(page.locator("main")).to_contain_text(text)

    follow("Admin", "Start from a template")
    page.get_by_label("i2b2-2010:").check()
    page.get_by_label("Title").fill("An invented challenge")
    page.get_by_label("Slug").fill("invented")
    page.get_by_label("Time zone").select_option("America/New_York")
    page.get_by_label("Start date").fill(str(START))
    press("Create")
    follow("Make public")
    press("Make public")
    shows("These readiness checks fail")
    shows("still hold invented sample data")
    press("Confirm")
    shows("The challenge is public.")
    work()
    assert Challenge.objects.get().timezone == "America/New_York"

    follow("Set-up", "Tasks", "Concept extraction")
    expect(page.get_by_label("Trigger")).to_be_hidden()
    page.get_by_label("Format").select_option("brat-events")
    expect(page.get_by_label("Trigger")).to_be_visible()

    # The same arguments write the same sample data, from which the teams make their runs.
    world = World(site, write_starter("i2b2-2010", site.folder, START), "invented", root)
    world.go("test-data")
    owls, larks = world.team("Owls"), world.team("Larks")
    world.submit(larks, "concepts", skill=0.6)

    follow("Home", "Extend one team")
    page.get_by_label("Team").select_option(label="Owls")
    page.get_by_label("Task", exact=True).select_option(str(world.task("concepts").pk))
    page.get_by_label("New deadline").fill("2027-07-23T15:00")
    page.get_by_label("Reason").fill("Their cluster lost power")
    press("Extend a team")
    shows("Other teams get it Fri 23 Jul 2027, 09:00 EDT.")
    press("Confirm")
    shows("Owls can submit to “Concept extraction” until Fri 23 Jul 2027, 15:00 EDT.")

    world.go("concepts-due", hours=2)
    gold = world.url("releases/concept-gold/download/")
    assert [client_of(lead_of(team)).get(gold).status_code for team in (owls, larks)] == [403, 200]
    run = world.submit(owls, "concepts", skill=0.9)
    assert run.status == "counted"
    work()
    run.refresh_from_db()
    old = run.evaluation

    files = files_of(world, "test")
    emptied = {name: "" for name in sorted(files)[:4] if not name.endswith(".txt")}
    follow("Home", "Correct the gold, or replace a file", "Test records", "Upload a new version")
    upload = {"name": "test.zip", "mimeType": "application/zip", "buffer": zipped(files | emptied).read()}
    page.get_by_label("File", exact=True).set_input_files(upload)
    page.get_by_label("Change note").fill("One record had another's annotations")
    press("Upload a new version")
    shows("2 of 2 runs to go")
    work()
    follow("Look again")
    new = run.evaluations.last()
    assert new.f1 < old.f1
    expect(page.get_by_role("row", name="Owls")).to_contain_text(f"{new.f1 - old.f1:+.4f}")
    correction = page.url
    follow("Apply")
    press("Apply")
    shows("The correction is applied.")
    run.refresh_from_db()
    assert run.evaluation == new and list(run.evaluations.all()) == [old, new]

    follow("Records")
    shows("Their cluster lost power")
    shows("correction applied")

    home = f"{live_server.url}/admin/challenges/invented/"
    page.set_viewport_size({"width": 390, "height": 800})
    for url, scheme in [
        (home, "light"),
        (home + "dashboard/", "dark"),
        (home + "teams/", "light"),
        (correction, "dark"),
    ]:
        page.emulate_media(color_scheme=scheme)
        page.goto(url)
        assert not scrolls_sideways(page), url
        assert serious_violations(page) == []
