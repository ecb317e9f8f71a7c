"""`sharedtask download`."""

import hashlib
import os
import re
import zipfile
import zlib
from argparse import Namespace
from pathlib import Path

import httpx

from scoring.limits import size_in_words
from scoring.problems import counted, listing
from sharedtask.client.connection import Connection, Failure, Interrupted, Refused
from sharedtask.client.terminal import say, transfer_bar, warn

CHECKSUMS = "SHA256SUMS"
NAME = re.compile(r"[-\w]+", re.ASCII)


def download(connection: Connection, options: Namespace) -> int:
    # Named releases need no list, so the throttle, which spares downloads, cannot delay them.
    wanted = dict.fromkeys(options.releases, "") or _available(connection)
    failed = False
    for name, sha256 in wanted.items():
        try:
            Transfer(connection, name, options.output).run(sha256)
        except Refused as refusal:
            if refusal.status == 401:
                raise
            warn(f"{name}{' is locked' if refusal.status == 403 else ''}: {refusal}")
            failed = True
    return int(failed)


def _available(connection: Connection) -> dict[str, str]:
    """Each open release's SHA-256. Says why the others are locked."""
    releases = [release for release in connection.every("releases/") if NAME.fullmatch(release["name"])]
    for release in releases:
        if release["state"] != "available":
            say(f"{release['name']} is locked: {release['reason']}")
    if available := {each["name"]: each["file"]["sha256"] for each in releases if each["state"] == "available"}:
        return available
    raise Failure("No release is open to you now.")


class Transfer:
    """One release. It grows in a file named after its SHA-256, and gets its own name only once it is verified."""

    def __init__(self, connection: Connection, name: str, folder: Path) -> None:
        self.connection, self.name = connection, name
        self.target = folder / f"{connection.challenge}-{name}.zip"
        self.present = _sha256(self.target) if self.target.is_file() else ""

    def run(self, listed_sha256: str) -> None:
        is_current = bool(self.present) and self.present == listed_sha256
        fetched = self.target if is_current else self.connection.persist(self._attempt, self._bytes_fetched)
        files, size = counted(_verify_contents(fetched), "file"), size_in_words(fetched.stat().st_size)
        if fetched == self.target:
            say(f"{self.name}: {self.target} is up to date ({size}, {files} verified)")
        else:
            if self.present and self.present != _expected(fetched):
                earlier = self.target.rename(self.target.with_suffix(f".{self.present[:8]}.zip"))
                say(f"{self.name}: your copy differs from the site's, and is kept as {earlier}")
            fetched.replace(self.target)
            say(f"{self.name}: saved {self.target} ({size}, {files} verified)")
        for stale in self._parts():
            stale.unlink()

    def _parts(self) -> list[Path]:
        return list(self.target.parent.glob(f"{self.target.name}.{'[0-9a-f]' * 64}.part"))

    def _bytes_fetched(self) -> int:
        return sum(part.stat().st_size for part in self._parts())

    def _attempt(self) -> Path:
        """Ask for what follows the bytes at hand. If they are of another version, the site sends the whole file."""
        at_hand = next(iter(self._parts()), self.target if self.present else None)
        headers = {}
        if at_hand:
            version = self.present if at_hand == self.target else _expected(at_hand)
            headers = {"Range": f"bytes={at_hand.stat().st_size}-", "If-Range": f'"{version}"'}
        with self.connection.http.stream("GET", f"releases/{self.name}/download/", headers=headers) as response:
            fetched = at_hand if at_hand and response.status_code == 416 else self._receive(response)
        if fetched != self.target and _sha256(fetched) != _expected(fetched):
            fetched.unlink()
            raise Interrupted(f"The SHA-256 of {self.name} is not the site's, so the damaged file was removed.")
        return fetched

    def _receive(self, response: httpx.Response) -> Path:
        sha256 = re.search(r'"([0-9a-f]{64})"', response.headers.get("ETag", ""))
        if not response.is_success or sha256 is None:
            self.connection.body_of(response)
            raise self.connection.not_a_site(response)
        part, resumed = self.target.with_name(f"{self.target.name}.{sha256[1]}.part"), response.status_code == 206
        for stale in [] if resumed else self._parts():
            stale.unlink()
        part.parent.mkdir(parents=True, exist_ok=True)
        # Agreements are personal, so others on a shared machine must not be able to read the data.
        with open(part, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if start := file.tell():
                warn(f"{self.name}: resuming after {size_in_words(start)}")
            length = response.headers.get("Content-Length")
            with transfer_bar() as bar:
                task = bar.add_task(self.name, completed=start, total=start + int(length) if length else None)
                for chunk in response.iter_bytes():
                    bar.advance(task, file.write(chunk))
        return part


def _expected(part: Path) -> str:
    return part.suffixes[-2].removeprefix(".")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verify_contents(path: Path) -> int:
    """Compare the zip's files with its own checksum list, both ways. Returns their number."""
    cure = "The site's own copy is at fault: tell the organizers."
    try:
        with zipfile.ZipFile(path) as archive:
            lines = archive.read(CHECKSUMS).decode().split("\n")
            listed = {line[66:]: line[:64] for line in lines if line}
            found = {}
            for member in archive.infolist():
                if member.filename != CHECKSUMS and not member.is_dir():
                    with archive.open(member) as file:
                        found[member.filename] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    except (zipfile.BadZipFile, zlib.error, KeyError, UnicodeError):
        raise Failure(f"{path} is not a readable zip with a {CHECKSUMS} list. {cure}") from None
    if wrong := sorted({name for name, _ in listed.items() ^ found.items()}):
        raise Failure(f"{path} does not match its {CHECKSUMS}: {listing(wrong)}. {cure}")
    return len(found)
