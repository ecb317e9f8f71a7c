"""Believes the forwarding headers of the proxies in TRUSTED_PROXY. waitress alone can trust one address, or all."""

from collections.abc import Iterable
from ipaddress import IPv6Address, ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from waitress.proxy_headers import proxy_headers_middleware


def behind_proxies(application: WSGIApplication) -> WSGIApplication:
    """Wrap the application so that a trusted proxy's headers give the client's IP address and scheme.

    Anyone else's forwarding headers are dropped.
    """
    believing: WSGIApplication = proxy_headers_middleware(
        application,
        trusted_proxy="*",
        trusted_proxy_count=settings.TRUSTED_PROXY_COUNT,
        trusted_proxy_headers={"x-forwarded-for", "x-forwarded-proto"},
    )
    disbelieving: WSGIApplication = proxy_headers_middleware(application)

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _is_trusted(environ["REMOTE_ADDR"]):
            return believing(environ, start_response)
        return disbelieving(environ, start_response)

    return wrapped


def _is_trusted(peer: str) -> bool:
    address = ip_address(peer)
    spellings = [address]
    if isinstance(address, IPv6Address) and address.ipv4_mapped:  # An IPv4 peer of a socket that listens on "::".
        spellings.append(address.ipv4_mapped)
    return any(spelling in network for spelling in spellings for network in settings.TRUSTED_NETWORKS)
