"""Mail from the pages to a real SMTP server on loopback, with TLS and a sign-in."""

import asyncio
import email
import email.policy
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from challenge.models import Mail
from challenge.services import mail_server
from sharedtask import environment
from tests.organizer import Admin
from tests.processes import free_port
from tests.world import work

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated", "ignore:Requiring AUTH while")
NEWCOMER = "new@example.org"


class Inbox(list):
    """A server's handler. `replies` overrides its answer to a command."""

    def __init__(self):
        self.replies = {}
        self.seconds_to_accept = 0

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.replies.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.replies.get("RCPT", "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" in self.replies:
            return self.replies["DATA"]
        assert session.authenticated
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        await asyncio.sleep(self.seconds_to_accept)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        if "QUIT" in self.replies:
            server.transport.abort()
        return "221 Bye"


def check_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"site", b"p@ss"), handled=False)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if shutil.which("openssl") is None:
        pytest.skip("openssl is not installed")
    folder = tmp_path_factory.mktemp("certificate")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


@pytest.fixture
def start_server(i2b2, certificate, settings, monkeypatch):
    """Starts a server and points the site at it. Returns its inbox."""
    work()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_name("key.pem"))

    def start(scheme="smtp+tls", password="p%40ss"):
        options = {"tls_context": tls, "require_starttls": True}
        if scheme == "smtp+ssl":
            options = {"ssl_context": tls, "auth_require_tls": False}
        inbox = Inbox()
        server = Controller(
            inbox, "127.0.0.1", free_port(), server_hostname="test", authenticator=check_password, **options
        )
        server.start()
        cleanup.callback(server.stop)
        for name, value in environment.mail_server(f"{scheme}://site:{password}@127.0.0.1:{server.port}").items():
            setattr(settings, name, value)
        settings.MAIL_FOLDER = None
        settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
        return inbox

    with ExitStack() as cleanup:
        yield start


def sign_up():
    browser = Client()
    browser.post(
        "/accounts/signup/", {"email": NEWCOMER, "password1": "invented-phrase", "password2": "invented-phrase"}
    )
    work()
    return browser


def mail_after_a_day(site):
    site.clock.shift(24 * 3600)
    work()
    return Mail.objects.get(to=NEWCOMER)


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_signing_up_works_by_the_mailed_link(i2b2, start_server, scheme):
    inbox = start_server(scheme)
    assert "Mail cannot be sent" not in Admin.of(i2b2).read("readiness/")
    assert inbox == []
    browser = sign_up()
    [message] = inbox
    link = re.search(r"/accounts/confirm-email/[^/]+/", message.get_content())[0]
    assert "Sign out" in browser.post(link, follow=True).text


@pytest.mark.parametrize(
    ("command", "words", "is_foreseen"),
    [
        ("MAIL", "refused the sender sharedtask@localhost (DEFAULT_FROM_EMAIL). It said: 550 Not here", True),
        ("RCPT", "refused mail from sharedtask@localhost to ", True),
        ("DATA", "refused the message. It said: 550 Not here", False),
        ("AUTH", "refused the site's sign-in (EMAIL_URL). It said: 535", True),
    ],
)
def test_a_5xx_is_final_and_in_plain_words(site, i2b2, start_server, command, words, is_foreseen):
    inbox = start_server(password="wrong" if command == "AUTH" else "p%40ss")
    inbox.replies[command] = "550 Not here"
    assert (words in Admin.of(i2b2).read("readiness/")) == is_foreseen
    sign_up()
    mail = mail_after_a_day(site)
    assert (mail.work, mail.attempts) == ("failed", 1)
    assert words in mail.error


def test_a_4xx_is_tried_again(site, start_server):
    inbox = start_server()
    inbox.replies["RCPT"] = "450 Try later"
    sign_up()
    assert "for now. It said: 450 Try later" in Mail.objects.get(to=NEWCOMER).error
    inbox.replies.clear()
    assert (mail_after_a_day(site).work, len(inbox)) == ("done", 1)


def test_a_server_that_is_slow_to_accept_and_then_hangs_up_gets_one_copy(site, start_server, settings, monkeypatch):
    settings.EMAIL_TIMEOUT = 1
    monkeypatch.setattr(mail_server, "CONNECT_SECONDS", 1)
    inbox = start_server()
    inbox.seconds_to_accept = 1.2
    inbox.replies["QUIT"] = "hang up"
    sign_up()
    assert (mail_after_a_day(site).work, len(inbox)) == ("done", 1)


def test_a_server_with_an_unknown_certificate_is_not_used(i2b2, start_server, monkeypatch):
    start_server()
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate is not trusted" in Admin.of(i2b2).read("readiness/")
