"""Saves all that an anonymous visitor can reach from a challenge's overview, inside that challenge."""

import heapq
import mimetypes
import re
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.http import QueryDict
from django.test import Client
from django.utils.http import parse_header_parameters
from django.utils.text import get_valid_filename, slugify
from lxml import html

from challenge.models import Challenge
from challenge.presenters.requests import NOW, TABLE_DOWNLOAD
from challenge.refusals import Conflict
from sharedtask.export.links import Target, options_of, parse_page, references, resolve

INDEX = "index.html"
LONGEST_CHOICE_FOLDER = 40
MOST_REDIRECTS = 3
#: Comparisons, and choices on an edition's stable pages, get only one turn in `MINOR_STEP`.
MINOR_PAGES = re.compile("/results/(compare|editions)/")
MINOR_STEP = 4


class Crawl:
    """One walk through a challenge's public pages, whose answers are saved in `folder` as they come.

    Every page without a query is saved. Pages with one, such as a filter or a table's second page, are *choices*.
    There can be millions, so `most_choices` of them are saved: the first of every list, then the second, and so on.
    """

    def __init__(self, challenge: Challenge, folder: Path, now: datetime, most_choices: int) -> None:
        self.root = challenge.get_absolute_url()
        self.folder = folder
        self.choices_left = most_choices
        #: Where each URL was saved, relative to the folder.
        self.saved: dict[Target, PurePosixPath] = {}
        #: The pages among them, whose links are still those of the site.
        self.pages: list[Target] = []
        environ: dict[str, Any] = {NOW: now, "HTTP_HOST": _allowed_host()}
        self._client = Client(raise_request_exception=False, **environ)
        self._visited: set[Target] = set()
        self._taken_paths: set[str] = set()
        self._waiting_pages = deque([Target(self.root)])
        #: A heap, by turn.
        self._waiting_choices: list[tuple[int, Target]] = []

    def run(self, on_page: Callable[[int], None]) -> None:
        """Walk through the site. `on_page` is told the number of pages so far."""
        while self._waiting_pages or (self._waiting_choices and self.choices_left):
            if self._waiting_pages:
                turn, target = 0, self._waiting_pages.popleft()
            else:
                turn, target = heapq.heappop(self._waiting_choices)
            if target in self._visited:
                continue
            if target.parameters and not target.download:
                self.choices_left -= 1
            self._visit(target, turn)
            on_page(len(self.pages))

    @property
    def is_complete(self) -> bool:
        """Whether no choice was left out."""
        return all(target in self._visited for _, target in self._waiting_choices)

    def _is_inside(self, target: Target) -> bool:
        return target.path.startswith((self.root, settings.STATIC_URL))

    def _visit(self, target: Target, turn: int, redirects: int = 0) -> None:
        """Save what the URL gives, unless it is refused or leads out of the challenge, as to the sign-in page."""
        self._visited.add(target)
        response = self._client.get(target.url, secure=True)
        if response.has_header("Location"):
            moved_to = resolve(response["Location"], target)
            if moved_to and self._is_inside(moved_to) and redirects < MOST_REDIRECTS:
                if moved_to not in self._visited:
                    self._visit(moved_to, turn, redirects + 1)
                if moved_to in self.saved:
                    self.saved[target] = self.saved[moved_to]
            return
        if response.status_code >= 500:
            raise Conflict("page_failed", f"The site fails on {target.url}, so nothing was exported. See its error.")
        if response.status_code != 200:
            return
        self._save(target, response)
        if _is_page(response):
            self.pages.append(target)
            document = parse_page(response.content)
            self._save_tables(document, target, response)
            self._queue_links(document, target, turn)

    def _save_tables(self, document: html.HtmlElement, page: Target, response: Any) -> None:
        """Save a page's CSV and LaTeX from the tables that it was made of. A request for each would make all anew."""
        download = response.wsgi_request.META.get(TABLE_DOWNLOAD)
        if download is None:
            return
        for _, target in references(document, page):
            if target.download and target.without_download() == page and target not in self._visited:
                self._visited.add(target)
                self._save(target, download(QueryDict(target.query)))

    def _queue_links(self, document: html.HtmlElement, page: Target, turn: int) -> None:
        """Queue what the page refers to. From a choice, the only further choices are its tables' other pages."""
        listed_choices = []
        for element, target in references(document, page):
            if target in self._visited or not self._is_inside(target):
                continue
            if target.download or not target.parameters:
                self._waiting_pages.append(target)
            elif element.getparent().get("class") == "pager":
                heapq.heappush(self._waiting_choices, (turn + _step(page), target))
            else:
                listed_choices.append(target)
        if page.parameters:
            return
        self._queue_choices(page, listed_choices)
        for select in document.iter("select"):
            options = options_of(select, page)
            self._queue_choices(page, [option.target for option in options if not option.is_selected])

    def _queue_choices(self, page: Target, targets: list[Target]) -> None:
        for place, target in enumerate(targets, 1):
            heapq.heappush(self._waiting_choices, (place * _step(page), target))

    def _save(self, target: Target, response: Any) -> None:
        path = self._path_for(target, response)
        file_path = self.folder / path
        file_path.parent.mkdir(parents=True, exist_ok=True)
        with file_path.open("wb") as file:
            file.writelines(response)
        self.saved[target] = path

    def _path_for(self, target: Target, response: Any) -> PurePosixPath:
        """Return a free path like the URL's. A choice gets a folder of its own, for its page and its tables."""
        relative = target.path.removeprefix(self.root).removeprefix("/")
        *folders, last = [_safe_name(unquote(segment)) for segment in relative.split("/")]
        page = target.without_download()
        if target.download and page in self.saved:
            folders = list(self.saved[page].parent.parts)
        elif page.parameters:
            words = " ".join(f"{name} {value}" for name, value in page.parameters)
            folders.append(slugify(words.replace(":", " "))[:LONGEST_CHOICE_FOLDER])
        if _is_page(response):
            name = self._free_name([*folders, last], INDEX)
            return PurePosixPath(*folders, last, name)
        return PurePosixPath(*folders, self._free_name(folders, _file_name(response, last)))

    def _free_name(self, folders: list[str], name: str) -> str:
        """Take the name, with a number before it if it is taken already. Some disks ignore letter case."""
        free_name = name
        number = 1
        while (path := str(PurePosixPath(*folders, free_name)).casefold()) in self._taken_paths:
            number += 1
            free_name = f"{number}-{name}"
        self._taken_paths.add(path)
        return free_name


def _step(page: Target) -> int:
    """Return how many turns lie between two of this page's choices."""
    return MINOR_STEP if MINOR_PAGES.search(page.path) else 1


def _allowed_host() -> str:
    """Return a host name to which the site answers. No connection is made."""
    return str(settings.ALLOWED_HOSTS[0]).removeprefix(".").replace("*", "localhost")


def _is_page(response: Any) -> bool:
    return response["Content-Type"].startswith("text/html") and not response.has_header("Content-Disposition")


def _file_name(response: Any, name_in_url: str) -> str:
    """Return the name under which a browser would save the response. On disk, only its extension tells its type."""
    _, parameters = parse_header_parameters(response.get("Content-Disposition", "inline"))
    name = _safe_name(parameters.get("filename", "")) or name_in_url or "file"
    if "." in name:
        return name
    media_type, _ = parse_header_parameters(response["Content-Type"])
    return name + (mimetypes.guess_extension(media_type) or "")


def _safe_name(name: str) -> str:
    """Return a name for a file or folder that every system takes, and that stays inside its folder."""
    if not name:
        return ""
    return get_valid_filename(f"_{name}")[1:].strip(".") or "_"
