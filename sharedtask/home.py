"""The folder that holds a site's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from sharedtask.environment import refuse

ADDRESS_FILE = "last-address"


def home_folder() -> Path:
    home = Path(os.environ.get("SHAREDTASK_HOME") or "sharedtask-data").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        refuse(f"The home {home} cannot be made: {error.strerror}. Set SHAREDTASK_HOME to a folder you may write to.")
    return home


def last_address(home: Path) -> str:
    """The URL at which this home was last served."""
    with suppress(OSError):
        return (home / ADDRESS_FILE).read_text().strip()
    return ""


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linked into place, so that two commands that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
