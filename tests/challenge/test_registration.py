"""Names and affiliations, the questions that a new team is asked, and the lists that organizers export."""

import csv
import io
import tomllib

import pytest
from django.utils import timezone

from challenge.definition.create import copy_of
from challenge.definition.dump import dump
from challenge.models import Team, User
from challenge.services.teams import leave_team
from tests.organizer import Admin, form_values, words
from tests.submissions.results.contest import start_contest
from tests.world import PASSWORD, START, api_of, client_of, lead_of

QUESTIONS = """
[registration_questions.sector]
title = "Where do you work?"
choices = ["academia", "industry"]
required = true

[registration_questions.plans]

[agreements.dua]
"""
JSON = {"content_type": "application/json"}


@pytest.fixture
def contest(site):
    return start_contest(site, ("[agreements.dua]\n", QUESTIONS))


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_person_gives_a_name_and_an_affiliation_and_changes_them(site, client):
    credentials = {"email": "ada@example.org", "password1": PASSWORD, "password2": PASSWORD}
    client.post("/accounts/signup/", credentials | {"name": "Ada Invented", "affiliation": "Nowhere"})
    assert form_values(client.get("/account/"))["affiliation"] == ["Nowhere"]

    client.post("/account/", {"profile": "", "name": "Ada I.", "affiliation": "Elsewhere"})
    user = User.objects.get()
    assert not user.tokens.exists(), "the token's form has a field called name too"
    changed = api_of(user).patch("/api/v1/account/", {"affiliation": ""}, **JSON).json()
    assert (changed["name"], changed["affiliation"]) == ("Ada I.", "")


def test_the_page_asks_the_questions_and_the_lead_changes_the_answers(contest):
    client = client_of(contest.site.user("founder"))
    refused = client.post(contest.url("team/"), {"name": "Ash"})
    assert refused.status_code == 400
    assert "Where do you work?" in words(refused)

    client.post(contest.url("team/"), {"name": "Ash", "question-sector": "industry", "question-plans": "Rules"})
    assert Team.objects.get().answers == {"sector": ["industry"], "plans": "Rules"}
    client.post(contest.url("team/"), {"details": "", "question-sector": "academia"})
    assert Team.objects.get().answers == {"sector": ["academia"]}
    assert "Where do you work? academia" in Admin.of(contest).read(f"teams/{Team.objects.get().pk}/")


def test_the_api_checks_answers_and_keeps_those_that_a_change_leaves_out(contest):
    api = api_of(contest.site.user("founder"))
    asked = api.get(contest.api("registration-questions/")).json()["results"]
    assert [(question["name"], question["is_required"]) for question in asked] == [("sector", True), ("plans", False)]
    for answers, cause in [
        ({}, "answers.sector: This field is required"),
        ({"sector": "space"}, "answers.sector: Select a valid choice"),
        ({"sector": "industry", "age": "3"}, "There is no question"),
    ]:
        refused = api.post(contest.api("teams/"), {"name": "Ash", "answers": answers}, **JSON)
        assert refused.status_code == 400
        assert cause in refused.json()["detail"]

    api.post(contest.api("teams/"), {"name": "Ash", "answers": {"sector": "industry"}}, **JSON)
    api.patch(contest.api("team/"), {"answers": {"plans": "Rules"}}, **JSON)
    team = api.patch(contest.api("team/"), {"affiliation": "Nowhere"}, **JSON).json()
    assert team["answers"] == {"sector": ["industry"], "plans": "Rules"}


def test_organizers_export_teams_and_members_and_nothing_runs_in_a_spreadsheet(contest):
    team = contest.team("Ash")
    Team.objects.update(answers={"sector": ["industry"], "plans": "=1+1", "no-longer-asked": "kept"})
    User.objects.filter(pk=lead_of(team).pk).update(name="Zoë Invented", affiliation="@Nowhere")
    leave_team(contest.member(team, "leaver", signed=False), contest.challenge, timezone.now())

    teams = Admin.of(contest).send("teams/export/", rows="teams")
    (row,) = table(teams)
    assert (row["team"], row["members"], row["lead_name"]) == ("Ash", "1", "Zoë Invented")
    assert (row["answer:sector"], row["answer:plans"], row["answer:no-longer-asked"]) == ("industry", "'=1+1", "kept")

    api = api_of(contest.organizer)
    assert api.get(contest.api("teams.csv")).content == teams.content
    members = table(api.get(contest.api("members.csv")))
    assert [(row["role"], row["affiliation"], row["agreement:dua"]) for row in members] == [
        ("lead", "'@Nowhere", "held"),
        ("left", "", "unsigned"),
    ]
    assert contest.challenge.audit.filter(key__in=["teams_exported", "members_exported"]).count() == 3


def test_a_question_from_the_admin_is_dumped_and_copied_and_a_file_removes_it(contest, tmp_path):
    Admin.of(contest).do("teams/registration/add/", name="country", title="Country", required="on")
    dumped = tomllib.loads(dump(contest.challenge, tmp_path / "dump").read_text())
    assert dumped["registration_questions"]["country"] == {"title": "Country", "required": True}

    copy, _ = copy_of(contest.site.user("root", admin=True), contest.challenge, START, "copy", "Copy", timezone.now())
    assert [question.name for question in copy.registration_questions.all()] == ["sector", "plans", "country"]
    contest.reload()
    assert [question.name for question in contest.challenge.registration_questions.all()] == ["sector", "plans"]
