"""Has work that can wait leave the processor to the web processes, where uploads arrive."""

import os

from django.conf import settings


def lower_priority() -> None:
    """Lower the priority of this thread, and of the threads and processes that it starts from now on."""
    os.nice(settings.BACKGROUND_NICENESS)
