"""Chooses the proxy that the environment names for a site.

httpx would set up every proxy and parse every NO_PROXY entry as a URL, and fail on one that is not even needed.
"""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx

from scoring import UsageError

DEFAULT_PORTS = {"http": 80, "https": 443}


class SocksTransport(httpx.HTTPTransport):
    """Reports a SOCKS proxy that hangs up or talks nonsense as a network error, which httpx does not."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        from socksio import ProtocolError

        try:
            return super().handle_request(request)
        except ProtocolError as error:
            raise httpx.ProxyError("it does not answer like a SOCKS5 proxy", request=request) from error


def transport_to(site: httpx.URL) -> httpx.HTTPTransport:
    """Return a transport that reaches the site: through HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or else directly."""
    proxies = getproxies()
    scheme = site.scheme if site.scheme in proxies else "all"
    exceptions = proxies.get("no", "").replace(",", " ").split()
    if scheme not in proxies or any(_names_site(entry, site) for entry in exceptions):
        return httpx.HTTPTransport()

    proxy = proxies[scheme].strip()
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        if proxy.lower().startswith("socks"):
            # The proxy resolves the site's name in either case, and not every httpx knows both spellings.
            return SocksTransport(proxy=proxy.replace("socks5h://", "socks5://", 1))
        return httpx.HTTPTransport(proxy=proxy)
    except (ValueError, httpx.InvalidURL):
        # The value is not quoted, since it may hold a password.
        raise UsageError(
            f"{scheme.upper()}_PROXY must look like http://HOST:PORT or socks5://HOST:PORT. "
            f"Correct it, or add {site.host} to NO_PROXY."
        ) from None


def _names_site(entry: str, site: httpx.URL) -> bool:
    """Whether an entry of NO_PROXY covers the site.

    It is `*`, a range of IP addresses, or a host with or without a scheme and a port. A name covers its subdomains,
    and with a leading dot only those.
    """
    if entry == "*":
        return True
    with suppress(ValueError):
        network = ip_network(entry.strip("[]").replace("]/", "/"), strict=False)
        return ip_address(site.host) in network
    try:
        url = urlsplit(entry if "://" in entry else f"all://{entry}")
        port = url.port
    except ValueError:  # Such as a range of IPv6 addresses, when the site has a name.
        return False
    site_port = site.port or DEFAULT_PORTS[site.scheme]
    if not url.hostname or url.scheme not in ("all", site.scheme) or port not in (None, site_port):
        return False
    name = url.hostname.removeprefix("*")
    return site.host == name or site.host.endswith("." + name.removeprefix("."))
