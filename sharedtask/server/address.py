"""Where the site listens, and the settings that follow from that."""

import errno
import os
import socket
from contextlib import suppress

from django.conf import settings
from django.core.management import CommandError

from sharedtask.home import ADDRESS_FILE

EVERY_INTERFACE = {"", "0.0.0.0", "::"}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OverflowError:
        raise CommandError(f"There is no port {port}. Choose one up to 65535 with --port.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cure = "Stop the program that uses it, or choose another with --port."
            raise CommandError(f"Port {port} on {host} is already in use. {cure}") from None
        cure = "Check --host, which must be an address of this machine, and --port."
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}. {cure}") from None


def _in_url(host: str) -> str:
    return socket.gethostname().lower() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host


def url_of(host: str, port: int) -> str:
    return f"http://{_in_url(host)}:{port}"


def follow_address(host: str, port: int) -> None:
    """Unless the environment sets SITE_URL and ALLOWED_HOSTS, they follow the address that is served."""
    if not os.environ.get("SITE_URL"):
        settings.SITE_URL = url_of(host, port)
        with suppress(OSError):  # Other commands queue mail with links, too.
            (settings.HOME / ADDRESS_FILE).write_text(settings.SITE_URL)
    allow_host(host)


def allow_host(host: str) -> None:
    """Only ever this machine's own names and addresses: password-reset links are built from the Host header."""
    name = _in_url(host)
    if name not in settings.ALLOWED_HOSTS and not os.environ.get("ALLOWED_HOSTS"):
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, name]
