"""Talking to the mail server, and putting its refusals into plain words."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.message import sanitize_address

from challenge.services.jobs import JobFailure, PermanentFailure

CONNECT_SECONDS = 60  # For each step of connecting and signing in.
# For each of a message's four steps. RFC 5321, 4.5.3.2.6, gives a server ten minutes to accept a message: it has
# often delivered it by then, so a sender that gives up sooner sends a second copy.
ANSWER_SECONDS = 600
LONGEST_SENDING_SECONDS = 3600
LONGEST_QUOTE = 300


def send_message(message: EmailMessage) -> None:
    """Hand a message to the mail server. Raise `JobFailure` if it is not taken, or `PermanentFailure` for a 5xx."""
    with _connected(CONNECT_SECONDS) as backend:
        _set_timeout(backend, ANSWER_SECONDS)
        backend.send_messages([message])


def mail_server_fault(recipient: str = "") -> str:
    """Return why mail cannot go out, or "" if it can. This signs in and begins a mail, and sends nothing.

    Many servers refuse a sender only once they are given a recipient, so name one that is known to exist.
    """
    try:
        with _connected(settings.EMAIL_TIMEOUT) as backend:
            if smtp := _smtp_of(backend):
                _offer_envelope(smtp, recipient)
    except JobFailure as failure:
        return str(failure)
    return ""


def _offer_envelope(smtp: smtplib.SMTP, recipient: str) -> None:
    """Name the sender and the recipient as a mail would, and raise what smtplib would if either is refused."""
    sender = sanitize_address(settings.DEFAULT_FROM_EMAIL, "utf-8")
    smtp.ehlo_or_helo_if_needed()
    code, reply = smtp.mail(sender)
    if code != 250:
        raise smtplib.SMTPSenderRefused(code, reply, sender)
    if not recipient:
        return
    code, reply = smtp.rcpt(sanitize_address(recipient, "utf-8"))
    if code >= 500:
        raise smtplib.SMTPRecipientsRefused({recipient: (code, reply)})


@contextmanager
def _connected(timeout: float) -> Iterator[Any]:
    """Open Django's mail backend for the length of the block, and turn its errors into job failures."""
    backend = get_connection(timeout=timeout)
    try:
        backend.open()
        yield backend
    except OSError as error:  # smtplib's errors are among these.
        raise _failure_for(error) from error
    except ValueError as error:
        cause = "The recipient's address, or DEFAULT_FROM_EMAIL, cannot be written in a mail. Correct it."
        raise PermanentFailure(cause) from error
    finally:
        with suppress(OSError):  # A message that was accepted is sent, however the server says goodbye.
            _set_timeout(backend, settings.EMAIL_TIMEOUT)
            backend.close()


def _smtp_of(backend: Any) -> smtplib.SMTP | None:
    """Return the backend's open connection, or None for one that saves mail or has lost its server."""
    smtp: smtplib.SMTP | None = getattr(backend, "connection", None)
    return smtp


def _set_timeout(backend: Any, seconds: float) -> None:
    smtp = _smtp_of(backend)
    if smtp and smtp.sock:
        smtp.sock.settimeout(seconds)


def _failure_for(error: OSError) -> JobFailure:
    """Return a failure that says what went wrong, and whose setting it is."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        recipient, (code, reply) = next(iter(error.recipients.items()))
        return _refusal(f"mail from {settings.DEFAULT_FROM_EMAIL} to {recipient}", code, reply)
    if isinstance(error, smtplib.SMTPSenderRefused):
        return _refusal(f"the sender {error.sender} (DEFAULT_FROM_EMAIL)", error.smtp_code, error.smtp_error)
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return _refusal("the site's sign-in (EMAIL_URL)", error.smtp_code, error.smtp_error)
    if isinstance(error, smtplib.SMTPDataError):
        return _refusal("the message", error.smtp_code, error.smtp_error)
    if isinstance(error, smtplib.SMTPResponseException):
        return _refusal("the connection", error.smtp_code, error.smtp_error)
    return JobFailure(_connection_fault(error))


def _refusal(what: str, code: int, reply: bytes | str) -> JobFailure:
    """Return the failure for a reply of the server. One whose code begins with 5 is permanent."""
    if isinstance(reply, bytes):
        reply = reply.decode(errors="replace")
    words = " ".join(reply.replace("\0", "").split())[:LONGEST_QUOTE]
    if 500 <= code <= 599:
        return PermanentFailure(f"The mail server refused {what}. It said: {code} {words}")
    return JobFailure(f"The mail server did not take {what} for now. It said: {code} {words}")


def _connection_fault(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The mail server's certificate is not trusted: {error.verify_message}."
    if isinstance(error, ssl.SSLError):
        return "No secure connection to the mail server could be made. Check the scheme and the port in EMAIL_URL."
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return "The mail server did not answer in time."
    if isinstance(error, smtplib.SMTPServerDisconnected):
        return "The mail server hung up."
    if isinstance(error, smtplib.SMTPException):
        return "The mail server does not offer the encryption or the sign-in that EMAIL_URL asks for."
    if settings.MAIL_FOLDER:
        return f"The mail could not be saved in the site's “mail” folder: {error.strerror}."
    return f"The mail server cannot be reached: {error.strerror}."
