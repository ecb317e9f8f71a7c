"""The connection to one challenge: the token, refusals and trying again."""

import re
import time
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from scoring import UsageError
from sharedtask.client.proxies import transport_to
from sharedtask.client.terminal import warn

T = TypeVar("T")
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0
# At a deadline an upload that has arrived may wait its turn to be checked.
TIMEOUT = httpx.Timeout(120, connect=10)


class Failure(Exception):
    """The command cannot do its work. The message names the cause and the cure."""


class Refused(Failure):
    """The site understood the request and refused it. `body` is its JSON, with a `code` and a `detail`."""

    def __init__(self, status: int, body: dict[str, Any]) -> None:
        super().__init__(body["detail"])
        self.status = status
        self.body = body


class TemporaryFailure(Failure):
    """A failure that may pass by itself. `pause` is the seconds that the site asked us to wait, or 0."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def site_root(server: str) -> httpx.URL:
    """The site's root URL, from that URL itself or from one of its challenge pages or API routes."""
    try:
        url = httpx.URL(server.strip())
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    is_web_url = url.scheme in ("http", "https") and url.host and (url.port or 0) <= 65535
    if not is_web_url or url.userinfo:
        raise UsageError("--server takes the site's address, such as https://tasks.example.org, with no user name.")
    root = re.split(r"/(?:api/v1|challenges)(?:/|$)", url.path)[0]
    return url.copy_with(path=root.rstrip("/") + "/", query=None, fragment=None)


class Connection:
    """An HTTP client for one challenge's API. Routes are relative to the challenge, such as "releases/"."""

    def __init__(self, server: str, challenge: str, token: str, retries: int) -> None:
        site = site_root(server)
        self.site = str(site).rstrip("/")
        self.challenge = challenge
        self.retries = retries
        if site.scheme == "http" and site.host not in LOOPBACK:
            warn(f"warning: {self.site} is not encrypted, so others on the way can read your token and the data.")
        self.http = httpx.Client(
            base_url=f"{self.site}/api/v1/challenges/{quote(challenge, safe='')}/",
            headers={"Authorization": f"Token {token}", "User-Agent": "sharedtask", "Accept-Encoding": "identity"},
            timeout=TIMEOUT,
            transport=transport_to(site),
            follow_redirects=False,  # The token and the run go only where the user sent them.
        )

    def with_retries(self, attempt: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
        """Call `attempt` until it returns, is refused, or has used up the retries, pausing ever longer in between.

        A try that takes `progress` further than ever before starts the count of failures again.
        """
        failures = 0
        furthest = progress()
        while True:
            try:
                return attempt()
            except httpx.RequestError as error:
                failure = self._explain(error)
            except TemporaryFailure as error:
                failure = error
            if progress() > furthest:
                failures = 0
                furthest = progress()
            if failures >= self.retries:
                raise TemporaryFailure(f"{failure} It is safe to run the same command again.")
            backoff = FIRST_PAUSE * 2 ** min(failures, 10)
            pause = min(LONGEST_PAUSE, failure.pause or backoff)
            failures += 1
            warn(f"{failure} Trying again in {pause:g} s ({failures} of {self.retries}).")
            time.sleep(pause)

    def _explain(self, error: httpx.RequestError) -> TemporaryFailure:
        """A network error in plain words. An untrusted certificate is raised at once, since no retry would help."""
        cause = str(error).rstrip(".") or "it timed out"
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            raise Failure(f"The certificate of {self.site} is not trusted: {cause}. SSL_CERT_FILE can name its issuer.")
        if isinstance(error, httpx.ProxyError):
            return TemporaryFailure(f"The proxy gives no way to {self.site}: {cause}. NO_PROXY can leave it out.")
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return TemporaryFailure(f"Cannot reach {self.site}: {cause}.")
        return TemporaryFailure(f"The connection broke: {cause}.")

    def read_json(self, response: httpx.Response) -> dict[str, Any]:
        """The JSON of a successful response. Any other response raises the Failure that describes it."""
        status = response.status_code
        if response.is_redirect:
            target = response.headers.get("Location", "another address")
            raise Failure(f"{self.site} redirects to {target}. If you trust that site, give its address as --server.")
        if status == 429:
            seconds = response.headers.get("Retry-After", "")
            pause = float(seconds) if seconds.isdecimal() else 0
            raise TemporaryFailure("The site has had too many requests.", pause)
        if response.is_server_error or status == 408:
            raise TemporaryFailure(f"The site answered {status} {response.reason_phrase}.")
        try:
            response.read()
            body = response.json()
        except ValueError:
            body = None
        if isinstance(body, dict) and response.is_success:
            return body
        if isinstance(body, dict) and {"code", "detail"} <= body.keys():
            raise Refused(status, body)
        if status == 413:
            raise Failure("The upload is larger than the site takes. Send only the annotation files.")
        raise self.not_a_site(response)

    def not_a_site(self, response: httpx.Response) -> Failure:
        """The failure for a response that no sharedtask site would give."""
        return Failure(f"{self.site} does not answer like a sharedtask site ({response.status_code}). Check --server.")

    def request_json(self, method: str, route: str, **arguments: Any) -> dict[str, Any]:
        """Send one request with httpx's `arguments`, and return what `read_json` makes of the response."""
        return self.read_json(self.http.request(method, route, **arguments))

    def list_all(self, route: str) -> list[dict[str, Any]]:
        """The items of every page of a list. Pages go by number, since a proxy can put a wrong host into `next`."""
        items: list[dict[str, Any]] = []
        for number in count(1):
            page = self._get_page(route, number)
            items += page["results"]
            if not page.get("next"):
                break
        return items

    def _get_page(self, route: str, number: int) -> dict[str, Any]:
        def attempt() -> dict[str, Any]:
            response = self.http.get(route, params={"page": number})
            page = self.read_json(response)
            if "results" not in page:
                raise self.not_a_site(response)
            return page

        return self.with_retries(attempt)
