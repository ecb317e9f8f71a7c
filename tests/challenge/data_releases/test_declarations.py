"""Declared datasets on the site: in the definition file and the admin, with background documents and in stages."""

import csv
import io
import json
import re
import shlex

import pytest
from django.core.management import call_command
from django.utils import timezone

from challenge.definition.dump import dump
from challenge.definition.load import load_file
from challenge.refusals import Invalid
from challenge.services.tasks import extend
from scoring.cli import main
from tests.challenge.data_releases.hosting import (
    brat_notes,
    dataset,
    fetch,
    host,
    release,
    table,
    task,
    unzipped,
    write,
)
from tests.challenge.data_releases.test_leaks import refusal
from tests.organizer import Admin, form_values, words, zipped
from tests.world import PDF, api_of, client_of, lead_of, named, work

TWEETS = "tweet_id,tweet,lang,class\n7,Invented ache,en,ADE\n8,Invented day,en,none\n9,Invented extra,de,\n"
TWEET_COLUMNS = 'id_column = "tweet_id"\ninput_columns = ["tweet", "lang"]\nanswer_columns = ["class"]'
BACKGROUND = 'inputs = ["*.txt"]\nanswers = ["*.ann"]\nbackground = ["extra/*.txt"]'


def upload(world, team, task_name, file):
    return api_of(lead_of(team)).post(world.api(f"tasks/{task_name}/runs/"), {"file": file}).json()


def score_of(world, task_name):
    world.go("results")
    work()
    (row,) = client_of(None).get(world.api(f"tasks/{task_name}/leaderboard/")).json()["tracks"]["all"]
    return row


def annotations(files):
    return zipped({path.rpartition("/")[2]: text for path, text in files.items() if path.endswith(".ann")})


def test_a_declared_table_is_released_checked_scored_and_dumped(site, tmp_path):
    parts = [dataset("test", "t.csv", TWEET_COLUMNS), release("texts"), task("main", "labels")]
    world = host(site, {"t.csv": TWEETS}, *parts)
    team = world.team("Heron")
    download = fetch(world, team, "texts").getvalue()
    rows = unzipped(fetch(world, team, "texts"))["test/t.csv"].decode().splitlines()
    assert sorted(rows) == ["7,Invented ache,en", "8,Invented day,en", "9,Invented extra,de", "tweet_id,tweet,lang"]
    run = b"tweet_id,class\n7,ADE\n8,none\n9,ADE\n"
    assert upload(world, team, "main", named(run, "run.csv"))["status"] == "counted"

    (tmp_path / "texts.zip").write_bytes(download)
    (tmp_path / "run.csv").write_bytes(run)
    command = api_of(lead_of(team)).get(world.api("tasks/main/")).json()["validate_command"]
    paths = {"TEXTS": str(tmp_path / "texts.zip"), "RUN": str(tmp_path / "run.csv")}
    assert main([paths.get(word, word) for word in shlex.split(command)[1:]]) == 0
    assert score_of(world, "main")["f1"] == 1

    dumped = dump(world.challenge, tmp_path / "dumped")
    assert 'id_column = "tweet_id"' in dumped.read_text()
    load_file(dumped, timezone.now())
    assert world.challenge.datasets.get().versions.count() == 1


def test_another_declaration_is_another_version_of_the_same_file(site):
    world = host(site, {"t.csv": TWEETS}, dataset("test", "t.csv", TWEET_COLUMNS), release("texts"))
    team = world.team("Heron")
    fetch(world, team, "texts")
    world.reload(('["tweet", "lang"]', '["tweet"]'))
    first, second = world.challenge.datasets.get().versions.all()
    assert (first.declaration["input_columns"], first.file) == (["tweet", "lang"], second.file)
    assert "Replaced" in client_of(lead_of(team)).get(world.url()).text
    assert b"lang" not in unzipped(fetch(world, team, "texts"))["test/t.csv"]
    with pytest.raises(Invalid, match=r"datasets\.test: The column .*class.* is an answer"):
        world.reload(('["tweet"]', '["class"]'))


