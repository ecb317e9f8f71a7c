"""Plays the demo challenges through the site's own services, with each step dated in the past."""

import random
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

from django.db import transaction
from django_q.models import OrmQ

from challenge.definition.load import load
from challenge.definition.reading import read_definition
from challenge.definition.schema import RankingTable
from challenge.models import Announcement, Challenge, Job, Mail, Role, Signature, Task, Team, User
from challenge.models.questions import BaseQuestion
from challenge.policy.users import Person
from challenge.services import agreements, teams
from challenge.services.resources import post_resource
from challenge.services.users import create_verified_user
from challenge.starters import write_starter
from sharedtask.demo.aftermath import add_agreements, end_and_archive
from sharedtask.demo.community import illustrate, play_inquiries
from sharedtask.demo.summaries import simulate_summaries
from sharedtask.demo.systems import faulty_run, simulate_run
from submissions.models import Run
from submissions.services.chosen_runs import set_chosen
from submissions.services.evaluations import score_run
from submissions.services.interventions import disqualify, upload_as_organizer
from submissions.services.papers import PaperChanges, send_paper
from submissions.services.results import prepare_now, publish
from submissions.services.runs import Upload, submit

ORGANIZER = "organizer@example.org"
PARTICIPANT = "participant@example.org"
# The templates of the challenges, which are also their slugs.
FINISHED = "n2c2-2022"
RUNNING = "i2b2-2010"
GENERATION = "generation"
# The participant leads the team at OWN_TEAM, which finished near the top.
TEAM_NAMES = [
    "Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ironwood", "Juniper", "Larch", "Maple",
    "Oak", "Rowan", "Willow",
]  # fmt: skip
OWN_TEAM = 2
# Of each team's simulated systems, from 0 to 1, in the order of TEAM_NAMES.
SKILLS = [0.93, 0.91, 0.87, 0.86, 0.8, 0.77, 0.76, 0.7, 0.66, 0.6, 0.55, 0.47, 0.4, 0.3, 0.16]
EVIDENCE = b"%PDF-1.4\n% An invented credential for the demo.\n%%EOF\n"
HOUR = timedelta(hours=1)


@dataclass
class DemoChallenge:
    """One challenge being played: its data folder, its organizer, and each team so far with its lead."""

    challenge: Challenge
    data: Path
    organizer: User
    teams: list[tuple[Team, User]] = field(default_factory=list)

    def at(self, milestone: str) -> datetime:
        return self.challenge.milestones.get(name=milestone).at

    def task(self, name: str) -> Task:
        return self.challenge.tasks.with_related().get(name=name)

    def gold_folders(self, task: Task) -> list[Path]:
        return [self.data / dataset.name for dataset in task.datasets.all()]

    def enrol(self, name: str, lead: User) -> None:
        """Register and approve a team of one, and sign every agreement."""
        when = self.at("start") + HOUR * (1 + len(self.teams))
        answers = _invent_answers(self.challenge.registration_questions.exclude(choices=[]), random.Random(name))
        team = teams.create_team(lead, self.challenge, f"{name} (demo)", when, "An invented team", answers)
        teams.set_team_status(self.organizer, team, Team.Status.APPROVED, when)
        for agreement in self.challenge.agreements.all():
            signature = agreements.sign(lead, agreement, "Invented Signer", when, BytesIO(EVIDENCE))
            if signature.status == Signature.Status.PENDING:
                agreements.decide(self.organizer, signature, Signature.Status.ACCEPTED, when)
        self.teams.append((team, lead))

    def upload(self, task: Task, skill: float, seed: int, **details: Any) -> Upload:
        """A simulated system's run, ready to submit."""
        skill = min(1, max(0, skill))
        content = simulate_run(self.gold_folders(task), task.scoring_format.run_kind, skill, seed)
        return Upload("run.zip", BytesIO(content), **details)


