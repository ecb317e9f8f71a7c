import base64

import pytest
from playwright.sync_api import expect

from submissions.models import Run
from tests.browser import choose_run, scrolls_sideways, serious_violations, sign_in, submit_run
from tests.world import PASSWORD, lead_of, work

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def window(page, live_server, i2b2):
    """A signed-in participant on the page of the open task."""
    team = i2b2.team("Heron")
    i2b2.go("test-data")
    sign_in(page, live_server.url, lead_of(team).email)
    page.goto(live_server.url + i2b2.url("tasks/concepts/"))
    return team


@pytest.mark.parametrize("scripts", [True, False], ids=["desktop", "phone without JavaScript"])
def test_a_newcomer_follows_the_next_step_from_sign_up_to_a_receipt(new_context, live_server, site, scripts):
    world = site.starter("i2b2-2010", ("approve_teams = true", "approve_teams = false"))
    world.go("test-data", hours=1)
    page = new_context(java_script_enabled=scripts, **({} if scripts else {"viewport": PHONE})).new_page()
    errors = []
    page.on("pageerror", errors.append)
    step = page.locator("#next-step")

    page.goto(live_server.url + world.url())
    step.get_by_role("link", name="Sign up").click()
    page.get_by_label("Email").fill("newcomer@example.org")
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Sign Up").click()
    step.get_by_role("link", name="Create a team").click()
    page.get_by_label("Team name").fill("Heron")
    page.keyboard.press("Enter")
    step.get_by_role("link", name="Read and sign").click()
    page.get_by_label("Your full name").fill("Invented Name")
    page.keyboard.press("Enter")
    expect(step).to_contain_text("Download “Test records”")
    expect(step).to_contain_text("0 of 3 runs used")
    with page.expect_download():
        step.get_by_role("link", name="Download").click()
    if not scripts:
        page.reload()
    step.get_by_role("link", name="Upload a run").click()

    page.get_by_label("Name of this run").fill("First try")
    choose_run(page, world.faulty_bytes("concepts"))
    page.get_by_role("button", name="Submit this run").click()
    expect(page.locator("[data-outcome]")).to_contain_text("No slot was used")
    expect(page.locator(".problems .place").first).to_contain_text(", line ")
    expect(page.get_by_label("Name of this run")).to_have_value("First try")
    choose_run(page, world.run_bytes("concepts"))
    page.get_by_role("button", name="Check without submitting").click()
    expect(page.locator("[data-outcome]")).to_contain_text("passes the check")
    submit_run(page, world.run_bytes("concepts"))
    expect(page.locator("#receipt")).to_contain_text("1 of 3")
    assert Run.objects.get(status="counted").name == "First try"
    assert errors == []


def test_a_dropped_file_and_a_double_click_make_one_run(page, i2b2, window):
    transfer = page.evaluate_handle(
        """content => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.from(atob(content), c => c.charCodeAt(0))], "dropped.zip"));
            return transfer;
        }""",
        base64.b64encode(i2b2.run_bytes("concepts")).decode(),
    )
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": transfer})
    expect(page.locator("[data-track]")).to_have_text("This run will rank in the public track.")
    page.get_by_label("Other resources").fill("Our own notes")
    expect(page.locator("[data-track]")).to_have_text("This run will rank in the private track.")
    page.get_by_role("button", name="Submit this run").dblclick()
    expect(page.locator("#receipt")).to_contain_text("Private resources")
    assert Run.objects.get().file.name == "dropped.zip"


def test_a_file_that_is_too_large_is_never_sent(page, settings, window):
    settings.LIMITS = type(settings.LIMITS)(upload_bytes=2**20)
    page.reload()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    choose_run(page, bytes(2**21))
    page.get_by_role("button", name="Submit this run").click()
    expect(page.locator("[data-outcome]")).to_contain_text("run.zip is 2.0 MB, and the limit is 1.0 MB")
    assert posts == []


def test_a_release_appears_by_itself_on_the_servers_clock(new_context, live_server, i2b2):
    user = lead_of(i2b2.team("Heron"))
    i2b2.go("test-data", seconds=-20)
    page = new_context(timezone_id="Asia/Tokyo").new_page()
    page.clock.install(time="2020-01-01T00:00:00Z")  # The viewer's clock is years out.
    sign_in(page, live_server.url, user.email)
    page.goto(live_server.url + i2b2.url())
    release = page.locator("[data-release=test-records]")
    expect(release).to_contain_text("Opens Thu 22 Jul 2027, 09:00 EDT (Thu 22 Jul, 22:00 your time)")
    page.clock.fast_forward(5000)
    expect(page.locator("#next-step .countdown")).to_contain_text("0 min 1")
    i2b2.go("test-data")
    page.clock.fast_forward(17000)
    expect(release.get_by_role("link", name="Download")).to_be_visible()
    expect(page.locator("#next-step")).to_contain_text("Concept extraction closes in")


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", {"width": 1280, "height": 800})])
def test_the_main_pages_are_accessible_and_fit_the_screen(page, live_server, i2b2, window, scheme, viewport):
    run = i2b2.submit(window, "practice")
    work()
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(viewport)
    choose_run(page, i2b2.faulty_bytes("concepts"))
    page.get_by_role("button", name="Submit this run").click()
    page.locator("[data-failed]").wait_for()
    faults = serious_violations(page)
    inside = ["", "team/", "resources/", "agreements/dua/", f"tasks/practice/runs/{run.pk}/", "tasks/practice/results/"]
    for path in ["/", "/account/", "/no-such-page/", *map(i2b2.url, inside), None, "/accounts/login/"]:
        if path is None:
            page.context.clear_cookies()
            continue
        page.goto(live_server.url + path)
        faults += serious_violations(page) + [f"{path} scrolls sideways"] * scrolls_sideways(page)
    assert faults == []
