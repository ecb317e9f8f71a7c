"""What a release stored opens, whole, in this version."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.browser import signed_in_client
from tests.processes import Home

SITES = sorted((Path(__file__).parents[1] / "data" / "sites").glob("*.tar.xz"))
RESCORE = """
from submissions.models import Run
from submissions.services.evaluations import evaluate
run = Run.objects.filter(status="counted", task__name="concepts").first()
print(run.evaluation.f1 == evaluate(run, list(run.evaluation.gold.all()))().f1)
"""


def holds(now, then):
    """Later versions may add fields, and may reword the sentences that explain."""
    if isinstance(then, dict):
        return all(holds(now.get(key), value) for key, value in then.items() if key not in ("reason", "detail"))
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_models_have_all_their_migrations(db):
    assert SITES
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.processes
@pytest.mark.parametrize("way", ["in place", "from its backup"])
@pytest.mark.parametrize("stored", SITES, ids=lambda path: path.name)
def test_a_stored_site_opens_whole(tmp_path, stored, way):
    with tarfile.open(stored) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    facts = json.loads((tmp_path / "facts.json").read_text())
    with Home(tmp_path, **({"DATABASE_URL": ""} if way == "in place" else {})) as home:
        if way == "from its backup":
            shutil.rmtree(home.path)
            home.run("restore", "backup.zip")
        counts = ", ".join(f"(SELECT count(*) FROM {table})" for table in facts["rows"])
        assert list(home.sql(f"SELECT {counts}")[0]) == list(facts["rows"].values())
        assert home.python(RESCORE).strip() == "True"
        home.run("backup", "again.zip")  # It checks every file against its SHA-256.

        server = home.serve(command="web")
        api = server.client(facts["token"])
        for route, answer in facts["answers"].items():
            assert holds(json.loads(api.get(route).text.replace(server.url, "")), answer), route
        browser = signed_in_client(server, "lead-1@example.org")
        results = [f"results/editions/{n}/{page}" for n in (1, 2) for page in ("", "significance/", "analysis/")]
        for page in ["", *results, "runs/2/errors/1/"]:
            assert browser.get(f"/challenges/i2b2-2010/tasks/concepts/{page}").status_code == 200, page
