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
from sharedtask.server.address import follow_address, listen, url_of
from sharedtask.server.cluster import run_cluster
from sharedtask.server.supervisor import Child, Supervisor
from sharedtask.server.web import run_web


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


class ServerCommand(SiteCommand):
    web = True
    workers = True

    def add_arguments(self, parser: CommandParser) -> None:
        if self.web:
            parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s")
            parser.add_argument("--port", default=8000, type=int, metavar="N", help="default: %(default)s")
            parser.add_argument(
                "--processes", default=2, type=count, metavar="N", help="web processes; default: %(default)s"
            )
        if self.workers:
            default = settings.Q_CLUSTER["workers"]
            parser.add_argument(
                "--workers", default=default, type=count, metavar="N", help="jobs at a time; default: %(default)s"
            )

    def handle(self, *args: Any, **options: Any) -> None:
        children, news = [], "The workers are running."
        if self.web:
            listener = listen(options["host"], options["port"])
            address = options["host"], listener.getsockname()[1]
            follow_address(*address)
            news = f"Serving at {url_of(*address)}/"
            if url_of(*address) != settings.SITE_URL:
                news += f" for {settings.SITE_URL}/"
            for number in range(1, options["processes"] + 1):
                children.append(Child(f"Web process {number}", partial(run_web, listener=listener)))
        if self.workers:
            children.append(Child("The cluster", partial(run_cluster, workers=options["workers"])))
        get_resolver().reverse_dict  # noqa: B018 (imports the whole site once, for every child and every restart)
        storages._storages.clear()  # type: ignore[attr-defined]  # Their connections must not cross a fork.
        gc.freeze()  # The children then share that memory, and never search it for garbage.
        Supervisor(children).run(partial(self._say, f"{news}\nState is in {settings.HOME}. Stop with Ctrl-C."))
        self._say("Stopped.")

    def _say(self, news: str) -> None:
        self.stdout.write(news)
        self.stdout.flush()
