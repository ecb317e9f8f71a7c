import pytest
from django.db import IntegrityError
from django.utils import timezone

from challenge.models import Invitation, Mail, Membership
from challenge.services.teams import set_team_status
from tests.world import client_of, lead_of

pytestmark = pytest.mark.both_databases


def post(world, user, **data):
    return client_of(user).post(world.url("team/"), data, follow=True)


def test_a_team_grows_by_invitation_and_changes_hands(site, i2b2):
    lead, guest, stranger = site.user("lead"), site.user("guest"), site.user("stranger")
    post(i2b2, lead, name="  Heron <b>lab</b> ")
    assert "Heron &lt;b&gt;lab&lt;/b&gt;" in post(i2b2, lead, invite="", email="GUEST@example.org").text
    assert "awaits approval" in Mail.objects.get(to=i2b2.organizer.email).subject
    link = Invitation.objects.get().get_absolute_url()
    assert link in Mail.objects.get(to=guest.email).body
    assert "for another address" in client_of(stranger).post(link).text
    assert link in client_of(guest).get(i2b2.url()).text
    client_of(guest).post(link)
    assert "Only the team&#x27;s lead" in post(i2b2, guest, remove=Membership.objects.get(user=lead).pk).text
    assert "Hand the lead to another member" in post(i2b2, lead, leave="").text
    post(i2b2, lead, lead=Membership.objects.get(user=guest).pk)
    post(i2b2, guest, remove=Membership.objects.get(user=lead).pk)
    assert [(each.user, each.is_lead) for each in i2b2.challenge.teams.get().members] == [(guest, True)]


def test_names_and_pseudonyms_are_unique_in_any_case(site, i2b2):
    post(i2b2, lead_of(i2b2.team("Éclair")), details="", pseudonym="Team Nine")
    for name in ["éCLAIR", "team  nine"]:
        assert "is taken" in post(i2b2, site.user(f"user{len(name)}"), name=name).text
    assert i2b2.challenge.teams.count() == 1


def test_the_size_limit_counts_open_invitations(site):
    world = site.starter("i2b2-2010", ("approve_teams = true", "max_team_size = 2"))
    lead = lead_of(world.team("Heron"))
    post(world, lead, invite="", email="first@example.org")
    assert "at most 2 members" in post(world, lead, invite="", email="second@example.org").text
    post(world, lead, cancel=Invitation.objects.get().pk)
    post(world, lead, invite="", email="second@example.org")
    assert Invitation.objects.get(closed_at=None).email == "second@example.org"


def test_registration_ends_with_the_last_deadline(site, i2b2):
    i2b2.go("relations-due")
    assert "Registration closed" in post(i2b2, site.user("late"), name="Heron").text
    assert not i2b2.challenge.teams.exists()


def test_organizers_cannot_compete(i2b2):
    assert "cannot be in a team" in post(i2b2, i2b2.organizer, name="Insiders").text


def test_runs_stay_with_the_team_and_leaving_buys_no_more(i2b2):
    team = i2b2.team("Heron")
    lead = lead_of(team)
    i2b2.go("test-data")
    run = i2b2.submit(team, "concepts")
    post(i2b2, lead, leave="")
    assert team.runs.get().status == "counted"
    assert client_of(lead).get(run.get_absolute_url()).status_code == 404
    assert "former team has submitted" in post(i2b2, lead, name="Heron again").text


def test_the_database_allows_one_team_per_person(i2b2):
    lead, other = lead_of(i2b2.team("Heron")), i2b2.team("Ibis")
    with pytest.raises(IntegrityError):
        Membership.objects.create(challenge=i2b2.challenge, team=other, user=lead, joined_at=timezone.now())


def test_a_new_team_is_no_way_round_a_disqualification(site):
    world = site.starter("i2b2-2010", ("approve_teams = true", "approve_teams = false"))
    team = world.team("Heron")
    lead = lead_of(team)
    set_team_status(world.organizer, team, "disqualified", timezone.now(), "Shared the data")
    post(world, lead, leave="")
    post(world, lead, name="Heron again")
    assert world.challenge.teams.get(name="Heron again").status == "pending"


def test_an_overlong_address_is_refused(i2b2):
    address = f"{'a' * 60}@{'.'.join(['b' * 60] * 4)}.org"
    assert "is not an email address" in post(i2b2, lead_of(i2b2.team("Heron")), invite="", email=address).text
