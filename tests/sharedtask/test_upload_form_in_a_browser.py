"""The upload form keeps what the person did, and follows the server around it."""

from playwright.sync_api import expect

from submissions.services.runs import withdraw
from tests.browser import choose_run, sign_in
from tests.world import lead_of


def test_the_form_keeps_its_file_and_follows_slots_and_the_deadline(page, live_server, i2b2, team):
    runs = [i2b2.submit(team, "concepts", seed=seed) for seed in range(3)]
    page.clock.install()
    sign_in(page, live_server.url, lead_of(team).email)
    page.goto(live_server.url + i2b2.url("tasks/concepts/"))
    form = page.locator("form[data-upload]")
    submit = form.get_by_role("button", name="Submit this run")

    def refresh():
        page.evaluate("window.next = new Promise((done) => document.addEventListener('refreshed', () => done())); 0")
        page.clock.fast_forward(31_000)
        page.evaluate("window.next")

    choose_run(page, b"picked", "picked.zip")
    expect(submit).to_have_count(0)
    withdraw(lead_of(team), runs[0], runs[0].received_at)
    refresh()
    expect(submit).to_be_visible()
    expect(form).to_contain_text("This run will rank in the public track")
    expect(page.locator("#upload")).not_to_contain_text("used all its runs")

    i2b2.go("concepts-due")
    refresh()
    expect(page.locator("#upload")).to_contain_text("The deadline passed")
    expect(form).not_to_contain_text("rank in")
    expect(form.locator("button")).to_have_text("Send it late, for the organizers to decide")
    assert form.evaluate("form => form.elements.file.files[0].name") == "picked.zip"

    i2b2.go("test-data")
    page.reload()
    form.evaluate("form => { form.untouched = true }")
    refresh()
    assert form.evaluate("form => form.untouched"), "the script's own words are no reason to replace it"
