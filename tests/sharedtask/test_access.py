"""Every URL, as every kind of outsider, at every stage of a challenge."""

import io
import re
import zipfile
from dataclasses import dataclass

import pytest
from django.db import transaction
from django.urls import get_resolver, reverse
from django.utils import timezone

from challenge.models import AuditEntry, Mail, Role, Signature
from challenge.services import agreements, teams
from challenge.services.images import set_logo
from challenge.services.inquiries import ask, publish_answer
from challenge.services.pages import add_images
from challenge.services.resources import post_resource
from submissions.services.judging import claim_run
from submissions.services.rescoring import upload_version
from tests.organizer import files_of, zipped
from tests.sharedtask import access_rules as rules
from tests.world import PDF, PNG, client_of, lead_of, named, ticket_of, work

PAGES = {name: who for who, names in rules.PAGES for name in names.split()}
ACTIONS = {name: who for who, names in rules.ACTIONS for name in names.split()}


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    arguments: frozenset


def routes(patterns=None, prefix="", namespace="", arguments=frozenset()):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        pattern, own = prefix + str(each.pattern), arguments | set(each.pattern.regex.groupindex)
        if hasattr(each, "url_patterns"):
            yield from routes(
                each.url_patterns, pattern, namespace + (f"{each.namespace}:" if each.namespace else ""), own
            )
        else:
            yield Route(f"{namespace}{each.name}", pattern, own)


def test_every_url_has_a_declared_expectation():
    assert {route.name for route in routes()} == {*PAGES, *ACTIONS, *rules.OWN_ACCOUNT.split()}


