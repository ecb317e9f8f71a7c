"""What a team can take back: leaving, its name, and its resources."""

from tests.organizer import Admin, words
from tests.world import api_of, client_of, lead_of


def post(world, user, page="team/", **data):
    return words(client_of(user).post(world.url(page), data, follow=True))


def test_the_last_member_can_return_even_after_registration_has_closed(i2b2, team):
    lead = lead_of(team)
    run = i2b2.submit(team, "concepts")
    assert "Return to the team" in post(i2b2, lead, leave="")
    assert "can return to it" in words(client_of(lead).get(i2b2.url()))
    i2b2.go("results")
    assert "You lead team “Heron” again" in post(i2b2, lead, rejoin="")
    assert client_of(lead).get(run.get_absolute_url()).status_code == 200

    api = api_of(lead)
    api.post(i2b2.api("team/leave/"))
    assert api.post(i2b2.api("team/rejoin/")).json()["name"] == "Heron"


def test_nobody_else_returns_uninvited(i2b2, team):
    lead, member = lead_of(team), i2b2.member(team, "member")
    post(i2b2, member, leave="")
    Admin.of(i2b2).do(f"teams/{team.pk}/remove-member/", member=team.members.get().pk)
    for user in (lead, member):
        assert "Ask its lead for an invitation" in post(i2b2, user, rejoin="")
    assert not team.members.exists()


def test_an_emptied_team_frees_its_name_unless_it_has_runs(site, i2b2, team):
    i2b2.submit(team, "concepts")
    for emptied in (team, i2b2.team("Ibis")):
        post(i2b2, lead_of(emptied), leave="")
    newcomer = site.user("newcomer")
    assert "is taken" in post(i2b2, newcomer, name="Heron")
    assert "You lead team “ibis”" in post(i2b2, newcomer, name="ibis")


def test_a_team_edits_and_removes_its_resource_until_a_run_or_the_cut_off_fixes_it(i2b2):
    team = i2b2.team("Heron")
    lead, rival = lead_of(team), lead_of(i2b2.team("Ibis"))
    for name in ("Typo", "Used", "Listed", "By API"):
        post(i2b2, lead, "resources/", name=name, reference="Invented")
    typo, used, listed, by_api = (f"resources/{resource.pk}/" for resource in team.resources.all())

    assert "Lexicon Mended" in post(i2b2, lead, typo, name="Lexicon", reference="Mended")
    assert "Only the team that posted" in post(i2b2, rival, typo, remove="")
    assert "is off the list" in post(i2b2, lead, typo, remove="")
    changed = api_of(lead).patch(i2b2.api(by_api), {"name": "Renamed"}, content_type="application/json").json()
    assert (changed["name"], changed["reference"]) == ("Renamed", "Invented")
    assert api_of(lead).delete(i2b2.api(by_api)).status_code == 204

    i2b2.submit(team, "practice", resources=[team.resources.get(name="Used")])
    assert "A run declares “Used”" in post(i2b2, lead, used, remove="")
    i2b2.go("resources-due")
    assert "fixed since the cut-off" in post(i2b2, lead, listed, name="Smuggled", reference="Invented")
    assert "Mended Invented Heron Thu 22 Apr 2027" in Admin.of(i2b2).do(listed + "edit/", name="Mended")
    Admin.of(i2b2).do(listed + "remove/")
    assert [resource.name for resource in team.resources.all()] == ["Used"]
