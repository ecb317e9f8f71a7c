import io
import re

from django.core.management import call_command
from django.test import Client

from challenge.models import ApiToken, Mail
from tests.world import PASSWORD, client_of, work


def signs_in(email, password):
    return Client().post("/accounts/login/", {"login": email, "password": password}).status_code == 302


def test_without_a_mail_server_one_signs_up_and_resets_a_password(site, client, settings, tmp_path):
    settings.EMAIL_BACKEND, settings.MAIL_FOLDER = "challenge.mail_folder.FolderBackend", tmp_path / "mail"
    fields = {"email": "New@Example.org", "password1": PASSWORD, "password2": PASSWORD}
    page = client.post("/accounts/signup/", fields, follow=True)
    assert "Sign out" in page.text
    assert "no mail server" in page.text
    assert signs_in("NEW@example.ORG", PASSWORD)

    forgetful = Client()
    assert (
        "no mail server" in forgetful.post("/accounts/password/reset/", {"email": "new@example.org"}, follow=True).text
    )
    work()
    saved = "".join(path.read_text() for path in settings.MAIL_FOLDER.iterdir())
    form = forgetful.get(re.search(r"/accounts/password/reset/key/\S+", saved)[0]).url
    forgetful.post(form, {"password1": "another-invented-one", "password2": "another-invented-one"})
    assert signs_in("new@example.org", "another-invented-one")
    assert set(Mail.objects.values_list("body", flat=True)) == {""}, "personal links are erased once sent"


def test_a_token_is_shown_once_stored_hashed_and_revocable(site, i2b2):
    client = client_of(site.user("scripter"))
    token = re.search(r'id="new-token">(\w+)<', client.post("/account/", {"name": "lab server"}).text)[1]
    assert token not in client.get("/account/").text
    assert token not in str(ApiToken.objects.values().get())

    def status():
        return Client().get(i2b2.api("releases/"), headers={"Authorization": f"Token {token}"}).status_code

    assert status() == 200
    assert client_of(site.user("other")).post("/account/", {"revoke": ApiToken.objects.get().pk}).status_code == 404
    client.post("/account/", {"revoke": ApiToken.objects.get().pk})
    assert status() == 401


def test_adduser_prints_a_password_and_last_a_token(i2b2):
    output = io.StringIO()
    call_command("adduser", "Chair@example.org", "--admin", stdout=output)
    assert signs_in("chair@example.org", re.search(r"Password: (\S+)", output.getvalue())[1])
    token = output.getvalue().splitlines()[-1]
    assert Client().get(i2b2.api("releases/"), headers={"Authorization": f"Token {token}"}).status_code == 200
