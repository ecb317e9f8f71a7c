"""Wrote 0.1-formats.tar.xz: a small invented site, with the answers that release 0.1 gave about it.

It calls the services and test helpers of 0.1 (commit 5aa34a6), so it runs only in an installed checkout of that:

    PYTHONPATH=. .venv/bin/python PATH/TO/generate.py NAME.tar.xz
"""

import json
import shutil
import sys
import tarfile
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from random import Random

import time_machine

from tests.processes import Home

SCRIPT = Path(__file__).resolve()
API = "/api/v1/challenges/formats/"
PAGES = "/challenges/formats/"
VIEWS = ["leaderboard", "runs", "significance", "analysis", "compare", "systems", "corpus"]
# None is the current state of a live leaderboard.
EDITIONS = {"events": [1, 2], "relations": [1], "chunks": [1], "smoking": [1], "still-open": [None]}
RELEASES = ["texts", "brat-gold", "conll-gold", "labels-gold"]
DOCUMENTS = 12


# Invented data. With a skill of 1 each function gives the gold, and with less a system's run.


def drug_files(skill, chance):
    """BRAT notes, each with a drug that is related to its strength and its frequency."""
    files = {}
    for number in range(DOCUMENTS):
        dose = str(10 + number)
        files[f"note-{number}.txt"] = f"Take inventol {dose} mg daily.\n"
        lines = ["T1\tDrug 5 13\tinventol", "T3\tFrequency 20 25\tdaily", "R1\tStrength-Drug Arg1:T2 Arg2:T1"]
        if chance.random() < skill:
            lines.append(f"T2\tStrength 14 19\t{dose} mg")
        else:
            lines.append(f"T2\tStrength 14 16\t{dose}")
        if chance.random() < skill:
            lines.append("R2\tFrequency-Drug Arg1:T3 Arg2:T1")
        files[f"note-{number}.ann"] = "\n".join(lines) + "\n"
    return files


def visit_files(verb, skill, chance):
    """A CoNLL file of sentences, each with a person and a place."""
    lines = []
    for number in range(DOCUMENTS):
        surname = "I-PER" if chance.random() < skill else "O"
        place = "B-LOC" if chance.random() < skill else chance.choice(["I-LOC", "B-PER"])
        lines += ["Ada B-PER", f"Quill{number} {surname}", f"{verb} O", f"Tromsø {place}", ""]
    return {"test.conll": "\n".join(lines)}


def habit_files(skill, chance):
    """A table of labels. Its classes differ in size, so that macro F1 is not micro F1."""
    labels = ["never", "never", "never", "past", "past", "current"]
    lines = ["id,text,label"]
    for number in range(2 * DOCUMENTS):
        label = labels[number % len(labels)]
        if chance.random() >= skill:
            label = chance.choice(labels)
        lines.append(f"{number:03},Invented note {number}.,{label}")
    return {"test.csv": "\n".join(lines) + "\n"}


def files_of(task, skill, seed):
    chance = Random(f"{task} {seed}")
    if task == "relations":
        return drug_files(skill, chance)
    if task == "smoking":
        return habit_files(skill, chance)
    return visit_files("visited" if task == "chunks" else "left", skill, chance)


def write_files(folder, files):
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder)).read_bytes()


def write_definition(folder):
    """Write the definition file and its gold, and return the file's path."""
    from challenge.starters import write_starter

    starter = write_starter("n2c2-2022", folder / "starter", date(2025, 4, 22), notes=0.25)
    shutil.copytree(starter.parent / "data" / "uw-test", folder / "data" / "histories")
    datasets = {"relations": "drugs", "chunks": "visits", "smoking": "habits", "still-open": "more-visits"}
    for task, dataset in datasets.items():
        write_files(folder / "data" / dataset, files_of(task, skill=1, seed=0))
    return Path(shutil.copy(SCRIPT.with_name("challenge.toml"), folder))


def run_of(world, task, skill, seed):
    """The zip of a simulated system's run."""
    if task == "events":
        return world.run_bytes(task, skill, seed)
    files = files_of(task, skill, seed)
    folder = world.site.folder / "runs" / f"{task}-{seed}"
    write_files(folder, {name: text for name, text in files.items() if not name.endswith(".txt")})
    return zipped(folder)


# The challenge's history. These functions run inside the site, so they import its code only when called.


def play(folder):
    """Play the challenge to its second edition, and return the API token of the first team's lead."""
    from django.utils.timezone import now

    from challenge.services import resources, teams
    from challenge.services.users import create_token
    from submissions.services import interventions, results
    from submissions.services.runs import Upload
    from tests.world import Site, lead_of, named, work

    with time_machine.travel(datetime(2025, 4, 1, tzinfo=UTC), tick=False) as clock:
        world = Site(clock, Path(folder)).load(write_definition(Path(folder)))
        world.go("start")
        names = ["Héron & Co_1 (invented)", "=Ibis (invented)", "Jay (invented)", "Kite (invented)"]
        heron, ibis, jay, kite = map(world.team, names)
        teams.update_team(lead_of(jay), jay, now(), affiliation="", pseudonym="Team three")
        lexicon = resources.post_resource(lead_of(heron), world.challenge, "Lexicon", "https://example.org", now())

        world.go("texts")
        world.download(lead_of(heron), "texts")
        systems = [
            (heron, 0.85, {"name": "Rules, 100%", "resources": [lexicon], "answers": {"kind": ["rules"]}}),
            (heron, 0.7, {"name": "In-house", "private_resources": "Invented notes"}),
            (ibis, 0.6, {"description": 'An "invented" tagger', "answers": {"kind": ["rules", "learned"]}}),
            (jay, 0.8, {"name": "Jay's own", "description": "It would give Jay away."}),
            (jay, 0.5, {"private_resources": "Invented notes"}),
        ]
        for task in EDITIONS:
            for seed, (team, skill, details) in enumerate(systems, 1):
                run = world.submit(team, task, content=run_of(world, task, skill, seed), **details)
                assert run.status == "counted", run.problems
        world.submit(kite, "events", skill=0.4, seed=6)
        for task in ("events", "smoking"):
            baseline = Upload("baseline.zip", named(run_of(world, task, 0.1, seed=7)), name="Baseline")
            interventions.upload_as_organizer(world.organizer, world.task(task), None, baseline, now(), "Invented")
        work()
        for milestone in ("due", "results"):
            world.go(milestone)
            work()

        # Edition 2 brings corrected gold, and a pseudonym that also goes into edition 1.
        world.go("results", days=2)
        correct_gold(world)
        teams.update_team(lead_of(kite), kite, now(), affiliation="", pseudonym="Team four")
        work()
        results.publish(world.organizer, world.task("events"), now(), "An invented correction")
        work()
        return create_token(lead_of(heron), "Invented", now())


