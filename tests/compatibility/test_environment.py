"""Every environment variable of release 0.1 is still read, and has the same default. No connection is opened."""

import os
import subprocess
import sys

from tests.compatibility.pins import assert_unbroken, frozen

VARIABLES = frozen("environment.json")
PRINT_SETTINGS = """
from sharedtask import settings
for name in filter(str.isupper, dir(settings)):
    print(name, "=", getattr(settings, name))
"""


def settings_under(variables, home):
    """All settings as text, so that a variable is found whichever setting it goes into."""
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES["samples"]}
    environment |= {"SHAREDTASK_HOME": str(home), **variables}
    done = subprocess.run([sys.executable, "-c", PRINT_SETTINGS], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_variable_reaches_the_settings(tmp_path):
    samples = VARIABLES["samples"]
    settings = settings_under({name: sample["value"] for name, sample in samples.items()}, tmp_path)
    assert str(tmp_path.resolve()) in settings
    assert_unbroken(f"{name} is not read" for name, sample in samples.items() if sample["shows as"] not in settings)


def test_defaults_are_the_same(tmp_path):
    https = {"SITE_URL": "https://site.invalid"}  # Some variables matter only with https.
    left_out = settings_under(https, tmp_path)
    spelled_out = settings_under(https | VARIABLES["defaults"], tmp_path)
    assert left_out.splitlines() == spelled_out.splitlines()
