"""What `serve`, `web` and `worker` share."""

import gc
from argparse import ArgumentTypeError
from functools import partial
from typing import Any

from django.conf import settings
from django.core.files.storage import storages
from django.core.management import CommandParser
from django.urls import get_resolver

from sharedtask.management.base import SiteCommand
from sharedtask.server.child import Child
from sharedtask.server.cluster import run_cluster
from sharedtask.server.listening import adopt_served_url, listen, url_of
from sharedtask.server.settler import open_inbox, run_settler
from sharedtask.server.supervisor import Supervisor
from sharedtask.server.web import run_web
from submissions.services.scorer_pool import CHECKERS, SCORERS


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


class ServerCommand(SiteCommand):
    """A command that runs web processes, the cluster of workers, or both, under one supervisor."""

    runs_web = True
    runs_workers = True

    def add_arguments(self, parser: CommandParser) -> None:
        if self.runs_web:
            parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s")
            parser.add_argument("--port", default=8000, type=int, metavar="N", help="default: %(default)s")
            parser.add_argument(
                "--processes", default=2, type=positive_int, metavar="N", help="web processes; default: %(default)s"
            )
        if self.runs_workers:
            workers = settings.Q_CLUSTER["workers"]
            parser.add_argument(
                "--workers",
                default=workers,
                type=positive_int,
                metavar="N",
                help="jobs at a time; default: %(default)s",
            )

    def handle(self, *args: Any, **options: Any) -> None:
        children = []
        message = "The workers are running."
        if self.runs_web:
            listener = listen(options["host"], options["port"])
            host = options["host"]
            port = listener.getsockname()[1]  # With --port 0, the system has chosen it.
            adopt_served_url(host, port)
            url = url_of(host, port)
            message = f"Serving at {url}/"
            if url != settings.SITE_URL:
                message += f" for {settings.SITE_URL}/"
            for number in range(1, options["processes"] + 1):
                children.append(Child(f"Web process {number}", partial(run_web, listener=listener)))
            open_inbox()
            children.append(Child("The settler", run_settler))
        if self.runs_workers:
            children.append(Child("The cluster", partial(run_cluster, workers=options["workers"])))
        _prepare_to_fork()
        message += f"\nState is in {settings.HOME}. Stop with Ctrl-C."
        Supervisor(children).run(on_started=partial(self._say, message))
        self._say("Stopped.")

    def _say(self, message: str) -> None:
        self.stdout.write(message)
        self.stdout.flush()


def _prepare_to_fork() -> None:
    """Load what the children can share, and drop what they must not."""
    get_resolver().reverse_dict  # noqa: B018 (imports the whole site once, for every child and every restart)
    storages._storages.clear()  # type: ignore[attr-defined]  # Their connections must not cross a fork.
    CHECKERS.stop()
    SCORERS.stop()
    gc.freeze()  # The children then share that memory, and never search it for garbage.
