"""Builds challenges, teams and runs for tests, through the product's own services."""

import io
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.test import Client
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from challenge.definition.load import load_file
from challenge.models import Challenge, Milestone, Role, Signature, Team
from challenge.policy.users import Person
from challenge.services import agreements, teams
from challenge.services.lanes import Lane
from challenge.services.mail import SENDING
from challenge.services.releases import start_download
from challenge.services.tokens import create_token
from challenge.services.users import create_verified_user
from challenge.starters import write_starter
from sharedtask.demo.systems import faulty_run, simulate_run
from submissions.models import Outcome
from submissions.presenters.tickets import Ticket
from submissions.services.inbox import Arrival
from submissions.services.papers import PaperChanges, send_paper
from submissions.services.runs import Upload, submit
from submissions.services.sweep import sweep
from tests.snapshots import build_once

START = date(2027, 4, 22)
BEFORE_START = datetime(2027, 4, 1, 12, tzinfo=UTC)
PASSWORD = "invented-password"
PNG = b"\x89PNG\r\n\x1a\n invented"
PDF = b"%PDF-1.4 invented evidence"


def work():
    """Do just what the worker would until nothing is queued: every message in the real queue, and its sweep."""
    _run_messages()
    sweep()
    while lanes := _run_messages():
        if lanes == {Lane.MAIL}:
            SENDING.recover(timezone.now())  # No other step of the sweep depends on what was sent.
        else:
            sweep()


def _run_messages():
    """Run the messages that are queued now, and return their lanes."""
    messages = list(OrmQ.objects.order_by("pk"))
    OrmQ.objects.all().delete()
    for message in messages:
        import_string(message.task["func"])(*message.task["args"])
    return {Lane(message.key) for message in messages}


def client_of(user):
    """A browser in which the user is signed in. Sessions last two weeks, so make it after moving the clock."""
    client = Client()
    if user is not None:
        # What `force_login` leaves behind, with a third of its queries.
        session = SessionStore()
        session[auth.SESSION_KEY] = str(user.pk)
        session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
        session.create()
        client.cookies[settings.SESSION_COOKIE_NAME] = session.session_key
    return client


def api_of(user):
    return Client(headers={"Authorization": f"Token {create_token(user, 'test', timezone.now())}"})


def lead_of(team):
    return team.members.get(is_lead=True).user


def ticket_of(run):
    """The text of a ticket whose upload has been settled as this run."""
    arrival = Arrival(run.received_at, "0" * 12, run.team_id, run.task.challenge.slug)
    Outcome.objects.create(key=arrival.key, user=run.uploaded_by, run=run, status=201)
    return Ticket(arrival, run.task.name, run.file.sha256).url("upload").split("/")[-2]


def named(content, name="run.zip"):
    file = io.BytesIO(content)
    file.name = name
    return file


@dataclass
class Site:
    clock: object
    folder: Path
    snapshots: Path | None = None

    def user(self, name, admin=False):
        return create_verified_user(f"{name}@example.org", PASSWORD, admin=admin)

    def starter(self, template, *replacements, slug=None, notes=0.25):
        """A template, after replacing (old, new) pairs in its definition file."""
        arguments = (template, replacements, slug or template, notes)
        return self.once(("starter", START, arguments), lambda: self._build_starter(*arguments))

    def once(self, key, build):
        """Call `build()` for the first test that asks for `key`, and give later tests a copy of the site it made."""
        return build_once(self, key, build)

    def _build_starter(self, template, replacements, slug, notes):
        path = write_starter(template, self.folder / slug, START, notes=notes)
        edits = [('status = "draft"', 'status = "public"'), (f'slug = "{template}"', f'slug = "{slug}"'), *replacements]
        _replace(path, edits)
        world = self.load(path)
        world.go("start")
        return world

    def load(self, path):
        challenge, _ = load_file(path, timezone.now())
        world = World(self, path, challenge.slug, self.user(f"organizer-{challenge.slug}"))
        challenge.roles.create(user=world.organizer, kind=Role.Kind.ORGANIZER)
        return world


def _replace(path, replacements):
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text, f"{old!r} is not in the definition"
        text = text.replace(old, new, 1)
    path.write_text(text, encoding="utf-8")


@dataclass
class World:
    """One challenge."""

    site: Site
    definition: Path
    slug: str
    organizer: object

    @property
    def challenge(self):
        return Challenge.objects.get(slug=self.slug)

    def url(self, rest=""):
        return f"/challenges/{self.slug}/{rest}"

    def api(self, rest=""):
        return f"/api/v1/challenges/{self.slug}/{rest}"

    def task(self, name):
        return self.challenge.tasks.get(name=name)

    def at(self, milestone, **shift):
        return Milestone.objects.get(challenge__slug=self.slug, name=milestone).at + timedelta(**shift)

    def go(self, milestone, **shift):
        self.site.clock.move_to(self.at(milestone, **shift))

    def reload(self, *replacements):
        """Edit the definition file and load it over the challenge. A refused edit leaves the file as it was."""
        before = self.definition.read_bytes()
        _replace(self.definition, replacements)
        try:
            return load_file(self.definition, timezone.now())[1]
        except Exception:
            self.definition.write_bytes(before)
            raise

    def sign(self, user, *names):
        """Sign these agreements (by default all), and have any evidence accepted."""
        for agreement in self.challenge.agreements.all():
            if not names or agreement.name in names:
                signature = agreements.sign(user, agreement, "Invented Name", timezone.now(), named(PDF, "proof.pdf"))
                if signature.status == Signature.Status.PENDING:
                    agreements.decide(self.organizer, signature, Signature.Status.ACCEPTED, timezone.now())

    def team(self, name, signed=True):
        """An approved team of one; `lead_of(team)` is its member."""
        lead = self.site.user(f"lead-{Team.objects.count() + 1}")
        team = teams.create_team(lead, self.challenge, name, timezone.now())
        teams.set_team_status(self.organizer, team, Team.Status.APPROVED, timezone.now())
        if signed:
            self.sign(lead)
        return Team.objects.get(pk=team.pk)

    def member(self, team, name, signed=True):
        user = self.site.user(name)
        teams.add_member(self.organizer, team, user, timezone.now(), "A test needs a second member")
        if signed:
            self.sign(user)
        return user

    def gold_folders(self, task):
        return [self.definition.parent / "data" / dataset.name for dataset in self.task(task).datasets.all()]

    def run_bytes(self, task, skill=0.8, seed=0):
        return simulate_run(self.gold_folders(task), self.task(task).scoring_format.run_kind, skill, seed)

    def faulty_bytes(self, task):
        return faulty_run(self.gold_folders(task), self.task(task).scoring_format.run_kind)

    def submit(self, team, task, skill=0.8, seed=0, content=None, **details):
        upload = Upload("run.zip", named(content or self.run_bytes(task, skill, seed)), **details)
        return submit(lead_of(team), self.task(task), upload, timezone.now()).run

    def send_paper(self, team, **changes):
        fields = {"title": "An invented system", "authors": "A. Invented", "pdf": named(PDF, "paper.pdf")} | changes
        return send_paper(Person.of(lead_of(team), self.challenge), PaperChanges(**fields), timezone.now())

    def download(self, user, release):
        return start_download(user, self.challenge.releases.with_related().get(name=release), timezone.now())
