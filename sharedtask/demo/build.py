"""Plays both demo challenges through the site's own services, with each step dated in the past."""

import random
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from django.db import transaction
from django_q.models import OrmQ

from challenge.definition.load import load
from challenge.definition.schema import read_definition
from challenge.models import Announcement, Challenge, Job, Mail, Role, Signature, Task, Team, User
from challenge.services import agreements, teams
from challenge.services.datasets import load_gold
from challenge.services.resources import post_resource
from challenge.services.users import create_verified_user
from challenge.starters import write_starter
from sharedtask.demo.systems import faulty_run, simulate_run
from submissions import scorer
from submissions.models import Run
from submissions.services.evaluations import score_run
from submissions.services.interventions import disqualify, upload_as_organizer
from submissions.services.results import prepare_now, publish
from submissions.services.runs import Upload, submit

ORGANIZER, PARTICIPANT = "organizer@example.org", "participant@example.org"
FINISHED, RUNNING = "n2c2-2022", "i2b2-2010"
# The participant leads the team at OWN_TEAM, which finished near the top but not first.
TEAM_NAMES = [
    "Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ironwood", "Juniper", "Larch", "Maple",
    "Oak", "Rowan", "Willow",
]  # fmt: skip
OWN_TEAM = 2
SKILLS = [0.93, 0.91, 0.87, 0.86, 0.8, 0.77, 0.76, 0.7, 0.66, 0.6, 0.55, 0.47, 0.4, 0.3, 0.16]
EVIDENCE = b"%PDF-1.4\n% An invented credential for the demo.\n%%EOF\n"
HOUR = timedelta(hours=1)


@dataclass
class Stage:
    """One challenge being played."""

    challenge: Challenge
    data: Path
    organizer: User
    teams: list[tuple[Team, User]] = field(default_factory=list)

    def at(self, milestone: str) -> datetime:
        return self.challenge.milestones.get(name=milestone).at

    def task(self, name: str) -> Task:
        return self.challenge.tasks.with_parts().get(name=name)

    def gold(self, task: Task) -> list[Path]:
        return [self.data / dataset.name for dataset in task.datasets.all()]

    def enrol(self, name: str, lead: User) -> None:
        when = self.at("start") + HOUR * (1 + len(self.teams))
        team = teams.create_team(lead, self.challenge, f"{name} (demo)", when, "An invented team")
        teams.set_team_status(self.organizer, team, Team.Status.APPROVED, when)
        for agreement in self.challenge.agreements.all():
            signature = agreements.sign(lead, agreement, "Invented Signer", when, BytesIO(EVIDENCE))
            if signature.status == Signature.Status.PENDING:
                agreements.decide(self.organizer, signature, Signature.Status.ACCEPTED, when)
        self.teams.append((team, lead))

    def upload(self, task: Task, skill: float, seed: int, **details: Any) -> Upload:
        content = simulate_run(self.gold(task), task.scoring_format.run_kind, min(1, max(0, skill)), seed)
        return Upload("run.zip", BytesIO(content), **details)


@transaction.atomic
def build(now: datetime, samples: Path, passwords: dict[str, str]) -> None:
    """All or nothing, so an interrupted start leaves the home empty. Sample runs are written to `samples`."""
    organizer = create_verified_user(ORGANIZER, passwords[ORGANIZER], admin=True)
    addresses = [f"{name.lower()}@example.org" for name in TEAM_NAMES]
    addresses[OWN_TEAM] = PARTICIPANT
    leads = [create_verified_user(address, passwords.get(address)) for address in addresses]
    hour = now.replace(minute=0, second=0, microsecond=0)
    with tempfile.TemporaryDirectory() as folder:
        finished = _set_up(FINISHED, Path(folder), organizer, "ab-open", hour - timedelta(days=45), notes=2)
        _play_finished(finished, leads)
        running = _set_up(RUNNING, Path(folder), organizer, "test-data", hour - 2 * HOUR, notes=1)
        _play_running(running, leads)
        _write_samples(running, samples / RUNNING)
    # The real scorer, but in this process: a process for each of a hundred runs would be slow to start.
    for task in Task.objects.all():
        score = partial(scorer.score, gold=load_gold(task))
        for run in task.runs.filter(work=Job.Work.QUEUED):
            score_run(run, score)()
    Run.objects.filter(work=Job.Work.QUEUED).update(work=Job.Work.DONE, held_until=None)
    for task in finished.challenge.tasks.with_parts():
        prepare_now(task, finished.at("results"))
    _correct(finished, finished.at("results") + 48 * HOUR)
    for task in running.challenge.tasks.with_parts().filter(practice=True):
        prepare_now(task, now)
    Mail.objects.all().delete()  # Nobody is there to have read it.
    OrmQ.objects.all().delete()