def test_load_prints_what_it_recognized(site, capsys):
    call_command("load", write(site, {"t.csv": table()}, dataset("test", "t.csv")))
    printed = capsys.readouterr().out
    assert "datasets.test declares no parts" in printed
    assert 'input_columns = ["text"]\n  answer_columns = ["label"]' in printed


def test_the_admin_shows_the_proposal_to_confirm_or_change(site):
    world = host(site, {"unused": ""})
    admin = Admin.of(world)
    rows = b"id,text,lang,label\n1,Invented <b>ache</b>,en,yes\n2,Invented day,en,no\n"
    shown = admin.send("datasets/add/", name="test", file=named(rows, "t.csv"))
    assert "Invented &lt;b&gt;ache" in shown.text
    assert (form_values(shown)["input_columns"], form_values(shown)["answer_columns"]) == (["text"], ["label"])

    test = world.challenge.datasets.get()
    assert "stay as shown" in admin.do(f"datasets/{test.pk}/parts/")
    assert test.versions.count() == 1
    admin.do(f"datasets/{test.pk}/parts/", input_columns=["text", "lang"])
    admin.do(f"datasets/{test.pk}/version/", file=named(rows + b"3,Invented more,de,no\n", "t.csv"))
    columns = [version.declaration.get("input_columns") for version in test.versions.all()]
    assert columns == [None, ["text", "lang"], ["text", "lang"]]


def test_a_table_that_is_not_recognized_comes_back_with_its_first_rows(site):
    admin = Admin.of(host(site, {"unused": ""}))
    rows = b"key,talk,gist\na,Invented talk,Short\nb,Invented chat,Brief\n"
    assert "key talk gist a Invented talk Short" in admin.refused("datasets/add/", name="t", file=named(rows, "t.csv"))
    columns = {"id_column": "key", "input_columns": "talk", "answer_columns": "gist\r\n"}
    assert "has 2 documents" in admin.do("datasets/add/", name="t", file=named(rows, "t.csv"), **columns)


def all_that_a_team_sees(site, slug, run, background):
    """Host four notes, of which some are background, and return what a team is shown before the results."""
    files = brat_notes()
    for word in background:
        files[f"test/extra/{word}.txt"] = files.pop(f"test/{word}.txt")
        del files[f"test/{word}.ann"]
    parts = [dataset("test", more=BACKGROUND), release("texts"), task("main", "brat-entities")]
    world = host(site, files, *parts, slug=slug)
    team = world.team("Heron")
    browser = client_of(lead_of(team))
    seen = {"zip": list(unzipped(fetch(world, team, "texts")).items())}
    partial = zipped({"apple.ann": "T1\tDrug 0 7\tAspirin\n", "birch.ann": "T1\tDrug 0 700\tAspirin\n"})
    seen["check"] = api_of(lead_of(team)).post(world.api("tasks/main/check/"), {"file": partial}).json()
    receipt = upload(world, team, "main", named(run))
    work()
    seen["receipt"] = receipt
    for route in ["", "releases/", "tasks/", "tasks/main/", "tasks/main/leaderboard/"]:
        seen[f"api {route}"] = api_of(lead_of(team)).get(world.api(route)).json()
    for page in ["", "tasks/main/", "tasks/main/results/", f"tasks/main/runs/{receipt['id']}/"]:
        seen[page] = words(browser.get(world.url(page)))
    shown = json.dumps(seen, default=repr).lower().replace(slug, "")
    return re.sub(r'(lead-|runs?[ /]|"id": )\d+', "", shown)


def test_nothing_shown_before_the_results_depends_on_which_notes_are_background(site):
    run = annotations(brat_notes()).getvalue()
    one = all_that_a_team_sees(site, "first-site", run, ["birch"])
    assert "birch.ann" in one
    assert one == all_that_a_team_sees(site, "other-site", run, ["apple", "daisy"])


