"""Every operation in the API's schema works for someone, and all of its answers are as the schema says."""

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from jsonschema import Draft4Validator

from challenge.services.inquiries import ask, publish_answer
from challenge.services.pages import add_images
from challenge.services.teams import invite, leave_team
from submissions.services.judging import claim_run
from submissions.services.score_imports import preview_import
from tests.world import PNG, api_of, lead_of, named, ticket_of, work

# The requests below are well formed, so the only right reasons to refuse one are who asks and what they may see.
REFUSALS = {401, 403, 404}
# A live task has no published edition for these to read.
NEED_AN_EDITION = {"get_ranking", "get_results_bundle"}


def with_nulls(node):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    if isinstance(node, list):
        return [with_nulls(each) for each in node]
    if not isinstance(node, dict):
        return node
    plain = {key: with_nulls(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") else plain


class Scene:
    """A team with a member, an invited guest, a resource and a scored run."""

    def __init__(self, world):
        self.world = world
        team = self.team = world.team("Invented")
        member = world.member(team, "member")
        guest = world.site.user("guest")
        self.invitation = invite(lead_of(team), team, guest.email, timezone.now())
        leaver = lead_of(world.team("Emptied"))
        leave_team(leaver, world.challenge, timezone.now())
        self.callers = {
            "leaver": api_of(leaver),
            "lead": api_of(lead_of(team)),
            "member": api_of(member),
            "guest": api_of(guest),
            "organizer": api_of(world.organizer),
            "public": Client(),
        }
        self.callers["lead"].post(world.api("resources/"), {"name": "Lexicon", "reference": "An invented citation"})
        run = world.submit(team, "practice")
        work()
        self.ticket = ticket_of(run)
        # The name that follows each of these words in a path.
        self.names = {"rankings": "overall", "agreements": "dua", "releases": "training-1", "tasks": "practice"}
        # The row whose id follows each of these words in a path.
        self.rows = {"runs": run, "invitations": self.invitation, "members": team.members.get(user=member)}
        self.rows["papers"] = world.send_paper(team, may_publish=True)
        self.rows["resources"] = team.resources.get()
        self.names["pages"] = "guidelines"
        add_images(world.challenge.pages.get(name="guidelines"), [("figure.png", named(PNG))])
        self.rows["inquiries"] = ask(lead_of(team), world.challenge, "Why?", timezone.now())
        self.answered = ask(lead_of(team), world.challenge, "How?", timezone.now())
        publish_answer(world.organizer, self.answered, "How?", "So.", timezone.now())
        measures = [{"name": "rating", "imported": True}, {"name": "judged"}]
        world.challenge.tasks.filter(name="practice").update(outside_measures=measures, ranked_run="chosen")
        self.ratings = f"run,rating\n{run.pk},4\n".encode()
        table = named(self.ratings)
        self.rows["gold"] = run.task.datasets.get().version
        self.rows["claims"], _ = claim_run(world.organizer, run.task, timezone.now(), host="a", scorer_version="")
        self.rows["imports"] = preview_import(world.organizer, world.task("practice"), "a.csv", table, timezone.now())

    def end_an_agreement(self):
        """Add an agreement that has ended, over data that the lead has downloaded."""
        challenge = self.world.challenge
        self.world.download(lead_of(self.team), "training-1")
        ended = challenge.agreements.create(name="ended", destroy_by=challenge.milestones.get(name="start"))
        ended.versions.create(number=1, text="Invented terms", created_at=timezone.now())
        lead_of(self.team).downloads.update(agreement_ids=[ended.pk])

    def publish_results(self):
        """Leave the live task for one whose results are published."""
        self.world.go("test-data")
        self.names["tasks"] = "concepts"
        self.world.challenge.rankings.create(name="overall").ranked_tasks.create(task=self.world.task("concepts"))
        self.rows["runs"] = self.world.submit(self.team, "concepts")
        self.world.go("results")
        work()

    def url(self, path):
        values = {
            "slug": self.world.slug,
            "token": self.invitation.token,
            "image": "figure.png",
            "ticket": self.ticket,
            "number": 1,
        }
        for word, name in self.names.items():
            if f"{word}/{{name}}" in path:
                values["name"] = name
        if path.endswith("/attestations/"):
            values["name"] = "ended"
        for word, row in self.rows.items():
            if f"{word}/{{id}}" in path:
                values["id"] = row.pk
        if path.endswith("/unpublish/"):
            values["id"] = self.answered.pk
        return path.format(**values)

    def body(self, operation_id):
        """What a good request for this operation sends."""
        if operation_id in ("submit_run", "check_run"):
            return {"file": named(self.world.run_bytes("practice", seed=1))}
        bodies = {
            "claim_run": {"host": "invented"},
            "report_on_claim": {"outcome": "working"},
            "preview_import": {"file": named(self.ratings, "ratings.csv")},
            "ask": {"text": "When?"},
            "answer_inquiry": {"answer": "Because."},
            "publish_answer": {"question": "Why?", "answer": "Because."},
            "unpublish_answer": {"reason": "An invented reason"},
            "create_team": {"name": "Another"},
            "attest": {"name": "Invented Name"},
            "change_account": {"name": "Invented Name"},
            "change_team": {"affiliation": "Nowhere"},
            "invite": {"email": "new@example.org"},
            "sign": {"name": "Invented Name"},
            "post_resource": {"name": "Gazetteer", "reference": "An invented citation"},
            "change_resource": {"name": "Thesaurus"},
            "send_paper": {"title": "Another title"},
            "describe_run": {"description": "Invented rules"},
        }
        return bodies.get(operation_id, {})

    def send(self, who, method, path, operation_id):
        """Send a good request, undo what it did, and return the response."""
        request = getattr(self.callers[who], method)
        options = {"content_type": "application/json"} if method == "patch" else {}
        with transaction.atomic():
            response = request(self.url(path), self.body(operation_id), **options)
            transaction.set_rollback(True)
        return response


def differences(response, operation, schema):
    """How the response differs from what the schema says of it."""
    status = "4XX" if 400 <= response.status_code < 500 else str(response.status_code)
    if status not in operation["responses"]:
        return ["the schema has no such status"]
    contents = operation["responses"][status].get("content")
    if contents is None:
        return ["the schema has no body"] if response.content else []
    media_type = response["Content-Type"].partition(";")[0]
    if media_type not in contents:
        return [f"the schema has no {media_type}"]
    if media_type != "application/json":
        return []
    validator = Draft4Validator(contents[media_type]["schema"] | {"components": schema["components"]})
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(response.json())]


def faults_of(scene, method, path, schema):
    operation = schema["paths"][path][method]
    name = operation["operationId"]
    faults = []
    statuses = {}
    for who in scene.callers:
        response = scene.send(who, method, path, name)
        status = statuses[who] = response.status_code
        if status >= 300 and status not in REFUSALS:
            faults.append(f"{name} gives the {who} {status}")
        for difference in differences(response, operation, schema):
            faults.append(f"{name} gives the {who} {status}, but {difference}")
    if min(statuses.values()) >= 300:
        faults.append(f"{name} works for nobody: {statuses}")
    return faults


@pytest.mark.slow
def test_every_operation_works_and_answers_as_the_schema_says(i2b2, client):
    scene = Scene(i2b2)
    scene.end_an_agreement()
    schema = with_nulls(client.get("/api/v1/schema/").json())
    faults = []
    about_results = []
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            if operation["operationId"] not in NEED_AN_EDITION:
                faults += faults_of(scene, method, path, schema)
            if "Results" in operation["tags"]:
                about_results.append((method, path))

    scene.publish_results()
    assert about_results
    for method, path in about_results:
        faults += faults_of(scene, method, path, schema)
    assert not faults, "\n".join(faults)
