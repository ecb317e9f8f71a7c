"""What a release stored opens, whole, in this version. These tests use commands, routes and SQL, and no internals."""

import csv
import io
import json
import shutil
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.management import call_command

import scoring
from tests.browser import signed_in_client
from tests.latex_rows import missing_rows
from tests.processes import Home, wait_for

SITES = Path(__file__).parents[1] / "data" / "sites"
# In place, a stored site is on SQLite whichever database the other tests use.
WAYS = [pytest.param("in place", marks=pytest.mark.one_database), "from its backup"]
# The account that the stored API tokens belong to.
LEAD, PASSWORD = "lead-1@example.org", "invented-password"
# Later versions may reword the sentences that explain.
REWORDED = ("reason", "detail")
# 0.1 titled one table "Notes by source" in every format. These tasks' formats name what they count.
CORPUS_NOUNS = {"chunks": "Sentences", "smoking": "Documents"}


def unpack(name, folder):
    """Unpack a stored site, and return its facts."""
    with tarfile.open(SITES / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return json.loads((folder / "facts.json").read_text())


@contextmanager
def opened(folder, way):
    """The home of an unpacked site. A backup is restored into the test run's kind of database."""
    if way == "in place":
        with Home(folder, DATABASE_URL="") as home:
            yield home
        return
    with Home(folder) as home:
        shutil.rmtree(home.path)
        home.run("restore", "backup.zip")
        yield home


def assert_holds(now, then, where):
    """Every value of the JSON `then` is exactly so in `now`, whose objects may have further fields."""
    if isinstance(then, dict):
        for key in then:
            assert key in now, f"{where} has lost {key}"
            if key not in REWORDED:
                assert_holds(now[key], then[key], f"{where} > {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, item in enumerate(then):
            assert_holds(now[index], item, f"{where} > {index}")
    else:
        assert now == then, where


def assert_same_file(name, now, then, where):
    """Compare JSON by its values, a zip by its files, and anything else byte for byte."""
    if name.endswith(".json"):
        assert_holds(json.loads(now), json.loads(then), where)
    elif name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(now)) as new, zipfile.ZipFile(io.BytesIO(then)) as old:
            assert sorted(new.namelist()) == sorted(old.namelist()), where
            for member in old.namelist():
                assert_same_file(member, new.read(member), old.read(member), f"{where} > {member}")
    else:
        assert now.decode() == then.decode(), where


def assert_same_answer_as_0_1(route, name, now, then):
    """Compare with an answer of 0.1. Since then, CSV has a last column, LaTeX a new layout, and systems more tables."""
    if name.endswith(".csv"):
        rows = list(csv.reader(io.StringIO(now.decode())))
        assert rows[0][-1] == "about", route
        assert [row[:-1] for row in rows] == list(csv.reader(io.StringIO(then.decode()))), route
    elif name.endswith(".tex"):
        assert missing_rows(now.decode(), then.decode().replace("/N/A", "")) == [], route
    elif "tables/" in route and route.endswith("view=systems"):
        answer = json.loads(now)
        answer["tables"] = [table for table in answer["tables"] if not table["name"].startswith("by-")]
        assert_holds(answer, json.loads(then), route)
    else:
        assert_same_file(name, now, with_todays_corpus_title(route, then), route)


def with_todays_corpus_title(route, stored):
    """A stored answer, in which the title of the table of sources has the noun of the task's format."""
    for task, noun in CORPUS_NOUNS.items():
        if f"/tasks/{task}/" in route and route.endswith("view=corpus"):
            return stored.replace(b"Notes by source and part", f"{noun} by source and part".encode())
    return stored


def editions_and_mail(home):
    """The rows that a new draft, a rebuilt one or a mail would change."""
    return {
        "editions": home.sql("SELECT id, number, work, attempts, build FROM submissions_edition ORDER BY id"),
        "outbox": home.sql("SELECT id, subject, work, attempts FROM challenge_mail ORDER BY id"),
    }


def row_counts(home, tables):
    return {table: home.sql(f"SELECT count(*) FROM {table}")[0][0] for table in tables}


def schema_of(home):
    """Each table's columns, indexes and constraints, without their names and order, and the recorded migrations."""
    return json.loads(home.python("from tests.sharedtask.schema_dump import dump; dump()"))


def wait_for_a_round_to_start(home):
    """Each of the worker's rounds first writes a heartbeat, if there is none."""
    home.sql("DELETE FROM challenge_heartbeat")
    wait_for(lambda: home.sql("SELECT 1 FROM challenge_heartbeat"), "the worker's round")


def test_the_models_have_all_their_migrations(db):
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.processes
@pytest.mark.parametrize("way", WAYS)
def test_the_i2b2_site_of_0_1_opens_whole(tmp_path, way):
    facts = unpack("0.1", tmp_path)
    with opened(tmp_path, way) as home:
        assert row_counts(home, facts["rows"]) == facts["rows"]
        home.run("dump", "i2b2-2010", "dumped")
        with Home(tmp_path / "new", **({"DATABASE_URL": ""} if way == "in place" else {})) as new_site:
            assert schema_of(home) == schema_of(new_site)
        home.run("backup", "again.zip")  # It checks every file against its SHA-256.

        server = home.serve(command="web")
        api = server.client(facts["token"])
        for route, answer in facts["answers"].items():
            assert_holds(json.loads(api.get(route).text.replace(server.url, "")), answer, route)
        browser = signed_in_client(server, LEAD, PASSWORD)
        results = [f"results/editions/{n}/{page}" for n in (1, 2) for page in ("", "significance/", "analysis/")]
        for page in ["", *results, "runs/2/errors/1/"]:
            assert browser.get(f"/challenges/i2b2-2010/tasks/concepts/{page}").status_code == 200, page

        # The stored run and the stored gold still give the stored score.
        run = tmp_path / "run.zip"
        run.write_bytes(api.get("/api/v1/challenges/i2b2-2010/tasks/concepts/runs/2/file/").content)
        (gold,) = (tmp_path / "dumped" / "data" / "test").glob("*.zip")
        evaluation = "SELECT evaluation_id FROM submissions_run WHERE id = 2"
        stored_score = home.sql(f"SELECT f1 FROM submissions_evaluation WHERE id = ({evaluation})")
        assert [(scoring.score("i2b2-concepts", gold, run).overall.f1,)] == stored_score


@pytest.mark.processes
@pytest.mark.parametrize("way", WAYS)
def test_the_formats_site_of_0_1_gives_the_same_results_and_no_new_draft_or_mail(tmp_path, way):
    facts = unpack("0.1-formats", tmp_path)
    stored_rows = editions_and_mail(Home(tmp_path, DATABASE_URL=""))
    with opened(tmp_path, way) as home:
        server = home.serve(API_RATE="", WORKERS=1)
        wait_for_a_round_to_start(home)
        api = server.client(facts["token"])
        for route, name in facts["answers"].items():
            answer = api.get(route).raise_for_status()
            assert_same_answer_as_0_1(route, name, answer.content, (tmp_path / name).read_bytes())
        browser = signed_in_client(server, LEAD, PASSWORD)
        for page in facts["pages"]:
            assert browser.get(page).status_code == 200, page

        wait_for_a_round_to_start(home)  # Rounds never overlap, so a whole one has passed.
        assert editions_and_mail(home) == stored_rows
        assert list(home.path.rglob("*.eml")) == []
        assert "ERROR" not in server.log  # A round logs a step that fails, and goes on.


@pytest.mark.processes
@pytest.mark.one_database
def test_the_bundles_of_0_1_recompute(tmp_path):
    facts = unpack("0.1-formats", tmp_path)
    bundles = [name for route, name in facts["answers"].items() if "bundle.zip" in route]
    assert len(bundles) == 5
    with Home(tmp_path, DATABASE_URL="") as home:
        for bundle in bundles:
            home.run("recompute", bundle)  # It fails if any figure differs from the published one.


@pytest.mark.processes
@pytest.mark.parametrize("way", WAYS)
def test_the_site_of_0_2_opens_whole_with_no_new_draft_or_mail(tmp_path, way):
    facts = unpack("0.2", tmp_path)
    stored_rows = editions_and_mail(Home(tmp_path, DATABASE_URL=""))
    with opened(tmp_path, way) as home:
        # A backup leaves out the bundles that were kept, which are built again.
        tables = {table: count for table, count in facts["rows"].items() if table != "submissions_storedbundle"}
        assert row_counts(home, tables) == tables
        server = home.serve("--processes", 1, API_RATE="", WORKERS=1)
        wait_for_a_round_to_start(home)
        api = server.client(facts["token"])
        for route, answer in facts["answers"].items():
            assert_holds(json.loads(api.get(route).text.replace(server.url, "")), answer, route)
        for route, name in facts["bundles"].items():
            assert_same_file(name, api.get(route).content, (tmp_path / name).read_bytes(), route)
            home.run("recompute", name)
        browser = signed_in_client(server, LEAD, PASSWORD)
        for page in facts["pages"]:
            assert browser.get(page).status_code == 200, page

        wait_for_a_round_to_start(home)
        assert editions_and_mail(home) == stored_rows
        assert "ERROR" not in server.log
