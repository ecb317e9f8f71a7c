"""`sharedtask download` fetches releases, resumes broken transfers and verifies checksums."""

import hashlib
import os
import re
import zipfile
import zlib
from argparse import Namespace
from pathlib import Path

import httpx

from scoring.wording import listing, pluralize, size_in_words
from sharedtask.client.connection import Connection, Failure, Refused, TemporaryFailure
from sharedtask.client.terminal import say, transfer_bar, warn

CHECKSUMS = "SHA256SUMS"
SLUG = re.compile(r"[-\w]+", re.ASCII)


def download(connection: Connection, options: Namespace) -> int:
    """Fetch the named releases, or all that are open. Return the exit status: 1 if any was refused."""
    # A named release's checksum is not looked up: the list is throttled and downloads are not, so it could delay them.
    wanted = dict.fromkeys(options.releases, "")
    if not wanted:
        wanted = _open_releases(connection)
    failed = False
    for name, sha256 in wanted.items():
        try:
            Transfer(connection, name, options.output).run(sha256)
        except Refused as refusal:
            if refusal.status == 401:
                raise
            if refusal.status == 403:
                warn(f"{name} is locked: {refusal}")
            else:
                warn(f"{name}: {refusal}")
            failed = True
    return int(failed)


def _open_releases(connection: Connection) -> dict[str, str]:
    """The SHA-256 of each open release, by name. For each locked one, the reason is printed."""
    sha256_by_name = {}
    for release in connection.list_all("releases/"):
        name = release["name"]
        if not SLUG.fullmatch(name):  # It becomes part of a file name.
            continue
        if release["state"] == "available":
            sha256_by_name[name] = release["file"]["sha256"]
        else:
            say(f"{name} is locked: {release['reason']}")
    if not sha256_by_name:
        raise Failure("No release is open to you now.")
    return sha256_by_name


class Transfer:
    """The download of one release.

    It grows in a partial file, CHALLENGE-NAME.zip.SHA256.part, and gets its own name only once it is verified.
    """

    def __init__(self, connection: Connection, name: str, folder: Path) -> None:
        self.connection = connection
        self.name = name
        self.target = folder / f"{connection.challenge}-{name}.zip"
        self.existing_sha256 = _sha256(self.target) if self.target.is_file() else ""

    def run(self, listed_sha256: str) -> None:
        """Bring the release's zip up to date, and verify it. `listed_sha256` is the site's, or "" if not known."""
        if self.existing_sha256 and self.existing_sha256 == listed_sha256:
            fetched = self.target
        else:
            fetched = self.connection.with_retries(self._attempt, self._bytes_fetched)
        challenge_url = f"{self.connection.site}/challenges/{self.connection.challenge}/"
        files = pluralize(_verify_contents(fetched, challenge_url), "file")
        size = size_in_words(fetched.stat().st_size)
        if fetched == self.target:
            say(f"{self.name}: {self.target} is up to date ({size}, {files} verified)")
        else:
            if self.existing_sha256 and self.existing_sha256 != _expected_sha256(fetched):
                earlier = self.target.rename(self.target.with_suffix(f".{self.existing_sha256[:8]}.zip"))
                say(f"{self.name}: your copy differs from the site's, and is kept as {earlier}")
            fetched.replace(self.target)
            say(f"{self.name}: saved {self.target} ({size}, {files} verified)")
        self._delete_partial_files()

    def _partial_files(self) -> list[Path]:
        any_sha256 = "[0-9a-f]" * 64
        return list(self.target.parent.glob(f"{self.target.name}.{any_sha256}.part"))

    def _delete_partial_files(self) -> None:
        for partial in self._partial_files():
            partial.unlink()

    def _local_copy(self) -> tuple[Path | None, str]:
        """The file to continue from, if there is one, and the SHA-256 of the version that it belongs to."""
        partial_files = self._partial_files()
        if partial_files:
            return partial_files[0], _expected_sha256(partial_files[0])
        if self.existing_sha256:
            return self.target, self.existing_sha256
        return None, ""

    def _bytes_fetched(self) -> int:
        return sum(partial.stat().st_size for partial in self._partial_files())

    def _attempt(self) -> Path:
        """Try once to complete the download, and return the file, whose SHA-256 is right.

        This asks for what follows the bytes at hand. If they are of another version, the site sends the whole file.
        """
        local_file, version = self._local_copy()
        headers = {}
        if local_file:
            headers = {"Range": f"bytes={local_file.stat().st_size}-", "If-Range": f'"{version}"'}
        with self.connection.http.stream("GET", f"releases/{self.name}/download/", headers=headers) as response:
            if local_file and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                fetched = local_file  # Nothing follows its last byte, so it is complete.
            else:
                fetched = self._receive(response)
        if fetched != self.target and _sha256(fetched) != _expected_sha256(fetched):
            fetched.unlink()
            raise TemporaryFailure(f"The SHA-256 of {self.name} is not the site's, so the damaged file was removed.")
        return fetched

    def _receive(self, response: httpx.Response) -> Path:
        """Write the response's body to the partial file of its version, and return that file."""
        sha256 = re.search(r'"([0-9a-f]{64})"', response.headers.get("ETag", ""))
        if not response.is_success or sha256 is None:
            self.connection.read_json(response)  # Raises the site's own refusal, if this is one.
            raise self.connection.not_a_site(response)
        partial = self.target.with_name(f"{self.target.name}.{sha256[1]}.part")
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            self._delete_partial_files()
        partial.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "ab", opener=_open_privately) as file:
            start = file.tell()
            if start:
                warn(f"{self.name}: resuming after {size_in_words(start)}")
            length = response.headers.get("Content-Length")
            total = start + int(length) if length else None
            with transfer_bar() as bar:
                task = bar.add_task(self.name, completed=start, total=total)
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    bar.advance(task, len(chunk))
        return partial


def _open_privately(path: str, flags: int) -> int:
    """Create the file for its owner alone. Agreements are personal, and the machine may be shared."""
    return os.open(path, flags, 0o600)


def _expected_sha256(partial: Path) -> str:
    """The SHA-256 in a partial file's name."""
    return partial.suffixes[-2].removeprefix(".")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verify_contents(path: Path, challenge_url: str) -> int:
    """Compare the zip's files with its own checksum list, both ways. Returns their number."""
    cure = f"The site's own copy is at fault: tell the organizers. See {challenge_url} for how to reach them."
    try:
        with zipfile.ZipFile(path) as archive:
            listed = _parse_checksums(archive.read(CHECKSUMS).decode())
            found = {}
            for member in archive.infolist():
                if member.filename != CHECKSUMS and not member.is_dir():
                    with archive.open(member) as file:
                        found[member.filename] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    except (zipfile.BadZipFile, zlib.error, KeyError, UnicodeError):
        raise Failure(f"{path} is not a readable zip with a {CHECKSUMS} list. {cure}") from None
    names = listed.keys() | found.keys()
    wrong = sorted(name for name in names if listed.get(name) != found.get(name))
    if wrong:
        raise Failure(f"{path} does not match its {CHECKSUMS}: {listing(wrong)}. {cure}")
    return len(found)


def _parse_checksums(text: str) -> dict[str, str]:
    """Each file's SHA-256, from lines as sha256sum writes them: 64 digits, two spaces and the name."""
    return {line[66:]: line[:64] for line in text.split("\n") if line}
