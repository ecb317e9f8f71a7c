import hashlib
import io
import zipfile
from pathlib import Path

import pytest

from challenge.models import Download
from tests.world import lead_of


@pytest.fixture
def download(command, relay, team):
    return lambda *arguments: command("download", "--server", relay.url, "i2b2-2010", *arguments)


def content_of(world, team, release):
    with world.download(lead_of(team), release).open() as file:
        return file.read()


def test_open_releases_are_fetched_once_and_locked_ones_say_why(i2b2, team, download, settings, monkeypatch):
    status, said = download("-o", "data")
    assert status == 0 and "concept-gold is locked: Opens Fri 23 Jul 2027, 09:00 EDT." in said
    saved = sorted(Path("data").iterdir())
    assert [path.stem for path in saved] == [
        f"i2b2-2010-{name}" for name in ("test-records", "training-1", "training-2")
    ]
    assert (download("-o", "data")[1].count("up to date"), Download.objects.count()) == (3, 3)
    assert saved[0].read_bytes() == content_of(i2b2, team, "test-records")
    assert saved[0].stat().st_mode & 0o077 == 0

    status, said = download("concept-gold", "nothing", "-o", "data", "test-records")
    assert status == 1 and "concept-gold is locked: Opens" in said and "up to date" in said
    assert "no release “nothing”. It has: training-1" in said

    settings.API_RATE = "1/min"
    saved[0].write_bytes(b"An earlier version")
    assert download("test-records", "-o", "data", "--retries", "0")[0] == 0
    assert saved[0].read_bytes() == content_of(i2b2, team, "test-records")
    assert [path.read_bytes() for path in set(Path("data").iterdir()) - set(saved)] == [b"An earlier version"]

    monkeypatch.setenv("SHAREDTASK_TOKEN", "revoked")
    assert download() == (1, "error: This token is unknown or revoked. Make one on your account page.\n")


def test_a_broken_download_resumes_and_a_damaged_one_is_never_kept(i2b2, team, download, relay):
    content, target = content_of(i2b2, team, "training-1"), Path("i2b2-2010-training-1.zip")

    def break_off():
        target.unlink(missing_ok=True)
        relay.faults = [{"down": 2000}]
        assert download("training-1", "--retries", "0")[0] == 1
        [part] = Path().iterdir()
        assert part != target and 0 < part.stat().st_size < len(content)
        return part

    def finish():
        status, said = download("training-1", "--retries", "1")
        assert (status, list(Path().iterdir())) == (0, [target]) and target.read_bytes() == content
        return said

    size = break_off().stat().st_size
    relay.faults, relay.requests = [{"down": 1500}] * 3, []
    assert finish().count("resuming") == 4
    assert f"Range: bytes={size}-".encode() in relay.requests[0]

    break_off().write_bytes(b"damaged")
    assert "the damaged file was removed" in finish()
    break_off().rename(f"{target}.{'0' * 64}.part")  # Of a version that the site has replaced since.
    assert "resuming" not in finish()

    target.unlink()
    with zipfile.ZipFile(altered := io.BytesIO(content), "a") as archive:
        archive.writestr("unlisted.txt", "Invented")
    head = f'HTTP/1.1 200 OK\r\nETag: "{hashlib.sha256(altered.getvalue()).hexdigest()}"\r\nConnection: close\r\n\r\n'
    relay.faults = [{"reply": head.encode() + altered.getvalue()}]
    status, said = download("training-1")
    assert (status, target.exists()) == (1, False) and "does not match its SHA256SUMS: unlisted.txt" in said
