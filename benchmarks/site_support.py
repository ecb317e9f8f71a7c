"""What the benchmarks share that play a site inside their own process."""

import os
import resource
from pathlib import Path

MOST_PAGE_BYTES = 1_000_000


def start_site(home: Path) -> None:
    """Set Django up with this home and its SQLite database, and migrate. Models can be imported only afterwards."""
    os.environ.pop("DATABASE_URL", None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in a worker.
    os.environ["SHAREDTASK_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "sharedtask.settings"
    import django

    django.setup()
    from sharedtask.management.base import migrate

    migrate()


def organizer_client():
    """Make an administrator, and return a test client that is signed in as them."""
    from django.test import Client

    from challenge.services.users import create_verified_user

    client = Client(HTTP_HOST="localhost")
    client.force_login(create_verified_user("organizer@example.org", None, admin=True))
    return client


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
