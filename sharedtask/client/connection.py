"""The connection to one challenge: the token, refusals and trying again."""

import re
import time
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from scoring import UsageError
from sharedtask.client.terminal import warn

T = TypeVar("T")
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
# At a deadline an upload that has arrived may wait its turn to be checked.
TIMEOUT = httpx.Timeout(120, connect=10)


class Failure(Exception):
    """The command cannot do its work. The message names the cause and the cure."""


class Refused(Failure):
    def __init__(self, status: int, body: dict[str, Any]) -> None:
        super().__init__(body["detail"])
        self.status, self.body = status, body


class Interrupted(Failure):
    """Trouble that may pass by itself."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def site_address(server: str) -> httpx.URL:
    """The site's own address, also from that of one of its challenge pages or API routes."""
    try:
        url = httpx.URL(server.strip())
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
        raise UsageError("--server takes the site's address, such as https://tasks.example.org, with no user name.")
    root = re.split(r"/(?:api/v1|challenges)(?:/|$)", url.path)[0]
    return url.copy_with(path=root.rstrip("/") + "/", query=None, fragment=None)


class Connection:
    def __init__(self, server: str, challenge: str, token: str, retries: int) -> None:
        site = site_address(server)
        self.site, self.challenge, self.retries = str(site).rstrip("/"), challenge, retries
        if site.scheme == "http" and site.host not in LOOPBACK:
            warn(f"warning: {self.site} is not encrypted, so others on the way can read your token and the data.")
        self.http = httpx.Client(
            base_url=f"{self.site}/api/v1/challenges/{quote(challenge, safe='')}/",
            headers={"Authorization": f"Token {token}", "User-Agent": "sharedtask", "Accept-Encoding": "identity"},
            timeout=TIMEOUT,
            follow_redirects=False,  # The token and the run go only where the user sent them.
        )

    def persist(self, attempt: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
        """Try until it works or is refused. A try that raised `progress` to a new height does not count as failed."""
        failures, furthest = 0, progress()
        while True:
            try:
                return attempt()
            except httpx.RequestError as error:
                trouble = self._trouble(error)
            except Interrupted as error:
                trouble = error
            if progress() > furthest:
                failures, furthest = 0, progress()
            if failures >= self.retries:
                raise Interrupted(f"{trouble} It is safe to run the same command again.")
            pause = min(LONGEST_PAUSE, trouble.pause or FIRST_PAUSE * 2 ** min(failures, 10))
            failures += 1
            warn(f"{trouble} Trying again in {pause:g} s ({failures} of {self.retries}).")
            time.sleep(pause)

    def _trouble(self, error: httpx.RequestError) -> Interrupted:
        cause = str(error).rstrip(".") or "it timed out"
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            raise Failure(f"The certificate of {self.site} is not trusted: {cause}. SSL_CERT_FILE can name its issuer.")
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return Interrupted(f"Cannot reach {self.site}: {cause}.")
        return Interrupted(f"The connection broke: {cause}.")

    def body_of(self, response: httpx.Response) -> dict[str, Any]:
        """A good answer's JSON. Any other answer raises."""
        status = response.status_code
        if response.is_redirect:
            target = response.headers.get("Location", "another address")
            raise Failure(f"{self.site} redirects to {target}. If you trust that site, give its address as --server.")
        if status == 429:
            seconds = response.headers.get("Retry-After", "")
            raise Interrupted("The site has had too many requests.", float(seconds) if seconds.isdecimal() else 0)
        if response.is_server_error or status == 408:
            raise Interrupted(f"The site answered {status} {response.reason_phrase}.")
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
        return Failure(f"{self.site} does not answer like a sharedtask site ({response.status_code}). Check --server.")

    def every(self, route: str) -> list[dict[str, Any]]:
        """A whole list. Pages go by number, since a proxy can put a wrong host into `next`."""
        items: list[dict[str, Any]] = []
        for number in count(1):
            page = self._page(route, number)
            items += page["results"]
            if not page.get("next"):
                break
        return items

    def _page(self, route: str, number: int) -> dict[str, Any]:
        def attempt() -> dict[str, Any]:
            response = self.http.get(route, params={"page": number})
            if "results" not in (page := self.body_of(response)):
                raise self.not_a_site(response)
            return page

        return self.persist(attempt)
