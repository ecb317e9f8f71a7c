"""Hosts a tiny challenge from a few files and the datasets, releases and tasks of a definition."""

import io
import zipfile

from tests.world import client_of, lead_of

TIMELINE = """
slug = "{slug}"
status = "{status}"
[milestones]
start = 2027-05-01T09:00:00
due = "start + 24h"
second-due = "due + 24h"
results = "second-due + 24h"
"""
WORDS = ["apple", "birch", "cedar", "daisy", "elder", "fern"]
LABELS = ["yes", "no", "no", "yes", "no", "yes"]


def task(name, format, dataset="test", opens="start", due="due", more=""):
    window = f'opens = "{opens}"\ndue = "{due}"\nresults = "results"'
    return f'[tasks.{name}]\nformat = "{format}"\ndatasets = ["{dataset}"]\n{window}\n{more}\n'


def release(name, dataset="test", files=("txt",), at="start", more=""):
    return f'[releases.{name}]\ndatasets = ["{dataset}"]\nfiles = {list(files)}\nat = "{at}"\n{more}\n'


def dataset(name, path=None, more=""):
    return f'[datasets.{name}]\npath = "{path or name}"\n{more}\n'


def table(columns="id,text,label", words=WORDS, labels=LABELS):
    """A CSV file of invented rows, numbered from 1, with these of its three columns."""
    rows = [columns]
    for number, (word, label) in enumerate(zip(words, labels, strict=True), 1):
        cells = {"id": str(number), "text": f"An invented {word} note", "label": label}
        rows.append(",".join(cells[column] for column in columns.split(",")))
    return "\n".join(rows) + "\n"


def brat_notes(folder="test", words=WORDS[:4], relations=True):
    """Invented notes, each with two entities and a relation between them."""
    files = {}
    for word in words:
        files[f"{folder}/{word}.txt"] = f"Aspirin eased pain\nafter the {word}.\n"
        files[f"{folder}/{word}.ann"] = "T1\tDrug 0 7\tAspirin\nT2\tProblem 14 18\tpain\n"
        if relations:
            files[f"{folder}/{word}.ann"] += "R1\tTreats Arg1:T1 Arg2:T2\n"
    return files


def write(site, files, *parts, slug="tiny", status="public"):
    """Write the files and the definition, and return the definition's path."""
    folder = site.folder / slug
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    path = folder / "challenge.toml"
    path.write_text(TIMELINE.format(slug=slug, status=status) + "".join(parts), encoding="utf-8")
    return path


def host(site, files, *parts, **settings):
    world = site.load(write(site, files, *parts, **settings))
    world.go("start")
    return world


def unzipped(response):
    """The files of a downloaded zip, by path and in its order."""
    assert response.status_code == 200
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def fetch(world, team, name):
    return client_of(lead_of(team)).get(world.url(f"releases/{name}/download/"))