def _set_up(template: str, folder: Path, organizer: User, anchor: str, at: datetime, notes: float) -> Stage:
    """The template, with its timeline placed so that milestone `anchor` falls at `at`."""
    path = write_starter(template, folder / template, at.date(), notes=notes)
    definition = read_definition(path)
    definition.title += " (demo)"
    definition.status, definition.approve_teams = "public", False
    milestones = definition.milestones
    start = at - timedelta(days=int(str(milestones[anchor].at).removeprefix("start + ").removesuffix("d")))
    milestones["start"].at, milestones[anchor].at = datetime.combine(start.date(), time(9)), at
    # Hours, since days from an arbitrary hour could land on one that a clock change skips.
    milestones["results"].at = str(milestones["results"].at).replace("30d", "720h")
    challenge, _ = load(definition, path.parent, start - 24 * HOUR)
    challenge.roles.create(user=organizer, kind=Role.Kind.ORGANIZER)
    return Stage(challenge, path.parent / "data", organizer)


def _play_finished(stage: Stage, leads: list[User]) -> None:
    chance = random.Random(2022)
    for name, lead in zip(TEAM_NAMES, leads, strict=True):
        stage.enrol(name, lead)
    shy, its_lead = stage.teams[-1]
    teams.update_team(its_lead, shy, stage.at("ab-open"), affiliation="", pseudonym="Team X (demo pseudonym)")
    questions = list(stage.challenge.questions.all())
    systems = [
        {each.name: chance.sample(each.choices, chance.randint(1, 2) if each.multiple else 1) for each in questions}
        for _ in leads
    ]
    # Subtask B has no training data from its source, so every system does worse there.
    for name, handicap in [("a", 0), ("b", 0.22), ("c", 0.03)]:
        task = stage.task(name)
        for (_, lead), skill, answers in zip(stage.teams, SKILLS, systems, strict=True):
            skill += chance.uniform(-0.05, 0.05) - handicap
            for number in range(1, chance.choice([2, 2, 3] if name == "c" else [1, 2, 2]) + 1):
                details = {"name": f"Run {number}", "description": "A simulated system.", "answers": answers}
                upload = stage.upload(task, skill - chance.uniform(0, 0.06), chance.getrandbits(32), **details)
                submit(lead, task, upload, task.opens.at + HOUR * (6 * number + chance.uniform(0, 5)))
        baseline = stage.upload(task, 0.05, 0, name="Simulated baseline")
        upload_as_organizer(stage.organizer, task, None, baseline, task.opens.at, "A point of reference")


def _correct(stage: Stage, when: datetime) -> None:
    """A second edition of one subtask."""
    task = stage.task("c")
    run = task.runs.filter(team=stage.teams[4][0]).latest("evaluation__f1")
    disqualify(stage.organizer, run, when, "An invented reason: it was tuned on the test notes.")
    prepare_now(task, when)
    publish(stage.organizer, task, when, "An invented correction: one run was disqualified.")


def _play_running(stage: Stage, leads: list[User]) -> None:
    for name, lead in zip(TEAM_NAMES[:6], leads, strict=False):
        stage.enrol(name, lead)
    posted = stage.at("training-2")
    lexicon = post_resource(leads[0], stage.challenge, "Invented lexicon", "https://example.org/lexicon", posted)
    post_resource(leads[1], stage.challenge, "Invented word vectors", "https://example.org/vectors", posted)
    late = stage.at("resources-due") + HOUR
    post_resource(leads[3], stage.challenge, "Invented in-house notes", "On request from the team", late)
    practice, concepts = stage.task("practice"), stage.task("concepts")
    for index, (_, lead) in enumerate(stage.teams):
        if index != OWN_TEAM:
            submit(lead, practice, stage.upload(practice, SKILLS[2 * index], index), posted + index * HOUR)
        if index < OWN_TEAM:
            upload = stage.upload(concepts, SKILLS[2 * index], index, resources=[lexicon])
            submit(lead, concepts, upload, concepts.opens.at + HOUR)
    stage.challenge.announcements.create(
        title="This is a demo",
        body="The notes, teams and people are invented. The task pages offer sample runs to upload.",
        audience=Announcement.Audience.PUBLIC,
        created_at=concepts.opens.at,
    )


def _write_samples(stage: Stage, folder: Path) -> None:
    for task in stage.challenge.tasks.with_parts():
        gold, kind = stage.gold(task), task.scoring_format.run_kind
        (folder / task.name).mkdir(parents=True, exist_ok=True)
        (folder / task.name / "good-run.zip").write_bytes(simulate_run(gold, kind, 0.85, seed=2010))
        (folder / task.name / "faulty-run.zip").write_bytes(faulty_run(gold, kind))