class Scene:
    """A challenge with something in every table, and markers in all that is protected."""

    def __init__(self, site):
        world = self.world = site.starter("i2b2-2010", ("[tracks]", "[questions.size]\n[tracks]"), notes=0.1)
        self._plant(world)
        now, challenge = timezone.now(), world.challenge
        team, rivals = world.team("Heron"), world.team("Ibis")
        self.people = {
            "public": None,
            "stranger": site.user("stranger"),
            "owner": lead_of(team),
            "unsigned": world.member(team, "unsigned", signed=False),
            "revoked": world.member(team, "revoked"),
            "rival": lead_of(rivals),
            "reviewer": site.user("reviewer"),
            "foreign organizer": site.starter("i2b2-2010", slug="other", notes=0.1).organizer,
        }
        self.administrator = site.user("administrator", admin=True)
        role = challenge.roles.create(user=self.people["reviewer"], kind=Role.Kind.REVIEWER)
        agreements.decide(world.organizer, Signature.objects.get(user=self.people["revoked"]), "revoked", now, "Left")
        challenge.agreements.update(evidence=True)
        evidence = named(PDF + b" zebraevidence", "proof.pdf")
        signature = agreements.sign(site.user("applicant"), challenge.agreements.get(), "A", now, evidence)
        invitation = teams.invite(lead_of(team), team, "stranger@example.org", now)
        resource = post_resource(lead_of(team), challenge, "Lexicon", "https://example.org", now)
        challenge.pages.filter(name="guidelines").update(text="zebraparticipants")
        page = challenge.pages.get(name="guidelines")
        add_images(page, [("figure.png", named(PNG + b"zebraparticipants"))])
        set_logo(challenge, "logo.png", named(PNG))
        inquiry = ask(lead_of(team), challenge, "zebrainquiry", now)
        answered = ask(lead_of(team), challenge, "zebrainquiry again", now)
        publish_answer(world.organizer, answered, "Edited", "zebraparticipants", now)

        world.go("test-data")
        with zipfile.ZipFile(io.BytesIO(world.run_bytes("concepts"))) as simulated:
            files = {name: simulated.read(name).decode() for name in simulated.namelist()}
        first = next(iter(files))
        self.content = zipped(files | {first: files[first] + '\nc="zebrarun" 1:0 1:0||t="test"\n'}).getvalue()
        run = world.submit(team, "concepts", content=self.content)
        world.submit(rivals, "concepts", skill=0.3)
        correction = zipped({name: text + "\n" for name, text in files_of(world, "test").items()})
        dataset = challenge.datasets.get(name="test")
        rescore = upload_version(world.organizer, dataset, "test.zip", correction, now, "A correction")
        work()
        run.refresh_from_db()

        (site.folder / "samples/i2b2-2010/concepts").mkdir(parents=True)
        (site.folder / "samples/i2b2-2010/concepts/good.zip").write_bytes(zipped({"1.con": ""}).getvalue())
        self.markers = {
            kind: [f"zebra{kind}"] for kind in ("note", "gold", "run", "inquiry", "participants", "evidence", "paper")
        }
        self.markers["score"] = [f"{run.evaluation.f1:.4f}", repr(run.evaluation.f1)[:7]]
        self.markers["invitation"] = [invitation.token]
        self.token = invitation.token
        self.ticket = ticket_of(run)
        challenge.tasks.filter(pk=run.task_id).update(outside_measures=[{"name": "judged"}], ranked_run="chosen")
        ranking = challenge.rankings.create(name="overall")
        ranking.ranked_tasks.create(task=run.task)  # No other task gets an edition.
        self.rows = {
            "rankings": ranking,
            "runs": run,
            "papers": world.send_paper(team, pdf=named(PDF + b" zebrapaper", "paper.pdf"), code=named(b"zebrarun")),
            "pages": page,
            "inquiries": inquiry,
            "gold": dataset.version,
            "claims": claim_run(world.organizer, run.task, now, host="invented", scorer_version="")[0],
            "invitations": invitation,
            "members": team.members.get(user=self.people["unsigned"]),
            "agreements": challenge.agreements.get(),
            "announcements": challenge.announcements.create(title="News", body="Text", created_at=now),
            "datasets": dataset,
            "jobs": challenge.dataset_jobs.create(actor=world.organizer, title="A job", arguments={}, created_at=now),
            "extensions": world.task("practice").extensions.create(team=rivals, until=world.at("start")),
            "outbox": challenge.mails.first(),
            "timeline": challenge.milestones.first(),
            "questions": challenge.questions.get(),
            "registration": challenge.registration_questions.create(name="invented"),
            "releases": challenge.releases.first(),
            "resources": resource,
            "roles": role,
            "signatures": signature,
            "tasks": run.task,
            "teams": team,
            "corrections": rescore,
            "imports": run.task.score_imports.create(values={run.pk: {"rating": {"": 4}}}, created_at=now),
            "accounts": self.people["owner"],
        }

    @staticmethod
    def _plant(world):
        (data,) = world.gold_folders("concepts")
        for text in data.glob("*.txt"):
            lines = [*text.read_text().splitlines(), "zebranote"]
            text.write_text("\n".join(lines) + "\n")
            with text.with_suffix(".con").open("a") as gold:
                gold.write(f'c="zebragold" {len(lines)}:0 {len(lines)}:0||t="test"\n')
        world.reload()

    def address(self, route):
        named_part = re.search(r"(\w+)/<slug:name>", route.pattern)
        row = re.search(r"(\w+)/<int:pk>", route.pattern)
        values = {
            "slug": self.world.slug,
            "name": named_part
            and {
                "pages": "guidelines",
                "tasks": "concepts",
                "rankings": "overall",
                "agreements": "dua",
                "releases": "concept-gold",
            }[named_part[1]],
            "pk": row and self.rows[row[1]].pk,
            "token": self.token,
            "ticket": self.ticket,
            "sample": "good",
            "image": "figure.png",
            "edition": 1,
            "number": 1,
            "key": "no-such-key",
            "provider_id": "no-such-provider",
            "uidb36": "1",
        }
        return reverse(route.name, kwargs={key: values[key] for key in route.arguments})

    def act(self, client, address):
        """Send a good request, and undo what it did. Returns the response, and whether it changed anything."""
        with transaction.atomic():
            before = AuditEntry.objects.count()
            data = {"name": "New", "email": "new@example.org", "reason": "Why", "file": named(self.content)}
            response = client.post(address, data | {"evidence": named(PDF, "proof.pdf")})
            if response.status_code == 405:
                response = client.delete(address)
            changed = AuditEntry.objects.count() > before
            transaction.set_rollback(True)
        return response, changed


def readable(response):
    content = response.getvalue()
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(archive.read(name) for name in archive.namelist())
    return content.decode(errors="replace") + str(response.headers)


def is_refusal(response):
    return response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/accounts/login/")


def is_success(response):
    return response.status_code < 400 and not is_refusal(response)


