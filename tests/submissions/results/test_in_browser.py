"""The result pages in Chromium, under the site's content security policy."""

from xml.etree import ElementTree

from tests.browser import scrolls_sideways, serious_violations, sign_in
from tests.submissions.results.contest import start_contest
from tests.world import work

ODD_NAME = "<b>Ash</b> & <a href='/x'>co</a>"
FIGURES = {"": 1, "significance/": 1, "analysis/": 2, "compare/": 1}


def test_an_organizer_previews_and_publishes_and_every_figure_is_drawn_and_saved(site, live_server, page):
    contest = start_contest(site, ('results = "results"\n', ""))
    contest.enter(**{ODD_NAME: 18, "2010": 17, "Cherry": 6})
    contest.close()
    errors, task = [], live_server.url + contest.url("tasks/main/")
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("dialog", lambda dialog: dialog.accept())
    page.set_viewport_size({"width": 390, "height": 800})

    sign_in(page, live_server.url, contest.organizer.email)
    page.goto(f"{task}publishing/")
    assert page.get_by_role("link", name="Preview the result pages").is_visible()
    page.get_by_role("button", name="Publish edition 1").click()
    page.get_by_text("Edition 1 is published").wait_for()
    work()

    for address, figures in reversed(FIGURES.items()):
        page.goto(f"{task}results/{address}")
        page.get_by_role("button", name="SVG").nth(figures - 1).wait_for()
        drawn = page.locator("figure", has=page.locator(".point, .hm image"))
        assert page.locator("figure").count() == drawn.count() == figures
        assert not scrolls_sideways(page)
    assert page.locator(".ytick").all_text_contents() == [ODD_NAME, "2010", "Cherry"]

    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        saved[kind] = download.value.path().read_bytes()
    assert ODD_NAME in ElementTree.fromstring(saved["SVG"]).itertext()
    assert saved["PNG"].startswith(b"\x89PNG")
    assert errors == []

    violations = serious_violations(page)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{task}runs/{contest.runs['Cherry'].pk}/errors/20/")
    assert violations + serious_violations(page) == []
