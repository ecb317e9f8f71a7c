"""Asking the organizers, and the other ways to reach them."""

import pytest
from django.utils import timezone

from challenge.models import AuditEntry, Inquiry, Mail, Signature
from challenge.outages import DISK_FULL
from challenge.policy.inquiries import MOST_WAITING
from challenge.refusals import Conflict
from challenge.services import agreements, teams
from challenge.services.inquiries import ask
from sharedtask.http.error_pages import outage_response
from tests.organizer import Admin, words
from tests.world import api_of, client_of, lead_of, work

pytestmark = pytest.mark.both_databases

DEFINITION = """
slug = "small"
status = "public"
contact = "chairs@example.org"
take_inquiries = true

[agreements.dua]
text = "Invented terms."
"""
QUESTION = "Is <b>zebranote</b> a problem?"


class Scene:
    """Two teams. The lead of the first has asked a question that quotes a note."""

    def __init__(self, site):
        path = site.folder / "challenge.toml"
        path.write_text(DEFINITION)
        self.world = site.load(path)
        self.team = self.world.team("Heron")
        self.asker = lead_of(self.team)
        self.teammate = self.world.member(self.team, "teammate", signed=False)
        self.rival = lead_of(self.world.team("Ibis"))
        work()
        Mail.objects.all().delete()
        client_of(self.asker).post(self.world.url("inquiries/"), {"text": QUESTION})
        self.path = f"inquiries/{Inquiry.objects.get().pk}/"
        self.admin = Admin.of(self.world)

    def read(self, user):
        return words(client_of(user).get(self.world.url("inquiries/")))

    def publish(self, operation="publish/", answer="It is not."):
        self.admin.do(self.path + operation, question="Is an animal a problem?", answer=answer, is_edited="on")


@pytest.fixture
def scene(site):
    return site.once("inquiries", lambda: Scene(site))


def mailed(subject):
    return sorted(Mail.objects.filter(subject__contains=subject).values_list("to", flat=True))


def logged_and_mailed():
    return str([*AuditEntry.objects.values(), *Mail.objects.values()])


def test_only_the_asker_and_the_organizers_read_a_question_and_its_private_answer(scene):
    assert mailed("has a question") == [scene.world.organizer.email]
    assert "1 Inquiries to answer" in scene.admin.read()
    assert QUESTION in scene.admin.read(scene.path)
    for _ in range(2):
        scene.admin.do(scene.path + "answer/", answer="Yes, zebragold.")
    assert mailed("is answered") == [scene.asker.email]
    assert "Inquiries to answer" not in scene.admin.read()
    assert QUESTION in scene.read(scene.asker) and "Yes, zebragold." in scene.read(scene.asker)
    for other in (scene.teammate, scene.rival):
        assert "zebra" not in scene.read(other)
        assert api_of(other).get(scene.world.api("inquiries/")).json()["count"] == 0
    assert "zebra" not in logged_and_mailed()


def test_a_published_answer_reaches_all_teams_and_names_nobody(scene, site):
    assert "This field is required" in scene.admin.refused(scene.path + "publish/", answer="No.")
    naming = scene.admin.send(scene.path + "publish/", answer="No, heron.", is_edited="on")
    assert "This may tell who asked" in words(naming)
    scene.publish()
    everyone = sorted(user.email for user in (scene.asker, scene.teammate, scene.rival))
    assert mailed("is published") == everyone
    seen = scene.read(scene.rival) + api_of(scene.rival).get(scene.world.api("answers/")).text
    assert seen.count("Is an animal a problem?") == 2
    assert not [secret for secret in ("zebra", "Heron", scene.asker.email) if secret in seen]
    assert "animal" not in scene.read(site.user("stranger"))

    for _ in range(2):
        scene.publish("correct/", answer="It is.")
    assert mailed("is corrected") == everyone
    assert "Corrected" in scene.read(scene.rival)

    scene.admin.do(scene.path + "unpublish/")
    assert mailed("is taken down") == everyone
    assert "animal" not in scene.read(scene.rival) + scene.read(scene.asker)
    assert "1 Inquiries to answer" in scene.admin.read()
    assert "animal" not in logged_and_mailed()


