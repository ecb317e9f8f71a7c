"""What a page says was mailed is mailed, and only to those who should have it."""

from django.utils import timezone

from challenge.models import Mail, Signature
from challenge.services import account_admin, agreements
from challenge.services.announcements import announce
from challenge.services.tasks import extend
from challenge.services.teams import leave_team
from submissions.services import interventions
from submissions.services.reminders import send_timed_mail
from tests.world import api_of, client_of, lead_of


def mails(kind):
    return list(Mail.objects.filter(key__startswith=kind).order_by("pk"))


def revoke(world, user):
    signature = Signature.objects.filter(user=user).first()
    agreements.decide(world.organizer, signature, Signature.Status.REVOKED, timezone.now(), "Invented")


def deactivate(world, user):
    account_admin.set_active(world.site.user("root", admin=True), user, False, timezone.now(), "Invented")


def test_going_back_to_an_earlier_extension_is_mailed(i2b2, team):
    task = i2b2.task("concepts")
    for hours in (1, 2, 1):
        extend(i2b2.organizer, task, team, i2b2.at(task.due.name, hours=hours), timezone.now(), "Invented")
    first, second, third = mails("extension")
    assert third.body == first.body != second.body


def test_each_disqualification_and_reinstatement_is_mailed(i2b2, team):
    run = i2b2.submit(team, "concepts")
    for step in [interventions.disqualify, interventions.reinstate] * 2:
        step(i2b2.organizer, run, timezone.now(), "Invented")
    assert ["disqualified" in mail.subject for mail in mails("run")] == [False, True, False, True, False]


def test_inviting_again_mails_the_same_link_from_the_page_and_nothing_from_the_api(i2b2):
    lead = lead_of(i2b2.team("Heron"))
    for _ in range(2):
        client_of(lead).post(i2b2.url("team/"), {"invite": "", "email": "guest@example.org"})
    assert api_of(lead).post(i2b2.api("team/invitations/"), {"email": "guest@example.org"}).status_code == 201
    first, second = mails("invitation")
    assert first.body == second.body


def test_revoked_and_deactivated_people_are_left_out(i2b2, team):
    revoked, deactivated = i2b2.member(team, "revoked"), i2b2.member(team, "deactivated")
    revoke(i2b2, revoked)
    deactivate(i2b2, deactivated)
    assert announce(i2b2.organizer, i2b2.challenge, "News", "Invented", "public", timezone.now()) == 1
    send_timed_mail(timezone.now())
    i2b2.go(i2b2.task("concepts").due.name, hours=-1)
    send_timed_mail(timezone.now())
    for kind in ("announcement", "release", "reminder"):
        assert {mail.to for mail in mails(kind)} == {lead_of(team).email}, kind

    i2b2.sign(revoked)
    assert announce(i2b2.organizer, i2b2.challenge, "News", "Invented", "public", timezone.now()) == 2


def test_a_change_note_goes_only_to_holders_who_still_have_access(i2b2, team):
    revoked, deactivated, former = (i2b2.member(team, name) for name in ("revoked", "deactivated", "former"))
    for user in (lead_of(team), revoked, deactivated, former):
        i2b2.download(user, "test-records")
    revoke(i2b2, revoked)
    deactivate(i2b2, deactivated)
    leave_team(former, i2b2.challenge, timezone.now())
    text = min(i2b2.gold_folders("concepts")[0].glob("*.txt"))
    text.write_text(text.read_text() + "One more invented line .\n")
    i2b2.reload()
    assert [mail.to for mail in mails("dataset")] == [lead_of(team).email]
