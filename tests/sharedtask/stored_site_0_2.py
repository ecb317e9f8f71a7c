"""Makes an invented site that uses what is new in 0.2: python -m tests.sharedtask.stored_site_0_2 NAME.tar.xz"""

import sys
import tempfile
from pathlib import Path
from random import Random

from tests.processes import Home
from tests.sharedtask.stored_site import store

API = "/api/v1/challenges/clinic/"
TASKS = ["development", "smoking", "doses"]
CLASSES = ["current", "past", "never"]
DOCUMENTS = 30
DEFINITION = """
slug = "clinic"
title = "A clinic's notes (invented)"
timezone = "Europe/Berlin"
status = "public"
contact = "chairs@example.org"
logo = "logo.png"
take_inquiries = true
citation = { title = "An invented overview", authors = ["The Invented Consortium"], year = 2025 }
papers = { due = "results", required = true }

[milestones]
start = 2025-04-22T09:00:00
due = "start + 10d"
results = "due + 2d"
end = "results + 10d"

[pages.call]
text = "All of this is invented. ![A picture](logo.png)"
images = ["logo.png"]

[registration_questions.sector]
choices = ["academia", "industry"]

[questions.kind]
choices = ["rules", "neural"]

[agreements.loan]
text = "I will destroy my copies. These terms are invented."
destroy_by = "end"

[datasets.training]
path = "training.csv"
agreements = ["loan"]

[datasets.smoking]
path = "smoking.csv"
id_column = "id"
input_columns = ["text"]
answer_columns = ["label"]
slice_columns = ["language"]

[datasets.doses]
path = "doses.csv"
id_column = "id"
input_columns = ["text"]
answer_columns = ["score"]

[releases.training]
datasets = ["training"]
files = ["txt", "answers"]
attachments = ["guidelines.md"]
at = "start"

[releases.inputs]
datasets = ["smoking", "doses"]
files = ["txt"]
at = "start"

[releases.gold]
datasets = ["doses"]
files = ["txt", "answers"]
at = "results"

[tasks.development]
format = "labels"
datasets = ["training"]
opens = "start"
due = "due"
results = "results"
practice = true
feedback = "live"
max_runs = 10
max_runs_per_day = 2
ranked_run = "chosen"

[tasks.smoking]
format = "labels"
rank_by = "macro-f1"
majority_vote = 3
datasets = ["smoking"]
opens = "start"
due = "due"
results = "results"

[tasks.doses]
format = "numbers"
rank_by = "mae"
test = "randomization"
measures.rating = { title = "Rating", imported = true }
datasets = ["doses"]
opens = "start"
due = "due"
results = "results"

[rankings.overall]
tasks = ["smoking", "doses"]
by = "mean-rank"
"""
ROUTES = ["tasks/", "releases/", "team/", "pages/call/", "answers/", "papers/", "systems/", "rankings/overall/"]
ROUTES += [f"tasks/{task}/{route}" for task in TASKS for route in ("runs/", "leaderboard/", "significance/")]
ROUTES += [f"tasks/smoking/{route}" for route in ("leaderboard/?slice=language:de", "tables/?view=analysis")]
ROUTES += ["tasks/doses/leaderboard/?edition=1", "tasks/doses/tables/?view=summary"]
BUNDLES = ["tasks/smoking/bundle.zip", "tasks/doses/bundle.zip?edition=1"]
PAGES = ["", "logo", "pages/call/", "pages/call/logo.png", "inquiries/", "papers/", "papers/1/pdf/", "team/"]
PAGES += ["agreements/loan/", "rankings/overall/", "results/systems/", "tasks/development/"]
PAGES += [f"tasks/doses/results/editions/{n}/{page}" for n in (1, 2) for page in ("", "significance/", "summary/")]
PAGES += [f"tasks/smoking/results/{page}" for page in ("", "analysis/", "systems/", "compare/")]


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def write_definition(folder):
    from tests.world import PNG

    numbers = range(DOCUMENTS)
    training = [(f"t{n}", f"Invented training note {n}.", CLASSES[n % 3]) for n in numbers]
    smoking = [(f"s{n}", f"Invented history {n}.", CLASSES[n % 3], ["de", "en"][n % 2]) for n in numbers]
    doses = [(f"d{n}", f"Invented prescription {n}.", 5 * n) for n in numbers]
    (folder / "training.csv").write_text(table(["id", "text", "label"], training))
    (folder / "smoking.csv").write_text(table(["id", "text", "label", "language"], smoking))
    (folder / "doses.csv").write_text(table(["id", "text", "score"], doses))
    (folder / "guidelines.md").write_text("Invented guidelines.\n")
    (folder / "logo.png").write_bytes(PNG)
    (folder / "challenge.toml").write_text(DEFINITION)
    return folder / "challenge.toml"


