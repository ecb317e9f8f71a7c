import hashlib
import io
import zipfile

from django.test import Client

from challenge.models import Download, Signature
from tests.world import PDF, api_of, lead_of, named

JSON = "application/json"


def refusal(response):
    return response.status_code, response.json()["code"]


def test_a_team_from_founding_to_leaving(i2b2):
    ada, ben, eve = (api_of(i2b2.site.user(name)) for name in ("ada", "ben", "eve"))
    assert refusal(ada.get(i2b2.api("team/"))) == (403, "no_team")
    created = ada.post(i2b2.api("teams/"), {"name": "Invented", "affiliation": "Nowhere"}, content_type=JSON)
    assert (created.status_code, created.json()["status"]) == (201, "pending")
    assert refusal(ben.post(i2b2.api("teams/"), {"name": "invented"})) == (400, "name_taken")
    changed = ada.patch(i2b2.api("team/"), "pseudonym=Heron", content_type="application/x-www-form-urlencoded").json()
    assert (changed["pseudonym"], changed["affiliation"]) == ("Heron", "Nowhere")
    assert refusal(ada.patch(i2b2.api("team/"), {"alias": "Heron"}, content_type=JSON)) == (400, "invalid")

    def invite(name):
        return ada.post(i2b2.api("team/invitations/"), {"email": f"{name}@example.org"}).json()

    def accept(api, invitation):
        return api.post(i2b2.api(f"invitations/{invitation['token']}/accept/"))

    invite("ben")
    [offered] = ben.get(i2b2.api("invitations/")).json()["results"]
    assert offered["can_accept"]["allowed"]
    assert refusal(accept(eve, offered)) == (403, "wrong_account")
    lead, member = accept(ben, offered).json()["members"]
    assert (member["email"], member["is_lead"], member["agreements"]) == ("ben@example.org", False, {"dua": "unsigned"})
    assert accept(ben, offered).status_code == 200

    cancelled = invite("eve")
    as_a_member_sees_it = ben.get(i2b2.api("team/")).text
    assert "eve@example.org" in as_a_member_sees_it and cancelled["token"] not in as_a_member_sees_it
    assert refusal(ben.delete(i2b2.api(f"team/invitations/{cancelled['id']}/"))) == (403, "not_lead")
    assert ada.delete(i2b2.api(f"team/invitations/{cancelled['id']}/")).status_code == 204
    assert refusal(accept(eve, cancelled)) == (403, "invitation_closed")

    outsider = i2b2.team("Rival").members.get()
    assert refusal(ada.delete(i2b2.api(f"team/members/{outsider.pk}/"))) == (404, "not_found")
    assert refusal(ada.post(i2b2.api("team/leave/"))) == (403, "is_lead")
    handed = ada.post(i2b2.api(f"team/members/{member['id']}/lead/")).json()
    assert [each["is_lead"] for each in handed["members"]] == [False, True]
    assert ben.delete(i2b2.api(f"team/members/{lead['id']}/")).status_code == 204
    account = {"email": "ada@example.org", "name": "", "affiliation": "", "teams": []}
    assert ada.get("/api/v1/account/").json() == account
    assert ben.post(i2b2.api("team/leave/")).status_code == 204
    assert refusal(ben.get(i2b2.api("team/"))) == (403, "no_team")


def test_signing_with_and_without_evidence(n2c2):
    team = n2c2.team("Invented", signed=False)
    api, mate = api_of(lead_of(team)), api_of(n2c2.member(team, "mate", signed=False))
    mimic, uw = (n2c2.api(f"agreements/{name}/signatures/") for name in ("mimic", "uw"))
    assert refusal(api.post(uw, {"name": "Ada", "version": 2}, content_type=JSON)) == (409, "new_version")
    assert api.post(uw, {"name": "Ada", "version": 1}, content_type=JSON).json()["status"] == "accepted"
    assert refusal(api.post(mimic, {"name": "Ada"})) == (400, "evidence_required")
    assert "multipart form" in api.post(mimic, {"name": "Ada", "evidence": ""}, content_type=JSON).json()["detail"]
    signed = api.post(mimic, {"name": "Ada", "evidence": named(PDF, "proof.pdf")})
    assert (signed.status_code, signed.json()["status"]) == (201, "pending")
    assert Signature.objects.get(pk=signed.json()["id"]).evidence.sha256 == hashlib.sha256(PDF).hexdigest()
    agreements = api.get(n2c2.api("agreements/")).json()["results"]
    assert [each["standing"]["code"] for each in agreements] == ["signature_pending", ""]
    for other in (mate, Client()):
        shown = other.get(n2c2.api("agreements/uw/")).json()
        assert (shown["text"], shown["signatures"]) == (n2c2.challenge.agreements.get(name="uw").current.text, [])


def test_a_release_says_why_it_is_locked_and_downloads_once_it_is_not(i2b2):
    user = lead_of(i2b2.team("Invented", signed=False))
    api, download = api_of(user), i2b2.api("releases/test-records/download/")

    def offer(caller=api):
        return caller.get(i2b2.api("releases/")).json()["results"][2]

    assert [offer()[key] for key in ("state", "reason", "file")] == [
        "locked",
        "Opens Thu 22 Jul 2027, 09:00 EDT.",
        None,
    ]
    assert refusal(api.get(download)) == (403, "not_yet")
    i2b2.go("test-data")
    assert refusal(api.get(download)) == (403, "unsigned")
    assert refusal(Client().get(download)) == (401, "sign_in")
    i2b2.sign(user)
    assert (offer()["state"], offer(Client())["state"], Download.objects.count()) == ("available", "locked", 0)

    content = api.get(offer()["download"]).getvalue()
    assert hashlib.sha256(content).hexdigest() == offer()["file"]["sha256"]
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(io.BytesIO(content)).namelist()} == {
        "txt",
        "SHA256SUMS",
    }
    assert list(Download.objects.values_list("user", "address")) == [(user.pk, "127.0.0.1")]
    for accept in ("application/zip", "text/html", "nonsense"):
        assert api.get(download, headers={"Accept": accept, "Range": "bytes=10-"}).getvalue() == content[10:]
    assert refusal(api.get(download, headers={"Range": f"bytes={len(content)}-"})) == (416, "bad_range")


def test_resources_are_for_participants(i2b2):
    body, outsider = {"name": "Lexicon", "reference": "An invented citation"}, api_of(i2b2.site.user("outsider"))
    posted = api_of(lead_of(i2b2.team("Invented"))).post(i2b2.api("resources/"), body, content_type=JSON)
    assert (posted.status_code, posted.json()["team"]) == (201, "Invented")
    assert api_of(lead_of(i2b2.team("Rival"))).get(i2b2.api("resources/")).json()["results"] == [posted.json()]
    assert refusal(outsider.get(i2b2.api("resources/"))) == (403, "no_team")
    assert refusal(outsider.post(i2b2.api("resources/"), body)) == (403, "no_team")


def test_the_calendar_is_the_pages_calendar(i2b2, client):
    feed = client.get(i2b2.api("calendar.ics"), headers={"Accept": "text/calendar"})
    assert b"DTSTART:20270722T130000Z" in feed.content
    assert feed.content == client.get(i2b2.url("calendar.ics")).content
