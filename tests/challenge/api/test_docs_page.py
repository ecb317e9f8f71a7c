from tests.browser import scrolls_sideways, serious_violations


def test_the_docs_page_leads_from_a_route_to_its_answer_on_a_phone(site, live_server, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{live_server.url}/api/v1/docs/")
    page.get_by_text("Submit a run").press("Enter")
    assert page.locator("#submit_run").get_by_text("private_resources").is_visible()
    page.locator("#submit_run").get_by_role("link", name="Run").first.click()
    page.locator("#object-Run").get_by_text("sha256").wait_for()
    assert not scrolls_sideways(page)
    assert serious_violations(page) == []
