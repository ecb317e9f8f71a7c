import json
import shutil
import zipfile

import pytest

from tests.migrated import migrated_home
from tests.processes import Home, wait_for
from tests.sharedtask.operations.conftest import QUICK
from tests.sharedtask.operations.seed import API, Stage, receipt

pytestmark = pytest.mark.processes
ROWS = """
import json
from django.apps import apps
models = [m for app in ("challenge", "submissions", "account") for m in apps.get_app_config(app).get_models(True)]
rows = {m._meta.label: list(m._base_manager.order_by("pk").values()) for m in models if m.__name__ != "Heartbeat"}
print(json.dumps(rows, default=str))
"""
# The logo's file and its challenge refer to each other.
LOGO_AND_INQUIRY = """
import io
from django.utils import timezone
from challenge.models import Membership
from challenge.services.images import set_logo
member = Membership.objects.first()
set_logo(member.challenge, "logo.gif", io.BytesIO(b"GIF89a invented"))
member.challenge.inquiries.create(team=member.team, asked_by=member.user, asked_at=timezone.now(), text="Why?")
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A site on SQLite with a scored run, backed up while it was serving."""
    with migrated_home(tmp_path_factory.mktemp("original"), DATABASE_URL="", **QUICK) as home:
        stage = Stage(home)
        home.python(LOGO_AND_INQUIRY)
        server = home.serve()
        stage.content = stage.run()
        stage.receipt = receipt(server.client(stage.team()), stage.content)
        wait_for(lambda: stage.is_scored_once(stage.receipt["id"]), "the score")
        wait_for(lambda: not home.sql("SELECT id FROM challenge_mail WHERE work != 'done'"), "the mail")
        stage.backup = home.folder / "site.zip"
        with home.connect() as writer:  # A backup neither waits for a writer nor sees its unfinished change.
            writer.execute("BEGIN IMMEDIATE")
            writer.execute("UPDATE challenge_team SET name = name || ' unfinished'")
            home.run("backup", stage.backup)
            writer.execute("ROLLBACK")
        server.stop()
        yield stage


@pytest.mark.both_databases
def test_a_restored_site_has_every_row_and_file_and_goes_on(original, tmp_path):
    """Into PostgreSQL when the tests run on it."""
    assert original.backup.stat().st_mode & 0o077 == 0
    with Home(tmp_path, **QUICK) as home:
        assert "4 files verified" in home.run("restore", original.backup).stdout
        assert json.loads(home.python(ROWS)) == json.loads(original.home.python(ROWS))
        client = home.serve(command="web").client(original.tokens[0])
        assert client.get(f"{API}tasks/events/runs/{original.receipt['id']}/file/").content == original.content
        assert receipt(client, original.run())["slot"] == 2
        again = home.run("restore", original.backup, check=False)
        assert (again.returncode, "needs an empty home" in again.stderr) == (1, True)


def test_a_damaged_backup_restores_nothing(original, tmp_path):
    damaged = tmp_path / "damaged.zip"
    with zipfile.ZipFile(original.backup) as source, zipfile.ZipFile(damaged, "w") as target:
        victim = [name for name in source.namelist() if name.startswith("files/")][-1]
        for name in source.namelist():
            target.writestr(name, source.read(name) + b"!" * (name == victim))
    (tmp_path / "cut.zip").write_bytes(original.backup.read_bytes()[:-500])
    with Home(tmp_path) as home:
        assert f"{victim} is missing or fails its SHA-256" in home.run("restore", damaged, check=False).stderr
        assert "not a whole sharedtask backup" in home.run("restore", "cut.zip", check=False).stderr
        assert not list(home.path.glob("files/*/*"))


def test_a_backup_names_a_damaged_file(original, tmp_path):
    with Home(tmp_path, DATABASE_URL="") as home:
        shutil.copytree(original.home.path, home.path)
        [(key,)] = home.sql("SELECT key FROM challenge_storedfile WHERE purpose = 'run'")
        (home.path / "files" / key).write_bytes(b"rotten")
        refused = home.run("backup", "site.zip", check=False)
        assert (refused.returncode, key in refused.stderr) == (1, True)
        assert not list(tmp_path.glob("site.zip*"))
        assert key in home.run("backup", "site.zip", "--skip-damaged").stderr
