"""Where the site listens, and the settings that follow from that."""

import errno
import os
import socket

from django.conf import settings
from django.core.management import CommandError

from sharedtask.home import remember_served_url

EVERY_INTERFACE = {"", "0.0.0.0", "::"}


def listen(host: str, port: int) -> socket.socket:
    """Open the socket that all web processes share."""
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


def _url_host(host: str) -> str:
    """The host as a URL writes it: this machine's name for every interface, and an IPv6 address in brackets."""
    if host in EVERY_INTERFACE:
        return socket.gethostname().lower()
    if ":" in host:
        return f"[{host}]"
    return host


def url_of(host: str, port: int) -> str:
    return f"http://{_url_host(host)}:{port}"


def adopt_served_url(host: str, port: int) -> None:
    """Make SITE_URL and ALLOWED_HOSTS follow the host and port that are served, unless the environment sets them."""
    if not os.environ.get("SITE_URL"):
        settings.SITE_URL = url_of(host, port)
        remember_served_url(settings.HOME, settings.SITE_URL)
    allow_host(host)


def allow_host(host: str) -> None:
    """Add a host to ALLOWED_HOSTS, unless the environment sets that list.

    Pass only this machine's own names and IP addresses: password-reset links are built from the Host header.
    """
    name = _url_host(host)
    if name not in settings.ALLOWED_HOSTS and not os.environ.get("ALLOWED_HOSTS"):
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, name]
