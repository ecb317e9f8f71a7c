"""A tiny invented challenge of document labels, in which a test chooses each run's exact score."""

import io
import zipfile
from dataclasses import dataclass, field

from django.utils import timezone

from challenge.models import Job, Signature, Team
from submissions.models import Run
from submissions.services.evaluations import score_run
from submissions.services.interventions import upload_as_organizer
from submissions.services.runs import Upload, submit
from tests.world import World, client_of, lead_of, named, work

NOTES = 20
NOTE_TEXT = "Invented zebrafinch note"
PAGES = ["", "runs/", "significance/", "summary/", "analysis/", "figures/", "compare/", "systems/", "corpus/"]
DEFINITION = """
format_version = 1
slug = "tiny"
title = "An invented challenge"
timezone = "UTC"
status = "public"

[milestones]
start = 2027-05-01T09:00:00
due = "start + 24h"
gold = "due + 48h"
results = "due + 24h"

[agreements.dua]
text = "An invented agreement."

[datasets.test]
path = "data/test"
agreements = ["dua"]

[releases.gold]
datasets = ["test"]
files = ["txt", "{kind}"]
at = "gold"

[questions.method]
choices = ["rules", "learning"]

[questions.tools]

[tasks.main]
format = "{format}"
datasets = ["test"]
opens = "start"
due = "due"
results = "results"
secret_labels = true
"""


def gold_label(number):
    return ("yes", "no")[number % 2]


def gold_table(flipped=()):
    rows = [f"record-{at:02},{NOTE_TEXT} {at},{gold_label(at + (at in flipped))}\n" for at in range(NOTES)]
    return "id,text,label\n" + "".join(rows)


def answers(right, wrong=None):
    """A run that has the first `right` notes right, so that its F1 is right / 20."""
    labels = [gold_label(at) if at < right else wrong or gold_label(at + 1) for at in range(NOTES)]
    return {"run.csv": "id,label\n" + "".join(f"record-{at:02},{label}\n" for at, label in enumerate(labels))}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def score_here():
    """Score the queued runs, and do nothing else that the worker would."""
    for run in Run.objects.filter(work=Job.Work.QUEUED):
        score_run(run)()
    Run.objects.filter(work=Job.Work.QUEUED).update(work=Job.Work.DONE, held_until=None)


@dataclass
class Contest(World):
    teams: dict = field(default_factory=dict)
    runs: dict = field(default_factory=dict)

    @property
    def main(self):
        return self.task("main")

    def send(self, name, files, scored=True, task="main", **details):
        """A run from the named team, which is made on first use. `files` may be a number of right notes."""
        if name not in self.teams:
            self.teams[name] = self.ready_team(name)
        content = zipped(answers(files) if isinstance(files, int) else files)
        upload = Upload("run.zip", named(content), name=details.pop("title", ""), **details)
        self.runs[name] = submit(lead_of(self.teams[name]), self.task(task), upload, timezone.now()).run
        if scored:
            score_here()
        return self.runs[name]

    def ready_team(self, name):
        """What `team` leaves, at a fifth of its cost: no mail and no audit entries, unless evidence is asked for."""
        challenge, now = self.challenge, timezone.now()
        agreements = list(challenge.agreements.all())
        if any(agreement.evidence for agreement in agreements):
            return self.team(name)
        lead = self.site.user(f"lead-{Team.objects.count() + 1}")
        team = challenge.teams.create(name=name, status=Team.Status.APPROVED, created_at=now)
        team.memberships.create(challenge=challenge, user=lead, is_lead=True, joined_at=now)
        for agreement in agreements:
            signatures = agreement.current.signatures
            signatures.create(user=lead, name="Invented Name", signed_at=now, status=Signature.Status.ACCEPTED)
        return Team.objects.get(pk=team.pk)

    def enter(self, **scores):
        for name, right in scores.items():
            self.send(name, right)

    def baseline(self, right):
        upload = Upload("run.zip", named(zipped(answers(right))), name="Majority")
        upload_as_organizer(self.organizer, self.main, None, upload, timezone.now(), "For reference")
        score_here()

    def close(self):
        self.go("due")
        work()

    def finish(self):
        self.go("results")
        work()

    def page(self, rest="", user=None):
        return client_of(user).get(self.url(f"tasks/main/results/{rest}"))

    def route(self, rest="leaderboard/", user=None):
        return client_of(user).get(self.api(f"tasks/main/{rest}"))

    def ranks(self, query="", track="all", user=None):
        response = self.route(f"leaderboard/{query}", user)
        assert response.status_code == 200, response.json()
        return [(row["rank"], row["team"], row["f1"]) for row in response.json()["tracks"][track]]

    def lead(self, name):
        return lead_of(self.teams[name])

    def press(self, action, user=None, **fields):
        """A button on the publishing page."""
        return client_of(user or self.organizer).post(self.url("tasks/main/publishing/"), {"action": action, **fields})

    def publishing(self):
        return client_of(self.organizer).get(self.url("tasks/main/publishing/")).text

    def everything_public(self, edition=""):
        """Every page, route and export that needs no sign-in, as one text."""
        prefix, query = (f"editions/{edition}/", f"edition={edition}") if edition else ("", "")
        responses = [self.page(prefix + page) for page in PAGES] + [client_of(None).get(self.url("results/"))]
        responses += [self.route(f"{route}?{query}") for route in ("leaderboard/", "significance/", "results.csv")]
        for view in PAGES:
            choice = f"?view={view.strip('/') or 'leaderboard'}&{query}"
            responses += [self.route(f"tables/{choice}"), self.route(f"results.tex{choice}")]
        if not edition:
            responses += [client_of(None).get(url) for url in (self.url("results/systems/"), self.api("systems.tex"))]
        assert {response.status_code for response in responses} == {200}
        bundle = unzipped(self.page(f"{prefix}bundle.zip").content)
        return "\n".join([*(response.text for response in responses), *bundle, *bundle.values()])


def start_contest(site, *replacements, more="", format="labels", kind="labels", gold=None):
    """Open for runs. `more` goes into the task's table of the definition, which is the last."""
    arguments = (replacements, more, format, kind, gold)
    return site.once(("contest", repr(arguments)), lambda: _build_contest(site, *arguments))


def _build_contest(site, replacements, more, format, kind, gold):
    data = site.folder / "data" / "test"
    data.mkdir(parents=True)
    for name, content in (gold or {"test.csv": gold_table()}).items():
        (data / name).write_bytes(content.encode())
    text = DEFINITION.format(format=format, kind=kind) + more
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (site.folder / "challenge.toml").write_text(text, encoding="utf-8")
    world = site.load(site.folder / "challenge.toml")
    world.go("start")
    return Contest(**vars(world))