def correct_gold(world):
    """Take the events out of one note, and rescore the runs."""
    from django.utils.timezone import now

    from submissions.services import rescoring
    from tests.world import named, work

    (gold,) = world.gold_folders("events")
    longest = max(sorted(gold.glob("*.ann")), key=lambda path: path.stat().st_size)
    longest.write_text("")
    dataset = world.task("events").datasets.get()
    content = named(zipped(gold))
    correction = rescoring.upload_version(world.organizer, dataset, "histories.zip", content, now(), "Invented")
    work()
    rescoring.apply_rescore(world.organizer, correction, now())


# What 0.1 says about the site.


def own_runs(api, task):
    return [run["id"] for run in api.get(f"{API}tasks/{task}/runs/").json()["results"]]


def api_routes(api):
    """The routes whose answers are stored. Downloads come last, as they change the list of releases."""
    yield f"{API}releases/"
    for task, editions in EDITIONS.items():
        base = f"{API}tasks/{task}/"
        yield f"{base}runs/"
        for edition in editions:
            yield from edition_routes(api, base, edition)
        if editions != [None]:
            yield f"{base}editions/"
            yield f"{base}runs/{own_runs(api, task)[0]}/analysis/"
    for release in RELEASES:
        yield f"{API}releases/{release}/download/"


def edition_routes(api, base, edition):
    query = f"?edition={edition or ''}"
    for route in ("leaderboard/", "significance/", "results.csv", "results.tex"):
        yield base + route + query
    if edition:
        yield f"{base}bundle.zip{query}"
    for view in VIEWS:
        tables = f"{base}tables/{query}&view={view}"
        yield tables
        if view != "leaderboard" and api.get(tables).json()["tables"]:
            yield f"{base}results.csv{query}&view={view}"
            yield f"{base}results.tex{query}&view={view}"


def page_routes(api):
    """Every result page, and a run's pages in each task."""
    yield PAGES
    yield f"{PAGES}results/"
    for task, editions in EDITIONS.items():
        base = f"{PAGES}tasks/{task}/"
        for edition in editions:
            results = f"{base}results/editions/{edition}/" if edition else f"{base}results/"
            yield results
            for view in VIEWS[1:]:
                yield f"{results}{view}/"
        run = f"{base}runs/{own_runs(api, task)[0]}/"
        yield run
        if editions != [None]:
            yield from (f"{base}results/", f"{run}analysis/", f"{run}errors/", f"{run}errors/1/")


def signed_in(server):
    browser = server.client()
    csrf_token = browser.get("/accounts/login/").cookies["csrftoken"]
    form = {"login": "lead-1@example.org", "password": "invented-password", "csrfmiddlewaretoken": csrf_token}
    assert browser.post("/accounts/login/", data=form).status_code == 302
    return browser


def record(home, token):
    """Save each answer in `answers/`, and list them and the pages that open in `facts.json`."""
    server = home.serve(command="web", API_RATE="")
    api = server.client(token)
    (home.folder / "answers").mkdir()
    answers = {}
    for number, route in enumerate(api_routes(api)):
        response = api.get(route).raise_for_status()
        media_type = response.headers["Content-Type"].split(";")[0]
        suffix = media_type.split("/")[1].removeprefix("x-")
        answers[route] = f"answers/{number:03}.{suffix}"
        (home.folder / answers[route]).write_bytes(response.content)
        assert server.url.encode() not in response.content
    pages = list(page_routes(api))
    browser = signed_in(server)
    for page in pages:
        browser.get(page).raise_for_status()
    server.stop()
    facts = {"token": token, "answers": answers, "pages": pages}
    (home.folder / "facts.json").write_text(json.dumps(facts, indent=1))


def main(target):
    with tempfile.TemporaryDirectory() as folder, Home(folder, DATABASE_URL="") as home:
        token = home.python(f"import runpy; print(runpy.run_path({str(SCRIPT)!r})['play']({folder!r}))").split()[-1]
        for statement in ("DELETE FROM challenge_heartbeat", "DELETE FROM sharedtask_cache", "VACUUM"):
            home.sql(statement)
        home.run("backup", "backup.zip")
        # Asking logs downloads, so the site is stored as it was before.
        untouched = shutil.copytree(home.path, home.folder / "untouched")
        record(home, token)
        with tarfile.open(target, "x:xz") as archive:
            for name in ("sharedtask.sqlite3", "files"):
                archive.add(untouched / name, f"home/{name}")
            for name in ("backup.zip", "facts.json", "answers"):
                archive.add(home.folder / name, name)


if __name__ == "__main__":
    main(sys.argv[1])