def simulated_run(task, skill):
    rng = Random(f"{task} {skill}")
    if task == "doses":
        rows = [(f"d{n}", round(5 * n + rng.gauss(0, 40 * (1 - skill)))) for n in range(DOCUMENTS)]
        return table(["id", "score"], rows).encode()
    prefix = "s" if task == "smoking" else "t"
    rows = [(f"{prefix}{n}", CLASSES[(n + (rng.random() > skill)) % 3]) for n in range(DOCUMENTS)]
    return table(["id", "label"], rows).encode()


def play(folder):
    """Play the challenge to its end. Returns the first lead's API token."""
    from datetime import UTC, datetime

    import time_machine
    from django.utils import timezone

    from challenge.policy.users import Person
    from challenge.services import attestations, inquiries, teams
    from challenge.services.tokens import create_token
    from submissions.services import papers, rescoring, results, score_imports
    from submissions.services.chosen_runs import set_chosen
    from submissions.services.runs import Upload, submit
    from submissions.services.scorer_corrections import correct_scorer
    from tests.world import PDF, Site, lead_of, named, work

    now = timezone.now
    with time_machine.travel(datetime(2025, 4, 1, tzinfo=UTC), tick=False) as clock:
        world = Site(clock, Path(folder)).load(write_definition(Path(folder)))
        challenge, organizer = world.challenge, world.organizer
        world.go("start")
        entrants = [world.team(f"{name} (invented)") for name in ("Héron", "Ibis", "Stork", "Crane")]
        lead, rival = lead_of(entrants[0]), lead_of(entrants[1])
        answers = {"sector": ["academia"]}
        teams.update_team(lead, entrants[0], now(), affiliation="An invented clinic", pseudonym="", answers=answers)
        teams.update_team(rival, entrants[1], now(), affiliation="", pseudonym="Team two")
        world.download(lead, "training")
        inquiry = inquiries.ask(lead, challenge, "Is a pipe smoking? (Invented.)", now())
        inquiries.publish_answer(organizer, inquiry, "Does a pipe count? (Invented.)", "Yes.", now())

        def send(team, task, skill, **details):
            upload = Upload("run.csv", named(simulated_run(task, skill), "run.csv"), **details)
            return submit(lead_of(team), world.task(task), upload, now()).run

        set_chosen(lead, send(entrants[0], "development", 0.6), now(), chosen=True)
        send(entrants[0], "development", 0.9)
        ratings = []
        for team, skill, kind in zip(entrants, [0.9, 0.8, 0.7, 0.5], ["neural", "rules"] * 2, strict=True):
            send(team, "smoking", skill, answers={"kind": [kind]})
            ratings.append((send(team, "doses", skill).pk, 5 * skill))
        paper = papers.PaperChanges("An invented system", "Invented Author", may_publish=True, pdf=named(PDF, "a.pdf"))
        papers.send_paper(Person.of(lead, challenge), paper, now())
        work()

        world.go("due")
        rating_table = named(table(["run", "rating"], ratings).encode())
        preview = score_imports.preview_import(organizer, world.task("doses"), "ratings.csv", rating_table, now())
        score_imports.apply_import(organizer, preview, now())
        work()
        world.go("results")
        work()
        correction = correct_scorer(organizer, world.task("doses"), {"rank_by": "spearman"}, now(), "Invented")
        work()
        rescoring.apply_rescore(organizer, correction, now())
        work()
        results.publish(organizer, world.task("doses"), now(), "An invented correction")

        world.go("end")
        work()
        attestations.attest(lead, challenge.agreements.get(), "Invented Name", now())
        for weeks in range(1, 5):  # So that no reminder is left to send.
            world.go("end", weeks=weeks)
            work()
        return create_token(lead, "Invented", now())


def main(target):
    with tempfile.TemporaryDirectory() as folder, Home(folder, DATABASE_URL="") as home:
        token = home.python(f"from tests.sharedtask.stored_site_0_2 import play; print(play({folder!r}))").split()[-1]
        pages = [f"/challenges/clinic/{page}" for page in PAGES]
        store(home, target, token, [API + route for route in ROUTES], [API + route for route in BUNDLES], pages=pages)


if __name__ == "__main__":
    main(sys.argv[1])