class Inspection:
    """Tries routes as each person in one phase, and collects all that goes against the rules in `faults`."""

    def __init__(self, scene, phase):
        self.scene = scene
        self.phase = phase
        self.clients = {who: client_of(user) for who, user in scene.people.items()}
        self.administrator = client_of(scene.administrator)
        self.faults = []
        self.markers_found = set()

    def try_route(self, route):
        url = self.scene.address(route)
        # Otherwise a wrong id in this test would pass for a refusal.
        is_admin_page = route.name.startswith("admin:")
        if self.phase == "published" and is_admin_page and self.administrator.get(url).status_code == 404:
            self.faults.append(f"{url} does not exist even for an administrator")
        for who in self.clients:
            if route.name in ACTIONS:
                self._try_action(who, route, url)
            else:
                self._try_page(who, route, url)
            if "/editions/1/" in url:
                self._try_preview(who, url.replace("/editions/1/", "/editions/preview/"))

    def _try_action(self, who, route, url):
        response, changed = self.scene.act(self.clients[who], url)
        self._search(who, url, response)
        is_allowed = who in ACTIONS[route.name][self.phase]
        if is_success(response) != is_allowed:
            verb = "cannot act" if is_allowed else "acts"
            self.faults.append(f"{who} {verb} at {url}: {response.status_code}")
        should_change = is_allowed and who not in rules.CHANGES_NOTHING.get(route.name, ())
        if changed != should_change:
            self.faults.append(f"{who} changes {'something' if changed else 'nothing'} at {url}")

    def _try_page(self, who, route, url):
        response = self.clients[who].get(url)
        self._search(who, url, response)
        is_served = response.status_code in (200, 201, 302) and not is_refusal(response)
        if who != "public" and is_served and "no-store" not in response.get("Cache-Control", ""):
            self.faults.append(f"{url} may be cached for {who}")
        if route.name not in PAGES:
            return
        is_allowed = who in PAGES[route.name][self.phase]
        is_right = is_served if is_allowed else is_refusal(response)
        if not is_right:
            self.faults.append(f"{who} gets {response.status_code} at {url}")
        if self.phase == "during" and not is_allowed:
            _, changed = self.scene.act(self.clients[who], url)
            if changed:
                self.faults.append(f"{who} changes something at {url}")

    def _try_preview(self, who, url):
        if not is_refusal(self.clients[who].get(url)):
            self.faults.append(f"{who} previews {url}")

    def _search(self, who, url, response):
        text = readable(response).replace(url, "")
        for kind, markers in self.scene.markers.items():
            if any(marker in text for marker in markers):
                self.markers_found.add(kind)
                if who not in rules.MARKERS[kind][self.phase]:
                    self.faults.append(f"{who} finds the {kind} marker at {url}")


def depends_on_the_clock(route):
    """Whether a route might answer otherwise in another phase. Those that cannot are tried in two phases, not four."""
    if route.name.startswith("admin:"):
        return any({**PAGES, **ACTIONS}.get(route.name, {}).values())
    return not route.pattern.startswith(("accounts/", "api/v1/docs/", "api/v1/schema/"))


@pytest.fixture
def scene(site, settings):
    settings.API_RATE = ""
    settings.HOME = site.folder  # Where the scene keeps a sample run.
    return site.once("access scene", lambda: Scene(site))


@pytest.mark.parametrize("phase", rules.PHASES)
@pytest.mark.slow
@pytest.mark.one_database
def test_everyone_gets_exactly_what_is_declared(scene, mailoutbox, phase):
    milestone, seconds = {
        "before": ("test-data", -1),
        "during": ("concepts-due", -1),
        "after": ("results", -1),
        "published": ("results", 0),
    }[phase]
    scene.world.go(milestone, seconds=seconds)
    work()
    inspection = Inspection(scene, phase)
    for route in routes():
        if phase in ("during", "published") or depends_on_the_clock(route):
            inspection.try_route(route)
    assert not inspection.faults, "\n".join(inspection.faults)
    findable = {kind for kind, who in rules.MARKERS.items() if who[phase]}
    assert inspection.markers_found == findable, "a marker never turned up"

    mail = "\n".join([*(each.subject + each.body for each in mailoutbox), *Mail.objects.values_list("body", flat=True)])
    assert "SHA-256" in mail
    never_mailed = ("note", "gold", "run", "score", "inquiry", "participants")
    assert not [kind for kind in never_mailed if any(each in mail for each in scene.markers[kind])]
