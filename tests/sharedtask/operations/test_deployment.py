"""The site among the real servers of a deployment."""

import email
import email.policy
import re
import ssl

import httpx
import pytest
from aiosmtpd.controller import Controller

from tests.migrated import migrated_home
from tests.processes import ROOT, free_port, wait_for
from tests.servers import nginx, s3_server
from tests.sharedtask.operations.conftest import QUICK
from tests.sharedtask.operations.seed import API, PAGES, Stage, receipt, upload

pytestmark = pytest.mark.processes


def test_web_and_worker_on_two_machines_share_a_bucket_and_outlast_its_absence(tmp_path):
    with s3_server() as (settings, s3, _), migrated_home(tmp_path, **settings, **QUICK) as home:
        stage = Stage(home)
        web = home.serve(command="web")
        client, content = web.client(stage.team()), stage.run()
        run = receipt(client, content)["id"]
        assert client.get("/healthz").json() == {"database": True, "storage": True, "worker": False}
        whole = client.get(f"{API}releases/texts/download/").content
        assert client.get(f"{API}releases/texts/download/", headers={"Range": "bytes=100-"}).content == whole[100:]
        assert client.get(f"{API}tasks/events/runs/{run}/file/").content == content
        assert not list(home.path.glob("files/*/*"))
        assert {entry["Key"][:5] for entry in s3.list_objects_v2(Bucket="private")["Contents"]} == {"site/"}

        elsewhere = {
            "SHAREDTASK_HOME": tmp_path / "another-machine",
            "SECRET_KEY": (home.path / "secret-key").read_text(),
            "DATABASE_URL": home.env.get("DATABASE_URL", f"sqlite:///{home.path}/sharedtask.sqlite3"),
        }
        unreachable = {"S3_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
        cut_off = home.serve(**elsewhere, **unreachable)
        other = cut_off.client(stage.team())
        refused = upload(other, content)
        assert (refused.status_code, refused.json()["code"]) == (503, "storage_unavailable")
        assert "stored with its time" in refused.json()["detail"]
        assert other.get("/healthz").json()["storage"] is False
        assert home.sql("SELECT COUNT(*) FROM submissions_run") == [(1,)]
        wait_for(lambda: f"Run {run} has to wait" in cut_off.log, "a try without storage")
        cut_off.stop()

        home.serve(command="worker", **elsewhere)
        wait_for(lambda: stage.is_scored_once(run), "the score")
        assert stage.state(run)["attempts"] == 1
        assert client.get("/healthz").status_code == 200
        assert "and 3 files, each verified" in home.run("backup", tmp_path / "site.zip").stdout


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.mark.one_database
def test_behind_the_documented_nginx_with_a_mail_server(stage, tmp_path):
    port, inbox = free_port(), Inbox()
    url, smtp = f"https://127.0.0.1:{port}", Controller(inbox, "127.0.0.1", free_port(), server_hostname="test")
    settings = {"SITE_URL": url, "EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "LOG_LEVEL": "INFO"}
    checked = stage.home.run("check", "--deploy", "--fail-level", "WARNING", **settings)
    assert "no issues" in checked.stdout
    smtp.start()
    stage.home.cleanup.callback(smtp.stop)
    server = stage.home.serve(**settings)
    with nginx(tmp_path, port, server.port) as certificate:
        trust = ssl.create_default_context(cafile=certificate)
        transport = httpx.HTTPTransport(verify=trust, local_address="127.0.0.2")
        browser = httpx.Client(base_url=url, transport=transport, headers={"Origin": url}, timeout=60, trust_env=False)

        def post(path, **form):
            return browser.post(path, data={"csrfmiddlewaretoken": browser.get(path).cookies["csrftoken"], **form})

        post("/accounts/signup/", email="new@example.org", password1="invented-phrase", password2="invented-phrase")
        [message] = wait_for(lambda: [each for each in inbox if each["To"] == "new@example.org"], "the mail")
        link, key = re.search(rf"({url}/accounts/confirm-email/([^/]+)/)", message.get_content()).groups()
        signed_in = post(link)
        assert any(re.match("sessionid=.*HttpOnly.*Secure", each) for each in signed_in.headers.get_list("Set-Cookie"))
        page = browser.get(PAGES)
        assert "Sign out" in page.text
        assert page.headers["Strict-Transport-Security"].startswith("max-age=31536000")

        token = stage.team()
        browser.headers.update({"Authorization": f"Token {token}", "X-Forwarded-For": "203.0.113.9"})
        assert receipt(browser, stage.run())["slot"] == 1
        assert browser.get(f"{API}releases/texts/download/").status_code == 200
        assert stage.home.sql("SELECT CAST(address AS TEXT) FROM challenge_download ORDER BY id")[-1][0] in (
            "127.0.0.2",
            "127.0.0.2/32",
        )
    assert server.client().get(PAGES).headers["Location"] == url + PAGES
    assert server.client().get("/healthz").status_code == 200
    for log in (server.log, (tmp_path / "sharedtask.log").read_text()):
        assert "/accounts/confirm-email/[hidden]" in log
        assert key[-20:] not in log
        assert token not in log


def test_the_guide_lists_every_setting():
    sources = "".join((ROOT / "sharedtask" / name).read_text() for name in ("settings.py", "environment.py"))
    names = set(re.findall(r'(?:text|flag|number|seconds|environ\.get)\("([A-Z0-9_]+)"', sources))
    guide = (ROOT / "docs/deployment.md").read_text()
    assert len(names) > 20
    assert [name for name in sorted(names) if f"`{name}`" not in guide] == []
