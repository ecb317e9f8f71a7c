"""The site's own settings, in a throwaway home. DATABASE_URL chooses the database, as it does for a site."""

import atexit
import gc
import os
import shutil
import tempfile
from unittest.mock import patch

gc.set_threshold(50_000, 20, 50)  # At its default, the collector takes a sixth of the tests' time.
_home = tempfile.mkdtemp(prefix="sharedtask-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["BACKGROUND_NICENESS"] = "0"  # A test waits for the background, here and in the sites that it starts.
# No test may meet the mail server or the bucket of whoever runs it.
with patch.dict(os.environ, SHAREDTASK_HOME=_home, EMAIL_URL="", S3_BUCKET="", SITE_URL="", ALLOWED_HOSTS=""):
    from sharedtask.settings import *  # noqa: F403
    from sharedtask.settings import DATABASES, HOME

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # On disk, since threads that race must meet the real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 5000  # One connection makes every kind of query.
else:
    DATABASES["default"]["TEST"] = {"MIGRATE": False}  # A new site, too, gets its tables from the models.
DATABASES["default"]["CONN_MAX_AGE"] = 0
SECRET_KEY = "the same in every worker, since snapshots hold signed messages"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