def test_early_entities_are_refused_until_the_background_has_them_too(site):
    files = brat_notes() | brat_notes("test/extra", ["fern"], relations=False)
    parts = [release("given", files=["txt", "ann:entities"]), task("main", "brat-relations")]
    message = refusal(site, files, dataset("test", more=BACKGROUND), *parts)
    assert "shows which documents of dataset “test” are background" in message
    annotated = dataset("test", more=BACKGROUND.replace('["*.ann"]', '["**/*.ann"]'))
    world = host(site, files, annotated, *parts)
    assert unzipped(fetch(world, world.team("Heron"), "given"))["test/fern.ann"].startswith(b"T1")


def test_entities_and_then_relations_on_the_gold_entities(site):
    files = brat_notes()
    parts = [
        dataset("test"),
        release("texts"),
        release("entities", files=["txt", "ann:entities"], at="due"),
        release("gold", files=["answers"], at="second-due"),
        task("entities", "brat-entities"),
        task("relations", "brat-relations", opens="due", due="second-due"),
    ]
    world = host(site, files, *parts)
    team, slow = world.team("Heron"), world.team("Ibis")
    first = upload(world, team, "entities", annotations(brat_notes(relations=False)))
    extend(world.organizer, world.task("entities"), slow, world.at("due", hours=1), timezone.now(), "A power cut")
    world.go("due")
    assert fetch(world, slow, "entities").status_code == 403
    given = unzipped(fetch(world, team, "entities"))
    assert given["test/apple.ann"] == b"T1\tDrug 0 7\tAspirin\nT2\tProblem 14 18\tpain\n"
    second = upload(world, team, "relations", annotations(files))
    assert (score_of(world, "entities")["f1"], score_of(world, "relations")["f1"]) == (1, 1)

    # The error viewer shows the gold, so it needs a release that holds all of it.
    Admin.of(world).do(f"releases/{world.challenge.releases.get(name='gold').pk}/retract/")
    browser = client_of(lead_of(team))
    assert browser.get(world.url(f"tasks/entities/runs/{first['id']}/errors/1/")).status_code == 200
    assert browser.get(world.url(f"tasks/relations/runs/{second['id']}/errors/1/")).status_code == 403


def test_mts_dialog_is_released_with_its_dialogues_and_neither_answer_column(site, cases):
    gold = (cases / "texts-mts-dialog" / "gold.csv").read_bytes()
    columns = 'id_column = "ID"\ninput_columns = ["dialogue"]\nanswer_columns = ["section_text", "section_header"]'
    sections = task("sections", "labels", more='options = { column = "section_header" }')
    world = host(site, {"gold.csv": gold}, dataset("test", "gold.csv", columns), release("texts"), sections)
    released = unzipped(fetch(world, world.team("Heron"), "texts"))["test/gold.csv"]
    rows = list(csv.DictReader(io.StringIO(released.decode())))
    originals = list(csv.DictReader(io.StringIO(gold.decode())))
    assert list(rows[0]) == ["ID", "dialogue"]
    assert {row["ID"]: row["dialogue"].split() for row in rows} == {
        row["ID"]: row["dialogue"].split() for row in originals
    }


def test_meddocan_is_hosted_with_guidelines_and_background_notes(site, cases):
    brat = cases / "entities-meddocan" / "brat"
    files = {f"test/{path.name}": path.read_bytes() for path in (brat / "gold").iterdir()}
    files |= {"guidelines.pdf": PDF, "test/extra/S0004-0.txt": "Nota inventada."}
    texts = release("texts", more='attachments = ["guidelines.pdf"]')
    world = host(site, files, dataset("test", more=BACKGROUND), texts, task("main", "brat-entities"))
    team = world.team("Heron")
    *notes, guidelines, _ = unzipped(fetch(world, team, "texts"))
    assert (len(notes), notes[0], notes, guidelines) == (16, "test/S0004-0.txt", sorted(notes), "guidelines.pdf")
    run = {path.name: path.read_bytes() for path in (brat / "run").glob("*.ann")}
    upload(world, team, "main", zipped(run | {"S0004-0.ann": "T1\tFECHAS 0 4\tNota\n"}))
    assert score_of(world, "main")["f1"] == pytest.approx(0.1983, abs=5e-5)
