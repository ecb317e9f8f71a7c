"""A challenge is set up from the admin's pages on a site with PostgreSQL and a bucket, and takes a run."""

import io
import re
import zipfile

import pytest

from tests.browser import signed_in_client
from tests.organizer import REASON, form_values, words, zipped
from tests.processes import Home, wait_for
from tests.servers import private_postgres, s3_server

pytestmark = [pytest.mark.processes, pytest.mark.one_database]

ADMIN, PAGES, API = "/admin/challenges/own/", "/challenges/own/", "/api/v1/challenges/own/"
TEXT = {"a.txt": "Invented note with a fever .\n"}
GOLD = {"a.con": 'c="a fever" 1:3 1:4||t="problem"\n'}


class Visitor:
    """A new account, signed in, that fills in the forms of a real server's pages."""

    def __init__(self, home, server, email, *options):
        printed = home.run("adduser", email, *options).stdout
        self.client = signed_in_client(server, email, re.search(r"Password: +(\S+)", printed)[1])
        self.client.follow_redirects = True
        self.api = server.client(printed.split()[-1])

    def send(self, path, file=None, **changes):
        """Send the page's form, confirm if asked, and return the text of the page that it leads to."""
        fields = form_values(self.client.get(path)) | {"reason": REASON} | changes
        response = self.client.post(path, data=fields, files=file and {"file": (file.name, file)})
        if asked := re.search(r'name="confirmed" value="(\w+)"', response.text):
            response = self.client.post(path, data=form_values(response) | {"confirmed": asked[1]})
        assert response.history and response.status_code == 200, words(response)
        return words(response)


def set_up(admin, pk):
    admin.send("/admin/new/", title="Invented", slug="own", timezone="Asia/Tokyo")
    admin.send(f"{ADMIN}timeline/add/", name="go", at="2020-01-01T09:00")
    admin.send(f"{ADMIN}timeline/add/", name="due", at="2099-01-01T09:00")
    go, due = pk("milestone", "go"), pk("milestone", "due")
    admin.send(f"{ADMIN}agreements/add/", name="dua", text="I agree.")
    admin.send(f"{ADMIN}datasets/add/", zipped(TEXT | GOLD), name="test", agreements=pk("agreement", "dua"))
    test = pk("dataset", "test")
    admin.send(f"{ADMIN}releases/add/", name="texts", datasets=test, files="txt", at=go)
    admin.send(f"{ADMIN}tasks/add/", name="concepts", format="i2b2-concepts", datasets=test, opens=go, due=due)
    admin.send(f"{ADMIN}questions/add/", name="method", choices="rules\nneural")


def test_a_challenge_is_set_up_run_and_copied_from_the_pages_on_postgresql_and_s3(tmp_path):
    with (
        private_postgres() as postgres,
        s3_server() as (settings, s3, _),
        Home(tmp_path, DATABASE_URL=postgres.url, WORKERS=1, **settings) as home,
    ):

        def pk(model, name):
            return home.sql(f"SELECT MAX(id) FROM challenge_{model} WHERE name = '{name}'")[0][0]

        def stored_keys():
            return {entry["Key"] for entry in s3.list_objects_v2(Bucket="private")["Contents"]}

        server = home.serve()
        admin = Visitor(home, server, "root@example.org", "--admin")
        set_up(admin, pk)
        assert "is perfect against itself Ready" in words(admin.client.get(f"{ADMIN}readiness/"))
        admin.send(f"{ADMIN}settings/open/")

        lead = Visitor(home, server, "lead@example.org")
        lead.send(f"{PAGES}team/", name="Heron")
        lead.send(f"{PAGES}agreements/dua/", name="Invented Name")
        admin.send(f"{ADMIN}teams/{pk('team', 'Heron')}/approve/")
        with zipfile.ZipFile(io.BytesIO(lead.client.get(f"{PAGES}releases/texts/download/").content)) as release:
            assert [name.rpartition("/")[2] for name in release.namelist() if "test/" in name] == ["a.txt"]
        answers = {"answers": '{"method": "rules"}'}
        lead.api.post(f"{API}tasks/concepts/runs/", data=answers, files={"file": zipped(GOLD)}).raise_for_status()
        assert wait_for(lambda: home.sql("SELECT f1 FROM submissions_evaluation"), "the score") == [(1.0,)]

        admin.send(f"{ADMIN}questions/{pk('question', 'method')}/", choices="rule-based\nneural")
        assert home.sql("SELECT answers FROM submissions_run") == [({"method": ["rule-based"]},)]
        admin.send(f"{ADMIN}agreements/{pk('agreement', 'dua')}/", text="I agree to more.")
        assert lead.api.get(f"{API}releases/texts/download/").json()["code"] == "signature_outdated"

        # A copy has objects of its own in the bucket, and deleting it takes exactly those away.
        keys = stored_keys()
        [(source,)] = home.sql("SELECT id FROM challenge_challenge")
        admin.send("/admin/new/copy/", source=source, start="2021-01-01", title="Again", slug="again")
        admin.send("/admin/challenges/again/runs/baseline/", zipped(GOLD), task=pk("task", "concepts"))
        wait_for(lambda: len(home.sql("SELECT 1 FROM submissions_evaluation")) == 2, "the baseline's score")
        assert stored_keys() > keys
        admin.send("/admin/challenges/again/settings/delete/")
        assert stored_keys() == keys
        assert not list(home.path.glob("files/*/*"))
        assert "Traceback" not in server.log
