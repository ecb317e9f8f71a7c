"""What the browser tests share."""

from pathlib import Path

import pytest

from tests.world import PASSWORD

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"


def sign_in(page, base, email, password=PASSWORD):
    page.context.clear_cookies()
    page.goto(f"{base}/accounts/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign In").click()
    page.get_by_role("button", name="Sign out").wait_for()


def signed_in_client(server, email, password=PASSWORD):
    """A session on a real server, where no page needs to be drawn."""
    client = server.client()
    form = {"login": email, "password": password}
    token = client.get("/accounts/login/").cookies["csrftoken"]
    assert client.post("/accounts/login/", data=form | {"csrfmiddlewaretoken": token}).status_code == 302
    return client


def choose_run(page, content, name="run.zip"):
    page.get_by_label("Your run").set_input_files({"name": name, "mimeType": "application/zip", "buffer": content})


def submit_run(page, content):
    choose_run(page, content)
    page.get_by_role("button", name="Submit this run").click()
    page.get_by_role("heading", name="Your run counts").wait_for()


def serious_violations(page):
    if not AXE.exists():
        pytest.skip("axe-core is not installed; run `npm ci`")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(page.url, each["id"], [node["html"][:120] for node in each["nodes"][:3]]) for each in serious]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