@transaction.atomic
def build(now: datetime, samples: Path, passwords: dict[str, str]) -> None:
    """Build the challenges, and write sample runs to `samples`. `passwords` has the two sign-ins' passwords.

    It is one transaction, so an interrupted start leaves the home empty.
    """
    organizer = create_verified_user(ORGANIZER, passwords[ORGANIZER], admin=True)
    emails = [f"{name.lower()}@example.org" for name in TEAM_NAMES]
    emails[OWN_TEAM] = PARTICIPANT
    leads = []
    for team_name, email in zip(TEAM_NAMES, emails, strict=True):
        leads.append(create_verified_user(email, passwords.get(email), name=f"Invented lead of {team_name}"))
    this_hour = now.replace(minute=0, second=0, microsecond=0)
    with tempfile.TemporaryDirectory() as folder:
        finished = _set_up(FINISHED, Path(folder), organizer, "ab-open", this_hour - timedelta(days=45), notes=1.5)
        _play_finished(finished, leads)
        _play_development(finished)
        _send_abstracts(finished)
        running = _set_up(RUNNING, Path(folder), organizer, "test-data", this_hour - 2 * HOUR, notes=1)
        _play_running(running, leads)
        _write_samples(running, samples / RUNNING)
        generation = _set_up(GENERATION, Path(folder), organizer, "test-data", this_hour - timedelta(days=60), notes=1)
        _play_generation(generation, leads)
    _score_queued_runs()
    for task in finished.challenge.tasks.with_related():
        prepare_now(task, finished.at("results"))
    prepare_now(generation.task("summaries"), generation.at("results"))
    end_and_archive(generation.challenge, organizer, leads[: OWN_TEAM + 1])
    _publish_correction(finished, finished.at("results") + 48 * HOUR)
    for task in running.challenge.tasks.with_related().filter(practice=True):
        prepare_now(task, now)
    Mail.objects.all().delete()  # Nobody is there to have read it.
    OrmQ.objects.all().delete()


def _score_queued_runs() -> None:
    """Score the runs as the worker would, without waiting for one."""
    for run in Run.objects.filter(work=Job.Work.QUEUED).order_by("task"):
        store_score = score_run(run)
        store_score()
    Run.objects.filter(work=Job.Work.QUEUED).update(work=Job.Work.DONE, held_until=None)


def _set_up(template: str, folder: Path, organizer: User, anchor: str, at: datetime, notes: float) -> DemoChallenge:
    """Load a template, with its timeline placed so that milestone `anchor` falls at `at`.

    `notes` scales the number of invented notes.
    """
    path = write_starter(template, folder / template, at.date(), notes=notes)
    definition = read_definition(path)
    definition.title += " (demo)"
    definition.status = "public"
    definition.approve_teams = False
    if template == FINISHED:
        definition.rankings["overall"] = RankingTable(title="All three subtasks", tasks=["a", "b", "c"])
        definition.tasks["a"].majority_vote = 3
    if template == RUNNING:
        illustrate(definition)
    if template == GENERATION:
        add_agreements(definition)
    milestones = definition.milestones
    anchor_offset = str(milestones[anchor].at)  # Such as "start + 90d".
    days_after_start = int(anchor_offset.removeprefix("start + ").removesuffix("d"))
    start = at - timedelta(days=days_after_start)
    milestones["start"].at = datetime.combine(start.date(), time(9))
    milestones[anchor].at = at
    # Hours, since days from an arbitrary hour could land on one that a clock change skips.
    milestones["results"].at = str(milestones["results"].at).replace("30d", "720h")
    if definition.papers:
        papers_due = milestones[definition.papers.due]
        papers_due.at = re.sub(r"(\d+)d$", lambda days: f"{24 * int(days[1])}h", str(papers_due.at))
    challenge, _ = load(definition, path.parent, start - 24 * HOUR)
    challenge.roles.create(user=organizer, kind=Role.Kind.ORGANIZER)
    return DemoChallenge(challenge, path.parent / "data", organizer)


def _play_finished(demo: DemoChallenge, leads: list[User]) -> None:
    """Enrol every team, give the last a pseudonym, and submit their runs and a baseline for each subtask."""
    rng = random.Random(2022)
    for name, lead in zip(TEAM_NAMES, leads, strict=True):
        demo.enrol(name, lead)
    last_team, last_lead = demo.teams[-1]
    teams.update_team(last_lead, last_team, demo.at("ab-open"), affiliation="", pseudonym="Team X (demo pseudonym)")
    questions = list(demo.challenge.questions.all())
    team_answers = [_invent_answers(questions, rng) for _ in leads]
    # Subtask B has no training data from its source, so every system does worse there.
    for name, handicap in [("a", 0), ("b", 0.22), ("c", 0.03)]:
        task = demo.task(name)
        run_counts = [2, 2, 3] if name == "c" else [1, 2, 2]
        for (_, lead), skill, answers in zip(demo.teams, SKILLS, team_answers, strict=True):
            skill += rng.uniform(-0.05, 0.05) - handicap
            run_count = rng.choice(run_counts)
            for number in range(1, run_count + 1):
                details = {"name": f"Run {number}", "description": "A simulated system.", "answers": answers}
                run_skill = skill - rng.uniform(0, 0.06)
                upload = demo.upload(task, run_skill, seed=rng.getrandbits(32), **details)
                sent_at = task.opens.at + HOUR * (6 * number + rng.uniform(0, 5))
                submit(lead, task, upload, sent_at)
        baseline = demo.upload(task, 0.05, 0, name="Simulated baseline")
        upload_as_organizer(demo.organizer, task, None, baseline, task.opens.at, "A point of reference")


