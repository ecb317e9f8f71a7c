import pytest
from django.utils import timezone

from challenge.models import Mail, Signature
from challenge.refusals import Refusal
from challenge.services.agreements import decide
from tests.world import PDF, client_of, lead_of, named


def can_download(world, user, release):
    return client_of(user).get(world.url(f"releases/{release}/download/")).status_code == 200


def test_evidence_is_reviewed_and_can_be_sent_again(n2c2):
    user = lead_of(n2c2.team("Heron", signed=False))
    client, url = client_of(user), n2c2.url("agreements/mimic/")
    refused = client.post(url, {"name": "Invented Name", "evidence": named(b"GIF89a", "proof.pdf")})
    assert "is not a PDF" in refused.text
    assert 'value="Invented Name"' in refused.text
    client.post(url, {"name": "Invented Name", "evidence": named(PDF, "proof.pdf")})
    assert "awaits review" in client.get(url).text
    assert Mail.objects.filter(to=n2c2.organizer.email, subject__contains="signature awaits review").count() == 1
    assert not can_download(n2c2, user, "training")
    decide(n2c2.organizer, Signature.objects.get(), "rejected", timezone.now(), "It has expired")
    assert "It has expired" in client.get(url).text
    assert "It has expired" in Mail.objects.get(key__endswith=":rejected").body
    client.post(url, {"name": "Invented Name", "evidence": named(PDF, "new.pdf")})
    decide(n2c2.organizer, Signature.objects.get(status="pending"), "accepted", timezone.now())
    assert can_download(n2c2, user, "training")


def test_each_dataset_needs_its_own_agreement(n2c2):
    user = lead_of(n2c2.team("Heron", signed=False))
    n2c2.sign(user, "uw")
    n2c2.go("ab-open")
    assert can_download(n2c2, user, "b-texts")
    assert not can_download(n2c2, user, "a-texts")


def test_signing_again_does_not_undo_a_revocation(i2b2):
    user = lead_of(i2b2.team("Heron"))
    decide(i2b2.organizer, Signature.objects.get(), "revoked", timezone.now(), "Shared the data")
    client_of(user).post(i2b2.url("agreements/dua/"), {"name": "Invented Name"})
    assert list(Signature.objects.values_list("status", flat=True)) == ["revoked", "pending"]
    assert not can_download(i2b2, user, "training-1")


def test_a_new_text_is_signed_anew_and_never_unread(i2b2):
    user, url = lead_of(i2b2.team("Heron")), i2b2.url("agreements/dua/")
    i2b2.reload(("keep them secure", "keep them encrypted"))
    assert not can_download(i2b2, user, "training-1")
    stale = client_of(user).post(url, {"name": "Invented Name", "version": 1})
    assert "The text changed while you were reading" in stale.text
    assert 'name="version" value="2"' in stale.text
    client_of(user).post(url, {"name": "Invented Name", "version": 2})
    assert can_download(i2b2, user, "training-1")
    i2b2.reload(("encrypted", "enciphered"), ("[agreements.dua]", "[agreements.dua]\nsign_again = false"))
    assert can_download(i2b2, user, "training-1")


def test_asking_for_evidence_ends_signatures_that_had_none(i2b2):
    user = lead_of(i2b2.team("Heron"))
    i2b2.reload(("[agreements.dua]", "[agreements.dua]\nevidence = true\nsign_again = false"))
    assert not can_download(i2b2, user, "training-1")
    i2b2.sign(user)
    i2b2.reload(("evidence = true", "evidence = false"))
    assert can_download(i2b2, user, "training-1")


def test_nobody_reviews_their_own_signature(n2c2):
    with pytest.raises(Refusal, match="your own signature"):
        n2c2.sign(n2c2.organizer, "mimic")


def test_loading_a_new_text_counts_and_mails_those_who_must_sign_again(i2b2, team):
    edit = i2b2.reload(("keep them secure", "keep them encrypted"))
    assert "Locked out until new signatures are in: 1 person in 1 team." in edit.warnings
    assert i2b2.challenge.mails.get(key__startswith="signatures-needed").to == lead_of(team).email
