"""Who gets into which admin page. The pages are read from the site itself, so a new one is covered too."""

import re

import pytest
from django.urls import URLResolver
from django.utils import timezone

from challenge.models import Announcement, Mail, Question, Role, Signature
from challenge.services.resources import post_resource
from challenge.services.tasks import extend
from submissions.admin import site as admin_site
from submissions.services.rescoring import upload_version
from tests.organizer import Admin, files_of, zipped
from tests.world import client_of, lead_of, named

pytestmark = pytest.mark.slow


def routes(patterns=None, prefix="/admin/"):
    for each in admin_site.get_urls() if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def filled(site, slug):
    """A challenge with a row of every kind. Whatever people named in it holds its slug."""
    replacements = [
        ("[agreements.dua]\n", "[agreements.dua]\nevidence = true\n"),
        ('"Data use agreement"', f'"{slug}"'),
    ]
    world = site.starter("i2b2-2010", *replacements, slug=slug, notes=0.05)
    challenge, team = world.challenge, world.team(f"Team {slug}")
    for parts in (challenge.milestones, challenge.datasets, challenge.releases, challenge.tasks):
        parts.update(title=slug)
    now = timezone.now()
    world.download(lead_of(team), "training-1")
    run = world.submit(team, "practice")
    extend(None, world.task("concepts"), team, world.at("results"), now, slug)
    dataset, more = challenge.datasets.first(), {"more.txt": "Invented .\n", "more.con": ""}
    world.rows = {
        "timeline": challenge.milestones.first(),
        "agreements": challenge.agreements.first(),
        "datasets": dataset,
        "jobs": challenge.dataset_jobs.create(actor=world.organizer, title=slug, arguments={}, created_at=now),
        "releases": challenge.releases.first(),
        "tasks": run.task,
        "rankings": challenge.rankings.create(name=slug),
        "questions": Question.objects.create(challenge=challenge, name=slug),
        "registration": challenge.registration_questions.create(name=slug),
        "roles": challenge.roles.first(),
        "teams": team,
        "signatures": Signature.objects.last(),
        "resources": post_resource(lead_of(team), challenge, slug, slug, now),
        "announcements": Announcement.objects.create(challenge=challenge, title=slug, created_at=now),
        "runs": run,
        "papers": world.send_paper(team, title=slug, code=named(b"code")),
        "pages": challenge.pages.first(),
        "inquiries": challenge.inquiries.create(team=team, asked_by=lead_of(team), asked_at=now, text=slug),
        "extensions": team.extensions.get(),
        "corrections": upload_version(None, dataset, "b.zip", zipped(files_of(world, dataset.name) | more), now, slug),
        "imports": run.task.score_imports.create(file_name=slug, values={}, created_at=now),
        "outbox": Mail.objects.filter(challenge=challenge).first(),
    }
    return world


def addresses(world, rows=None):
    """Every page of the challenge; or, given another's rows, those that name a row."""
    for route in routes():
        if "<slug:slug>" in route and (rows is None or "<int:pk>" in route):
            kind = route.partition("/<int:pk>")[0].split("/")[-1]
            row = (rows or world.rows).get(kind)
            url = route.replace("<slug:slug>", world.slug).replace("<int:number>", "1")
            yield url.replace("<int:pk>", str(row and row.pk))


def test_an_organizer_gets_every_page_of_their_challenge_and_nothing_of_another(site):
    ours, theirs = filled(site, "ours"), filled(site, "foreign")
    client = client_of(ours.organizer)
    for url in ["/admin/", *addresses(ours)]:
        response = client.get(url)
        assert response.status_code == 200, url
        assert response.streaming or "foreign" not in response.text, url
    for url in [*addresses(theirs), *addresses(ours, theirs.rows)]:
        assert client.post(url, {"reason": "An invented reason"}).status_code == 404, url
    for url in {route.replace("<int:pk>", "1") for route in routes() if "<slug" not in route} - {
        "/admin/",
        "/admin/login/",
    }:
        assert client.get(url).status_code == 403, url

    admin, other = Admin.of(ours), {key: row.pk for key, row in theirs.rows.items()}
    for path, fields in [
        ("timeline/add/", {"base": other["timeline"]}),
        ("settings/", {"resources_due": other["timeline"]}),
        ("datasets/add/", {"agreements": [other["agreements"]]}),
        ("releases/add/", {"datasets": [other["datasets"]]}),
        ("tasks/add/", {"due": other["timeline"]}),
        ("extensions/grant/", {"team": other["teams"]}),
        ("runs/upload/", {"task": other["tasks"]}),
        ("runs/baseline/", {"resources": [other["resources"]]}),
        ("downloads/export/", {"agreement": other["agreements"]}),
    ]:
        assert "Select a valid choice" in admin.refused(path, **fields), path
    assert admin.send("tasks/add/", datasets=[10**30]).status_code == 400
    assert "foreign" not in admin.read("runs/", team=other["teams"])
    assert admin.get("preview/", viewer=theirs.rows["teams"].members.get().pk).status_code == 400
    theirs.challenge.teams.update(status="pending")
    admin.post("teams/", action="approve_selected", index=0, _selected_action=[other["teams"]])
    assert theirs.challenge.teams.get().status == "pending"


def test_a_reviewer_gets_signatures_and_nothing_else(site):
    world, reviewer = filled(site, "ours"), site.user("reviewer")
    world.challenge.roles.create(user=reviewer, kind=Role.Kind.REVIEWER)
    client, home = client_of(reviewer), "/admin/challenges/ours/"
    for url in addresses(world):
        assert client.get(url).status_code == (200 if "/signatures/" in url else 302 if url == home else 404), url
    links = re.findall(r'href="(/admin/[^"]*)"', client.get(home, follow=True).text)
    assert {client.get(link, follow=True).status_code for link in links} == {200}


def test_an_administrator_gets_every_page_of_the_site(site):
    root = site.user("root", admin=True)
    mail = Mail.objects.create(key="k", to=root.email, subject="Invented", created_at=timezone.now())
    client = client_of(root)
    for route in routes():
        if "<slug" not in route:
            url = route.replace("<int:pk>", str(mail.pk if "outbox" in route else root.pk))
            assert client.get(url, follow=True).status_code == 200, url


@pytest.mark.parametrize("path", ["", "login/", "accounts/", "challenges/any/"])
def test_the_admin_has_no_sign_in_of_its_own(site, client, path):
    root = site.user("root", admin=True)
    response = client.post(f"/admin/{path}", {"username": root.email, "password": "invented-password"})
    assert response.url.startswith("/accounts/login/?next=/admin/")
    assert "_auth_user_id" not in client.session
    assert client_of(site.user("nobody")).get(f"/admin/{path}", follow=True).status_code == 403