def _play_development(demo: DemoChallenge) -> None:
    """Let the participant's team improve over four days of the development phase, and choose its third run."""
    _, lead = demo.teams[OWN_TEAM]
    task = demo.task("development")
    runs = []
    for day, skill in enumerate([0.4, 0.65, 0.85, 0.75], 1):
        upload = demo.upload(task, skill, seed=day, name=f"Day {day}")
        runs.append(submit(lead, task, upload, task.opens.at + 24 * day * HOUR).run)
    set_chosen(lead, runs[2], runs[-1].received_at, chosen=True)


def _send_abstracts(demo: DemoChallenge) -> None:
    """Send a link to an abstract for all teams but two, which are therefore unofficial. The first five are public."""
    sent_at = demo.at("abstracts-due") - 24 * HOUR
    for index, (team, lead) in enumerate(demo.teams):
        if index not in (10, 13):
            link = f"https://example.org/abstracts/{index + 1}"
            abstract = PaperChanges(f"An invented abstract by {team}", "Invented Author", link, may_publish=index < 5)
            send_paper(Person.of(lead, demo.challenge), abstract, sent_at)


def _invent_answers(questions: Iterable[BaseQuestion], rng: random.Random) -> dict[str, list[str]]:
    """One team's answers to questions that have choices."""
    answers = {}
    for question in questions:
        count = rng.randint(1, 2) if question.multiple else 1
        answers[question.name] = rng.sample(question.choices, count)
    return answers


def _publish_correction(demo: DemoChallenge, when: datetime) -> None:
    """Disqualify a run of subtask C, and publish a second edition of its results."""
    task = demo.task("c")
    team, _ = demo.teams[4]
    run = task.runs.filter(team=team).latest("evaluation__f1")
    disqualify(demo.organizer, run, when, "An invented reason: it was tuned on the test notes.")
    prepare_now(task, when)
    publish(demo.organizer, task, when, "An invented correction: one run was disqualified.")


def _play_running(demo: DemoChallenge, leads: list[User]) -> None:
    """Enrol six teams, post resources and submit some runs. The participant's team has sent nothing yet."""
    for name, lead in zip(TEAM_NAMES[:6], leads, strict=False):
        demo.enrol(name, lead)
    posted = demo.at("training-2")
    lexicon = post_resource(leads[0], demo.challenge, "Invented lexicon", "https://example.org/lexicon", posted)
    post_resource(leads[1], demo.challenge, "Invented word vectors", "https://example.org/vectors", posted)
    late = demo.at("resources-due") + HOUR
    post_resource(leads[3], demo.challenge, "Invented in-house notes", "On request from the team", late)
    practice = demo.task("practice")
    concepts = demo.task("concepts")
    for index, (_, lead) in enumerate(demo.teams):
        if index != OWN_TEAM:
            submit(lead, practice, demo.upload(practice, SKILLS[2 * index], index), posted + index * HOUR)
        if index < OWN_TEAM:
            upload = demo.upload(concepts, SKILLS[2 * index], index, resources=[lexicon])
            submit(lead, concepts, upload, concepts.opens.at + HOUR)
    play_inquiries(demo.challenge, demo.organizer, leads[OWN_TEAM], leads[0], posted)
    demo.challenge.announcements.create(
        title="This is a demo",
        body="The notes, teams and people are invented. The task pages offer sample runs to upload.",
        audience=Announcement.Audience.PUBLIC,
        created_at=concepts.opens.at,
    )


def _play_generation(demo: DemoChallenge, leads: list[User]) -> None:
    """Enrol eight teams, and submit a run for each."""
    task = demo.task("summaries")
    for index, lead in enumerate(leads[:8]):
        demo.enrol(TEAM_NAMES[index], lead)
        content = simulate_summaries(demo.data / "test" / "test.csv", SKILLS[index], seed=index)
        upload = Upload("summaries.csv", BytesIO(content), name="Run 1", description="A simulated system.")
        submit(lead, task, upload, task.opens.at + HOUR * (5 + index))


def _write_samples(demo: DemoChallenge, folder: Path) -> None:
    """Write a good and a faulty run for each task, for visitors to upload."""
    for task in demo.challenge.tasks.with_related():
        gold = demo.gold_folders(task)
        kind = task.scoring_format.run_kind
        (folder / task.name).mkdir(parents=True, exist_ok=True)
        (folder / task.name / "good-run.zip").write_bytes(simulate_run(gold, kind, 0.85, seed=2010))
        (folder / task.name / "faulty-run.zip").write_bytes(faulty_run(gold, kind))
