"""The starters' invented data and the demo's simulated systems, judged by the real scorer."""

import csv
import io
import re
import tomllib
import zipfile
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from challenge.starters import STARTERS, write_starter
from scoring import NamedFile, load_gold, load_texts
from sharedtask.demo.systems import faulty_run, simulate_run

pytestmark = pytest.mark.one_database

START = date(2027, 2, 14)
FORMATS = {"ann": "brat-events", "con": "i2b2-concepts", "ast": "i2b2-assertions", "rel": "i2b2-relations"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("starters")
    for name in STARTERS:
        write_starter(name, root / name, START)
    return root


def load(loader, kind, folder):
    return loader(FORMATS[kind], folder, {"scheme": "sdoh"} if kind == "ann" else {})


def datasets(root, kind):
    return sorted({path.parent for path in root.rglob(f"*.{kind}")})


def largest(root, kind):
    return root / ("n2c2-2022/data/uw-train" if kind == "ann" else "i2b2-2010/data/test")


def upload(content):
    return NamedFile("run.zip", io.BytesIO(content))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("name", STARTERS)
def test_only_the_start_is_a_date_and_every_dataset_exists(root, name):
    definition = tomllib.loads((root / name / "challenge.toml").read_text(encoding="utf-8"))
    times = {key: value["at"] if isinstance(value, dict) else value for key, value in definition["milestones"].items()}
    dates = {key: str(value) for key, value in times.items() if not isinstance(value, str)}
    assert definition["slug"] == name
    assert dates == {"start": "2027-02-14 09:00:00"}
    assert all(any((root / name / dataset["path"]).iterdir()) for dataset in definition["datasets"].values())


@pytest.mark.parametrize("name", STARTERS)
def test_the_same_arguments_give_the_same_files(root, tmp_path, name):
    write_starter(name, tmp_path, START)
    assert contents(tmp_path) == contents(root / name)


def test_an_edited_definition_is_not_overwritten(tmp_path):
    (tmp_path / "challenge.toml").write_text("# mine")
    with pytest.raises(FileExistsError):
        write_starter("i2b2-2010", tmp_path, START)
    assert contents(tmp_path) == {Path("challenge.toml"): b"# mine"}


def test_notes_are_distinct_and_marked_as_invented(root):
    paths = list(root.rglob("*.txt"))
    texts = {path.read_bytes() for path in paths}
    assert len(texts) == len({path.name for path in paths}) == len(paths)
    assert all(text.startswith(b"INVENTED") for text in texts)


@pytest.mark.parametrize("name", ["classification", "generation"])
def test_rows_are_marked_as_invented(root, name):
    with (root / name / "data/test/test.csv").open(newline="") as table:
        _header, *rows = csv.reader(table)
    assert {text.split()[0] for _id, text, _answer in rows} == {"INVENTED"}


def test_some_notes_have_three_events_of_a_type(root):
    densities = set()
    for path in root.rglob("mimic-test/*.ann"):
        densities.update(Counter(re.findall(r"^E\d+\t(\w+)", path.read_text(encoding="utf-8"), re.M)).values())
    assert densities >= {1, 2, 3}


@pytest.mark.parametrize("kind", FORMATS)
def test_gold_is_perfect_against_itself_without_problems(root, kind):
    for folder in datasets(root, kind):
        gold = load(load_gold, kind, folder)
        score = gold.score(folder)
        assert (gold.problems, score.problems, score.overall.f1) == ([], [], 1)


@pytest.mark.parametrize(("kind", "labels"), [("ann", 50), ("con", 3), ("ast", 6), ("rel", 8)])
def test_gold_has_every_label_of_its_scheme(root, kind, labels):
    scores = [load(load_gold, kind, folder).score_itself().as_dict() for folder in datasets(root, kind)]
    assert len({label for score in scores for label, row in score["labels"].items() if row["gold"]}) == labels


@pytest.mark.parametrize("kind", FORMATS)
def test_skill_sets_the_score_of_a_valid_run(root, kind):
    folder = largest(root, kind)
    gold = load(load_gold, kind, folder)
    for skill, expected in [(0, 0.45), (0.5, 0.69), (1, 0.92)]:
        score = gold.score(upload(simulate_run([folder], kind, skill, seed=1)))
        assert score.problems == []
        assert score.overall.f1 == pytest.approx(expected, abs=0.07)


def test_the_seed_decides_the_bytes(root):
    first, again, other = (simulate_run([largest(root, "ann")], "ann", 0.7, seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("kind", FORMATS)
def test_the_faulty_run_is_refused_at_several_lines(root, kind):
    folder = largest(root, kind)
    run = faulty_run([folder], kind)
    check = load(load_texts, kind, folder).check(upload(run))
    assert len({(problem.file, problem.line) for problem in check.problems if problem.severity == "error"}) >= 3
    assert len(zipfile.ZipFile(io.BytesIO(run)).namelist()) == len(list(folder.glob("*.txt"))) - 1