def test_the_api_asks_answers_and_withdraws(scene):
    asker, organizer = api_of(scene.asker), api_of(scene.world.organizer)
    url = scene.world.api(scene.path)
    assert asker.post(scene.world.api("inquiries/"), {"text": QUESTION}).json() == asker.get(url).json()
    assert asker.post(url + "withdraw/").json()["status"] == "closed"
    assert asker.post(url + "withdraw/").json()["code"] == "not_waiting"
    assert organizer.post(url + "answer/", {"answer": "Yes."}).json()["status"] == "answered"
    assert organizer.post(url + "unpublish/", {"reason": "Why"}).status_code == 409
    organizer.post(url + "publish/", {"question": "Edited?", "answer": "No."})
    assert asker.get(url).json()["published"]["question"] == "Edited?"
    unpublished = organizer.post(url + "unpublish/", {"reason": "Why"}).json()
    assert (unpublished["status"], unpublished["published"]) == ("answered", None)


def test_a_team_has_only_so_many_waiting(scene):
    for number in range(MOST_WAITING - 1):
        ask(scene.teammate, scene.world.challenge, f"Question {number}", timezone.now())
    with pytest.raises(Conflict):
        ask(scene.asker, scene.world.challenge, "One more", timezone.now())
    client_of(scene.asker).post(scene.world.url("inquiries/"), {"withdraw": Inquiry.objects.last().pk})
    assert ask(scene.asker, scene.world.challenge, "One more", timezone.now()).status == "waiting"


def test_a_revoked_signature_hides_what_was_asked_before(scene):
    signature = Signature.objects.get(user=scene.asker)
    agreements.decide(scene.world.organizer, signature, "revoked", timezone.now(), "An invented reason")
    assert "zebra" not in scene.read(scene.asker)
    assert "cannot read a private answer" in scene.admin.read(scene.path)
    assert "Quote no notes" in scene.admin.read(scene.path + "answer/")


def test_answers_outlast_asking_and_erasing_removes_both(scene):
    scene.publish()
    scene.world.reload(("take_inquiries = true", ""))
    assert "It is not." in scene.read(scene.rival)
    refusal = api_of(scene.rival).post(scene.world.api("inquiries/"), {"text": "Why?"}).json()
    assert refusal["code"] == "no_inquiries" and "chairs@example.org" in refusal["detail"]
    scene.admin.do("settings/archive/", erase="notes", slug="small")
    assert not Inquiry.objects.exists()
    assert "inquiries/" not in client_of(scene.rival).get(scene.world.url()).text
    assert "inquiries/" not in scene.admin.get("teams/").text


def test_mail_and_refusals_say_how_to_reach_the_organizers(scene, mailoutbox, rf):
    teams.set_team_status(scene.world.organizer, scene.team, "disqualified", timezone.now(), "An invented reason")
    work()
    ways = "by mail at chairs@example.org or at http"
    assert ways in mailoutbox[-1].body and mailoutbox[-1].reply_to == ["chairs@example.org"]
    assert ways in words(client_of(scene.asker).get(scene.world.url()))
    assert "chairs@example.org" in outage_response(rf.get(scene.world.url()), DISK_FULL).text


def test_a_late_receipt_gives_the_address_and_starts_the_question(i2b2, team):
    i2b2.go("concepts-due")
    run = i2b2.submit(team, "concepts")
    browser = client_of(lead_of(team))
    receipt = browser.get(run.get_absolute_url()).text.partition("</main>")[0]
    link = i2b2.url(f"inquiries/?run={run.pk}")
    assert "mailto:organizers@example.org" in receipt and link in receipt
    assert f"About run {run.pk}:" in browser.get(link).text
