"""Teams, signatures, roles, accounts, mail and the data owner's export, in the admin."""

import csv
import io
import re
import socket

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.core import mail as mailbox
from django.utils import timezone

from challenge.models import AuditEntry, Mail, Signature, User
from challenge.policy.users import is_verified
from challenge.refusals import Refusal
from challenge.services import agreements, teams
from tests.organizer import Admin, words
from tests.world import PASSWORD, PDF, client_of, lead_of, named, work


@pytest.fixture
def dead_mail_server(settings):
    """A port of our own, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = reserved.getsockname()
        settings.EMAIL_BACKEND, settings.MAIL_FOLDER = "django.core.mail.backends.smtp.EmailBackend", None
        yield


def test_a_reviewer_rejects_accepts_and_revokes_evidence(site):
    world = site.starter("i2b2-2010", ("[agreements.dua]\n", "[agreements.dua]\nevidence = true\n"), notes=0.1)
    lead, reviewer = lead_of(world.team("Owls", signed=False)), site.user("reviewer")
    Admin.of(world).do("roles/give/", email=reviewer.email, kind="reviewer")
    admin, download = Admin(reviewer, world.slug), world.url("releases/training-1/download/")

    def sign():
        return agreements.sign(lead, world.challenge.agreements.get(), "A. Name", timezone.now(), named(PDF, "a.pdf"))

    first = sign()
    assert b"".join(admin.get(f"signatures/{first.pk}/evidence/").streaming_content) == PDF
    assert AuditEntry.objects.get(action="evidence downloaded").actor == reviewer
    assert "required" in admin.refused(f"signatures/{first.pk}/reject/", reason=" ")
    admin.do(f"signatures/{first.pk}/reject/", reason="It has expired")
    second = sign()
    assert "It has expired" in admin.read(f"signatures/{second.pk}/")
    assert re.findall("Awaiting review|Rejected", admin.read("signatures/"))[-2:] == ["Awaiting review", "Rejected"]
    admin.do(f"signatures/{second.pk}/accept/")
    assert client_of(lead).get(download).status_code == 200
    admin.do(f"signatures/{second.pk}/revoke/")
    assert client_of(lead).get(download).status_code == 403


def test_teams_are_approved_in_bulk_and_their_members_managed(site, i2b2):
    admin, helper = Admin.of(i2b2), site.user("helper")
    owls, larks = (
        teams.create_team(site.user(name), i2b2.challenge, name, timezone.now()) for name in ("owls", "larks")
    )
    assert "2 Teams to approve" in admin.read()
    admin.do(f"teams/{larks.pk}/reject/")
    admin.post("teams/", action="approve_selected", index=0, _selected_action=[owls.pk, larks.pk])
    assert dict(i2b2.challenge.teams.values_list("name", "status")) == {"owls": "approved", "larks": "rejected"}
    assert admin.post("teams/", action="approve_selected", index=0, _selected_action="x").status_code == 400

    first = owls.members.get()
    assert "no account" in admin.refused(f"teams/{owls.pk}/add-member/", email="nobody@example.org")
    admin.do(f"teams/{owls.pk}/add-member/", email=helper.email.upper())
    assert "valid choice" in admin.refused(f"teams/{owls.pk}/hand-over/", member=larks.members.get().pk)
    admin.do(f"teams/{owls.pk}/hand-over/", member=owls.members.get(user=helper).pk)
    admin.do(f"teams/{owls.pk}/remove-member/", member=first.pk)
    assert [(member.user, member.is_lead) for member in owls.members] == [(helper, True)]
    assert "owls" in admin.read("teams/", q="helper") and "larks" not in admin.read("teams/", status="approved")


def test_roles_go_to_verified_outsiders_and_one_organizer_stays(site, i2b2):
    admin, newcomer = Admin.of(i2b2), User.objects.create_user("new@example.org", PASSWORD)
    assert "is in team “Owls”" in admin.refused("roles/give/", email=lead_of(i2b2.team("Owls")).email, kind="reviewer")
    assert "has not confirmed" in admin.refused("roles/give/", email=newcomer.email, kind="organizer")
    own = i2b2.challenge.roles.get()
    assert "only organizer" in admin.refused(f"roles/{own.pk}/remove/")
    assert "only organizer" in admin.refused("roles/give/", email=i2b2.organizer.email, kind="reviewer")

    admin.do("teams/verify/", email=newcomer.email)
    admin.do("roles/give/", email=newcomer.email, kind="organizer")
    admin.do(f"roles/{own.pk}/remove/")
    assert admin.get().status_code == 403
    with pytest.raises(Refusal, match="former organizer"):
        teams.create_team(i2b2.organizer, i2b2.challenge, "Insiders", timezone.now())


def test_a_verified_account_can_sign_in_where_verification_is_mandatory(i2b2, settings, client):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    client.post("/accounts/signup/", {"email": "new@example.org", "password1": PASSWORD, "password2": PASSWORD})
    assert not EmailAddress.objects.get(email="new@example.org").verified
    Admin.of(i2b2).do("teams/verify/", email="new@example.org")
    assert client.post("/accounts/login/", {"login": "new@example.org", "password": PASSWORD}).url == "/"


def test_administrators_manage_accounts_but_not_their_own(site, i2b2):
    root, member = site.user("root", admin=True), lead_of(i2b2.team("Owls"))
    admin = Admin(root)
    password = re.search(r"password is (\S+)", words(admin.send("accounts/add/", email="new@example.org")))[1]
    new = User.objects.get(email="new@example.org")
    assert new.check_password(password) and is_verified(new)
    assert "your own account" in admin.refused(f"accounts/{root.pk}/demote/")
    assert "would see its gold" in admin.refused(f"accounts/{member.pk}/promote/")
    admin.do(f"accounts/{new.pk}/promote/")
    admin.do(f"accounts/{new.pk}/demote/")
    assert list(i2b2.challenge.former_organizers.all()) == [new]
    Authenticator.objects.create(user=new, type=Authenticator.Type.TOTP, data={})
    admin.do(f"accounts/{new.pk}/remove-second-factor/")
    admin.do(f"accounts/{new.pk}/deactivate/")
    assert not Authenticator.objects.exists() and not User.objects.get(pk=new.pk).is_active


def test_announcements_reach_their_audience_on_the_site_and_by_mail(site, i2b2):
    admin, lead, waiting = Admin.of(i2b2), lead_of(i2b2.team("Owls")), site.user("waiting")
    teams.create_team(waiting, i2b2.challenge, "Larks", timezone.now())
    admin.do("announcements/post/", title="Inside news", body="Q&A <today>")
    admin.do("announcements/post/", title="Open news", body="For all", audience="public")
    admin.do("announcements/post/", title="Quiet news", body="No mail", by_mail=[])
    work()
    sent = {(each.subject.split()[1], *each.to): each.body for each in mailbox.outbox if "news" in each.subject}
    assert set(sent) == {("Inside", lead.email), ("Open", lead.email), ("Open", waiting.email)}
    assert "Q&A <today>" in sent["Inside", lead.email]
    assert re.findall(r"\w+ news", client_of(None).get(i2b2.url()).text) == ["Open news"]
    admin.do(f"announcements/{i2b2.challenge.announcements.get(title='Open news').pk}/remove/")
    assert "Open news" not in client_of(lead).get(i2b2.url()).text


def test_failed_mail_shows_and_is_retried_and_secrets_never_show(i2b2, dead_mail_server, settings):
    admin, team = Admin.of(i2b2), i2b2.team("Owls")
    token = teams.invite(lead_of(team), team, "friend@example.org", timezone.now()).token
    Mail.objects.update(attempts=9)
    work()
    secret = Mail.objects.get(secret=True)
    assert "Mails that failed" in admin.read()
    assert "The mail server cannot be reached" in admin.read("readiness/")
    assert "cannot be reached: Connection refused" in admin.read("outbox/", state="failed")
    assert token in secret.body and token not in admin.get(f"outbox/{secret.pk}/").text
    assert "Nothing matches" in admin.read("outbox/", q=token)
    assert admin.get("outbox/", body__contains=token).status_code == 400

    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    admin.post("outbox/", action="retry_selected", index=0, _selected_action=[secret.pk])
    work()
    assert [each.to for each in mailbox.outbox] == [["friend@example.org"]]
    assert "has gone out" in admin.refused(f"outbox/{secret.pk}/retry/")


def test_the_export_tells_each_owner_of_their_own_data(n2c2):
    admin, lead = Admin.of(n2c2), lead_of(n2c2.team("=1+1 Ünï"))
    release = n2c2.challenge.releases.order_by("at__at").first()
    n2c2.download(lead, release.name)
    dataset = release.datasets.first()
    assert admin.get(f"datasets/{dataset.pk}/versions/1/").status_code == 200
    own = dataset.agreements.get()
    other = n2c2.challenge.agreements.exclude(pk=own.pk).get()
    agreements.decide(n2c2.organizer, Signature.objects.get(version__agreement=own), "revoked", timezone.now(), "Ended")

    def export(agreement):
        return list(
            csv.DictReader(
                io.StringIO(admin.send("downloads/export/", agreement=agreement).content.decode("utf-8-sig"))
            )
        )

    rows = {row["event"]: row for row in export(own.pk)}
    assert set(rows) == {
        "signed",
        "signature accepted",
        "signature revoked",
        "release downloaded",
        "dataset downloaded",
    }
    assert (rows["signed"]["account"], rows["signed"]["agreement_version"]) == (lead.email, "1")
    assert rows["release downloaded"]["team"] == "'=1+1 Ünï"
    assert rows["release downloaded"]["time_utc"] == f"{timezone.now():%Y-%m-%dT%H:%M:%S}Z"
    assert rows["dataset downloaded"]["account"] == n2c2.organizer.email
    assert [row["event"] for row in export(other.pk)] == ["signed"]
    assert len(export("")) == 6
