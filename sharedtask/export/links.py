"""Finds where a page's links, pictures, scripts and forms lead inside the site."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from django.conf import settings
from lxml import html

#: The attribute that holds a URL, by the element's tag.
URL_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "script": "src"}
DOWNLOAD_PARAMETERS = ("download", "excel")
#: With a table's name after them, the parameters that choose its rows and its columns.
PAGING_PREFIXES = ("page-", "columns-")


class Target(NamedTuple):
    """A URL of this site, in one spelling: its path, and the sorted parameters of its query that have a value."""

    path: str
    parameters: tuple[tuple[str, str], ...] = ()

    @property
    def url(self) -> str:
        if not self.parameters:
            return self.path
        return f"{self.path}?{self.query}"

    @property
    def query(self) -> str:
        return urlencode(self.parameters)

    @property
    def download(self) -> str | None:
        """The table that it downloads, such as "leaderboard-all.csv"."""
        return dict(self.parameters).get("download")

    def without_download(self) -> "Target":
        return Target(self.path, tuple(pair for pair in self.parameters if pair[0] not in DOWNLOAD_PARAMETERS))


class Option(NamedTuple):
    """One option of a form's list, with the page that choosing only this gives."""

    label: str
    target: Target
    is_selected: bool


def parse_page(content: bytes) -> html.HtmlElement:
    """Parse a page, and leave out what its template marks with `data-needs-server`."""
    document = html.document_fromstring(content, html.HTMLParser(encoding="utf-8", huge_tree=True))
    for element in document.xpath("//*[@data-needs-server] | //form[@method='post']"):
        element.drop_tree()
    return document


def references(document: html.HtmlElement, page: Target) -> Iterator[tuple[html.HtmlElement, Target]]:
    """Yield each element that refers to something else on this site, with what it refers to."""
    for element in list(document.iter(*URL_ATTRIBUTES)):
        url = element.get(URL_ATTRIBUTES[element.tag], "")
        target = resolve(url, page)
        if target is None:
            continue
        if element.tag != "a":
            target = Target(target.path)  # The query of a picture, script or style only names its version.
        yield element, target


def resolve(url: str, page: Target) -> Target | None:
    """Return what a URL on this page stands for, or None if it leads off the site or stays on the page."""
    if not url or url.startswith("#"):
        return None
    site = urlsplit(settings.SITE_URL)
    try:
        parts = urlsplit(urljoin(settings.SITE_URL + page.path, url))
    except ValueError:
        return None
    if (parts.scheme, parts.netloc) != (site.scheme, site.netloc):
        return None
    # A link turns the page of the table that it jumps to. Keeping the other tables' pages would multiply them.
    turned_table = unquote(parts.fragment).removeprefix("page-")
    parameters = []
    for name, value in parse_qsl(parts.query):
        _, _, table = name.partition("-")
        if name.startswith(PAGING_PREFIXES) and (table != turned_table or value == "1"):
            continue
        parameters.append((name, value))
    return Target(parts.path, tuple(sorted(parameters)))


def options_of(select: html.HtmlElement, page: Target) -> list[Option]:
    """Return the options of a form's list."""
    options = []
    for option in select.iter("option"):
        value = option.get("value")
        target = Target(page.path)
        if value:
            target = Target(page.path, ((select.name, value),))
        options.append(Option(option.text_content().strip(), target, "selected" in option.attrib))
    return options
