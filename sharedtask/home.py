"""The home: the folder that holds a site's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from sharedtask.environment import refuse

LAST_URL_FILE = "last-address"


def home_folder() -> Path:
    """The folder that SHAREDTASK_HOME names. If it is missing, it is made, for its owner alone."""
    home = Path(os.environ.get("SHAREDTASK_HOME") or "sharedtask-data").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        refuse(f"The home {home} cannot be made: {error.strerror}. Set SHAREDTASK_HOME to a folder you may write to.")
    return home


def last_served_url(home: Path) -> str:
    """The URL at which this home was last served, or "" if it never was."""
    with suppress(OSError):
        return (home / LAST_URL_FILE).read_text().strip()
    return ""


def remember_served_url(home: Path, url: str) -> None:
    """Record where the site is served, for the links in mail that other commands queue."""
    with suppress(OSError):
        (home / LAST_URL_FILE).write_text(url)


def secret_key(home: Path) -> str:
    """The home's secret key, which is generated on first use."""
    path = home / "secret-key"
    if not path.exists():
        # Linked into place, so that two commands that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
