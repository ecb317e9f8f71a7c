"""The kind of process in which every part of the server runs.

On Linux it is forked, which is quick and shares memory. On macOS a forked process crashes as soon as it looks up a
host name, so there it is spawned: a new Python imports this module, and is sent its function and arguments as a pickle.
"""

import multiprocessing
from collections.abc import Callable
from typing import Any

import django
from django.apps import apps
from django.conf import settings

if not apps.ready:
    django.setup()  # In a spawned process, before the rest of the pickle imports any model.

# The settings that follow from the command line, which a spawned process does not see.
PASSED_ON = ("SITE_URL", "ALLOWED_HOSTS")


class SiteProcess(multiprocessing.Process):
    """A process that runs `target(*args)` with the site loaded. Both must be picklable."""

    def __init__(self, target: Callable[..., object], *args: Any) -> None:
        super().__init__(target=target, args=args)
        self.passed_on = {name: getattr(settings, name) for name in PASSED_ON}

    def run(self) -> None:
        for name, value in self.passed_on.items():
            setattr(settings, name, value)
        super().run()
